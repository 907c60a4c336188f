// SPDX-License-Identifier: GPL-2.0
/* noploop SECONDS: spin in user space, with no system call, for that long. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

static void leave(int number __attribute__((__unused__)))
{
	_exit(0);
}

static __attribute__((__noinline__, __noreturn__)) void noploop(void)
{
	for (;;)
		asm volatile(".rept 64\n\tnop\n\t.endr");
}

int main(int argc, char **argv)
{
	long long usec = argc == 2 ? strtod(argv[1], NULL) * 1e6 : 0;
	struct itimerval timer = { .it_value = { usec / 1000000, usec % 1000000 } };

	if (usec <= 0) {
		fputs("usage: noploop SECONDS\n", stderr);
		return 2;
	}
	signal(SIGALRM, leave);
	if (setitimer(ITIMER_REAL, &timer, NULL)) {
		perror("noploop: setitimer");
		return 1;
	}
	noploop();
}
