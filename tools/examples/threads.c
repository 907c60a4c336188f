// SPDX-License-Identifier: MIT
/* threads [EVENT]: count an event, by default cycles, over work that four threads share. */
#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#include <minipmu.h>

#define WORKERS 4

static pthread_barrier_t go;

static void *work(void *unused)
{
	pthread_barrier_wait(&go);
	for (int i = 0; i < 1000000; i++)
		__asm__ __volatile__("");
	return unused;
}

int main(int argc, char **argv)
{
	const char *event = argc > 1 ? argv[1] : "cycles";
	pthread_t workers[WORKERS];
	struct minipmu *meter;
	uint64_t count;
	int status;

	/* The workers are there before the meter is, as those of a pool would be. */
	pthread_barrier_init(&go, NULL, WORKERS + 1);
	for (int i = 0; i < WORKERS; i++)
		if (pthread_create(&workers[i], NULL, work, NULL))
			errx(1, "cannot start a thread");

	meter = minipmu_open_process(event);
	minipmu_start(meter);
	pthread_barrier_wait(&go);
	for (int i = 0; i < WORKERS; i++)
		pthread_join(workers[i], NULL);
	status = minipmu_read(meter, &count, 1);
	minipmu_close(meter);

	if (status)
		errx(1, "%s", status < 0 ? minipmu_error() : minipmu_status_text(status));
	printf("%" PRIu64 " %s\n", count, event);
	return 0;
}
