// SPDX-License-Identifier: MIT
/* Measuring a routine over many calls, less the cost of measuring. */
#include <errno.h>
#include <stdlib.h>

#include "meter.h"

#define WARM_UP_CALLS	3
#define IDLE_CALLS	31
#define MAX_REPEATS	10000000U

struct run {
	struct minipmu *meter;
	unsigned int nr_events;
	unsigned int calls;
	uint64_t *counts;	/* each event's, for all the calls, one event after another */
};

static void empty_routine(void *arg)
{
	/* A side effect, so that the call is made. */
	__asm__ __volatile__("" : : "r" (arg));
}

/* One copy of this code serves both routines, so that it costs both the same. */
static __attribute__((__noinline__)) int run_calls(const struct run *run, void (*routine)(void *),
						   void *arg)
{
	uint64_t before[MINIPMU_MAX_EVENTS], after[MINIPMU_MAX_EVENTS];
	unsigned int nr = run->nr_events, event;
	int call, latest, status = 0;

	/* Hide which routine this is, or the compiler would make a copy for each. */
	__asm__("" : "+r" (routine), "+r" (arg));

	for (call = -WARM_UP_CALLS; call < (int)run->calls && status >= 0; call++) {
		status |= minipmu_read(run->meter, before, nr);
		routine(arg);
		latest = minipmu_read(run->meter, after, nr);
		/* A rare event may come in a later call, so only the last zero is in doubt. */
		status = status < 0 ? status : (status & ~MINIPMU_JUDGEMENTS) | latest;
		for (event = 0; call >= 0 && event < nr; event++)
			run->counts[(size_t)event * run->calls + call] =
				after[event] - before[event];
	}
	return status;
}

static int compare_counts(const void *a, const void *b)
{
	const uint64_t *left = a, *right = b;

	return (*left > *right) - (*left < *right);
}

static struct minipmu_spread spread_of(const struct run *run, unsigned int event)
{
	uint64_t *counts = run->counts + (size_t)event * run->calls;

	qsort(counts, run->calls, sizeof(*counts), compare_counts);
	return (struct minipmu_spread){ counts[0], counts[(run->calls - 1) / 2],
					counts[run->calls - 1] };
}

static uint64_t less(uint64_t count, uint64_t cost)
{
	return count > cost ? count - cost : 0;
}

int minipmu_measure(struct minipmu *meter, void (*routine)(void *), void *arg,
		    unsigned int repeats, struct minipmu_spread *spreads, unsigned int nr)
{
	uint64_t idle_counts[IDLE_CALLS * MINIPMU_MAX_EVENTS];
	struct run idle = { meter, nr, IDLE_CALLS, idle_counts };
	struct run busy = { meter, nr, repeats, NULL };
	unsigned int event;
	int status;

	if (minipmu_check_nr(meter, nr))
		return -1;
	if (!repeats || repeats > MAX_REPEATS)
		return minipmu_fail(EINVAL, "cannot repeat a routine %u times: ask for 1 to %u",
				    repeats, MAX_REPEATS);
	busy.counts = calloc(repeats, nr * sizeof(*busy.counts));
	if (!busy.counts)
		return minipmu_fail(errno, "there is no memory for %u repeats: ask for fewer",
				    repeats);

	/* The routine goes first: once it has shown that the events count, reads cost less. */
	status = minipmu_start(meter);
	if (!status)
		status = run_calls(&busy, routine, arg);
	if (status >= 0)
		status |= run_calls(&idle, empty_routine, NULL);

	for (event = 0; status >= 0 && event < nr; event++) {
		struct minipmu_spread spread = spread_of(&busy, event);
		uint64_t cost = spread_of(&idle, event).median;

		spreads[event] = (struct minipmu_spread){
			less(spread.min, cost), less(spread.median, cost), less(spread.max, cost),
		};
	}
	free(busy.counts);
	return status;
}
