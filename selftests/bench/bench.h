/* SPDX-License-Identifier: GPL-2.0 */
/* Clocks, partners and figures: what the steps of the bench share. */
#ifndef BENCH_H
#define BENCH_H

#include <err.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CALLS	200
#define ROUNDS	9
#define TRIES	5

static double cycles_per_ns = 1;
static const char *side;
static int ping[2], pong[2];

static inline double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (time.tv_sec * 1e9 + time.tv_nsec) * cycles_per_ns;
}

/* A line for table.awk. */
static inline void report(const char *figure, double value)
{
	if (isfinite(value))
		printf("%s %s %.2f\n", side, figure, value);
	fflush(stdout);
}

/* Both tools keep their hooks for a second after the last close. */
static inline void settle(void)
{
	sleep(3);
}

/* The best of several rounds, which is one that no tick fell into. */
static __attribute__((__noinline__)) double cost_of(int (*step)(void *, uint64_t *), void *data)
{
	double best = INFINITY;
	uint64_t counts[5];

	asm("" : "+r" (step));
	for (int round = 0; round < ROUNDS; round++) {
		double began = now();
		int failed = 0;

		for (int call = 0; call < CALLS; call++)
			failed |= step(data, counts);
		best = fmin(best, (now() - began) / CALLS);
		if (failed)
			errx(1, "a step failed, or its count was in doubt");
	}
	return best;
}

#define STEP(name) \
	static int name(__attribute__((__unused__)) void *data, \
			__attribute__((__unused__)) uint64_t *to)

STEP(nothing) { return 0; }
STEP(round_trip) { return write(ping[1], to, 1) != 1 || read(pong[0], to, 1) != 1; }

static inline double net_cost_of(int (*step)(void *, uint64_t *), void *data)
{
	return cost_of(step, data) - cost_of(nothing, data);
}

static inline int by_value(const void *a, const void *b)
{
	const double *first = a, *second = b;

	return (*first > *second) - (*first < *second);
}

static inline double median_of(double (*measure)(void))
{
	double values[ROUNDS];

	for (int round = 0; round < ROUNDS; round++)
		values[round] = measure();
	qsort(values, ROUNDS, sizeof(*values), by_value);
	return values[ROUNDS / 2];
}

static inline void set_policy(pid_t pid, int policy)
{
	struct sched_param param = { .sched_priority = policy == SCHED_FIFO };

	if (sched_setscheduler(pid, policy, &param))
		err(1, "cannot change the scheduling policy");
}

/* A partner who answers each byte, and goes when we do. */
static inline pid_t start_echo(void)
{
	pid_t child;
	char byte;

	if (pipe(ping) || pipe(pong))
		err(1, "cannot set up the round trip");
	child = fork();
	if (child)
		return child;
	close(ping[1]);
	while (read(ping[0], &byte, 1) == 1 && write(pong[1], &byte, 1) == 1)
		;
	_exit(0);
}

/*
 * Under SCHED_FIFO a round trip is always two switches, by the same path. But it costs
 * more while ordinary work is kept waiting, so that gets its turn between several tries.
 */
static inline double cost_of_trip(pid_t echo)
{
	double best = INFINITY;

	set_policy(echo, SCHED_FIFO);
	for (int round = 0; round < TRIES; round++) {
		usleep(200000);
		set_policy(0, SCHED_FIFO);
		best = fmin(best, cost_of(round_trip, NULL));
		set_policy(0, SCHED_OTHER);
	}
	return best;
}

/* The first number that a shell command prints, or NAN. */
static inline __attribute__((__format__(__printf__, 1, 2))) double ask(const char *format, ...)
{
	char command[256];
	double value;
	va_list args;
	FILE *output;

	va_start(args, format);
	vsnprintf(command, sizeof(command), format, args);
	va_end(args);
	output = popen(command, "r");
	if (!output)
		err(1, "cannot run %s", command);
	if (fscanf(output, "%lf", &value) != 1)
		value = NAN;
	while (fgetc(output) != EOF)
		;
	return pclose(output) ? NAN : value;
}

static inline FILE *open_parameter(const char *module, const char *name, const char *mode)
{
	char path[128];
	FILE *file;

	snprintf(path, sizeof(path), "/sys/module/%s/parameters/%s", module, name);
	file = fopen(path, mode);
	if (!file)
		err(1, "cannot open %s", path);
	return file;
}

static inline void zero_parameter(const char *module, const char *name)
{
	FILE *file = open_parameter(module, name, "w");

	fputs("0", file);
	fclose(file);
}

static inline double parameter(const char *module, const char *name)
{
	FILE *file = open_parameter(module, name, "r");
	double value;

	if (fscanf(file, "%lf", &value) != 1)
		value = NAN;
	fclose(file);
	return value;
}

#endif
