// SPDX-License-Identifier: GPL-2.0
/*
 * spinners THREADS COUNT [wait]: each thread runs a loop of COUNT instructions.
 * With "wait", the threads exist, say "ready", and start at a byte on stdin.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_barrier_t start;
static unsigned long rounds;

static void *spin(void *unused)
{
	unsigned long left = rounds;

	pthread_barrier_wait(&start);
	asm volatile("1: subs %0, %0, #1\n\tbne 1b" : "+r"(left) : : "cc");
	return unused;
}

int main(int argc, char **argv)
{
	int nr = argc > 2 ? atoi(argv[1]) : 0;
	pthread_t *threads = calloc(nr, sizeof(*threads));

	rounds = nr > 0 ? strtoul(argv[2], NULL, 10) / 2 : 0;
	if (!rounds || !threads) {
		fputs("usage: spinners THREADS COUNT [wait]\n", stderr);
		return 2;
	}

	pthread_barrier_init(&start, NULL, nr + 1);
	for (int i = 0; i < nr; i++)
		if (pthread_create(&threads[i], NULL, spin, NULL))
			return 1;
	if (argc > 3) {
		puts("ready");
		fflush(stdout);
		getchar();
	}
	pthread_barrier_wait(&start);
	for (int i = 0; i < nr; i++)
		pthread_join(threads[i], NULL);
	free(threads);
	return 0;
}
