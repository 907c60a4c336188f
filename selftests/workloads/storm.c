// SPDX-License-Identifier: GPL-2.0
/*
 * storm forks COUNT:   start and end that many processes, in every way there is
 * storm threads COUNT: have that many threads at the same time
 *
 * Prints "done" at the end.
 */
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define AT_A_TIME	4
#define STACK_BYTES	(128 << 10)

static void *exec_something(void *unused)
{
	execl("workloads/insns", "insns", "100000", NULL);
	_exit(127);
	return unused;
}

static void *spin_forever(void *unused)
{
	for (;;)
		asm volatile("");
	return unused;
}

static void live_and_end(unsigned long way)
{
	pthread_t thread;

	switch (way % 6) {
	case 0:
		exec_something(NULL);
		break;
	case 1:	/* The thread takes over the leader's id. */
		if (!pthread_create(&thread, NULL, exec_something, NULL))
			pause();
		break;
	case 2:	/* The exit ends a thread that is running. */
		pthread_create(&thread, NULL, spin_forever, NULL);
		break;
	case 3:	/* One of the two is an orphan. */
		fork();
		break;
	case 4:
		raise(SIGKILL);
	}
	_exit(0);
}

static void wait_for_one(void)
{
	int status;

	if (wait(&status) < 0 || (WIFEXITED(status) && WEXITSTATUS(status)))
		errx(2, "a child failed");
}

static void forks(unsigned long count)
{
	for (unsigned long i = 0; i < count + AT_A_TIME; i++) {
		if (i >= AT_A_TIME)
			wait_for_one();
		if (i < count && !fork())
			live_and_end(i);
	}
}

static void *meet(void *barrier)
{
	pthread_barrier_wait(barrier);
	return NULL;
}

static void threads(unsigned long count)
{
	pthread_t *ids = calloc(count, sizeof(*ids));
	pthread_attr_t attributes;
	pthread_barrier_t barrier;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	pthread_attr_setguardsize(&attributes, 0);
	pthread_barrier_init(&barrier, NULL, count);
	for (unsigned long i = 0; i < count; i++)
		if (!ids || pthread_create(&ids[i], &attributes, meet, &barrier))
			errx(2, "cannot start thread %lu", i);
	for (unsigned long i = 0; i < count; i++)
		pthread_join(ids[i], NULL);
	free(ids);
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "forks"))
		forks(strtoul(argv[2], NULL, 10));
	else if (argc == 3 && !strcmp(argv[1], "threads"))
		threads(strtoul(argv[2], NULL, 10));
	else
		errx(2, "usage: storm forks|threads COUNT");
	puts("done");
	return 0;
}
