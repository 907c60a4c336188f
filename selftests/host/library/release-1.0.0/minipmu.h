/* SPDX-License-Identifier: MIT */
/*
 * libminipmu: count and sample ARM performance events.
 *
 *	struct minipmu *meter = minipmu_open("cycles,instructions");
 *	uint64_t counts[2];
 *
 *	minipmu_start(meter);
 *	work();
 *	minipmu_read(meter, counts, 2);
 *	minipmu_close(meter);
 *
 * A function that fails returns NULL or -1, sets errno, and leaves a sentence
 * for minipmu_error(). A NULL meter fails too and keeps the earlier sentence,
 * so it is enough to check the read above. Nothing is ever printed. Threads may
 * use different meters freely, and may read the counts of the same one.
 */
#ifndef MINIPMU_H
#define MINIPMU_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include <linux/minipmu.h>

#ifdef __cplusplus
extern "C" {
#endif

struct minipmu;

/* Why the calling thread's last failed call failed, and what to do about it. */
const char *minipmu_error(void);

/* What the lowest bit set in a MINIPMU_STATUS_* mask means. */
const char *minipmu_status_text(unsigned int status);

/*
 * The driver's limits, and the PMU of one online CPU. A core with
 * MINIPMU_CORE_USER_EVENTS_ONLY gets MINIPMU_CORE_EVENTS_COUNT if they do count.
 */
int minipmu_get_info(struct minipmu_info *info);
int minipmu_get_core(unsigned int cpu, struct minipmu_core *core);

/*
 * Append a list such as "cycles,instructions:u,r11" to config->events, with
 * this machine's numbers. An event that the machine cannot count is an error.
 */
int minipmu_parse_events(const char *events, struct minipmu_config *config);

/* A stopped meter on the calling thread, with direct reads where possible. */
struct minipmu *minipmu_open(const char *events);

/* The same, also taking a user address once per @period of the first event. */
struct minipmu *minipmu_open_sampler(const char *events, uint64_t period);

/* Any meter that the driver offers. */
struct minipmu *minipmu_create(const struct minipmu_config *config);
int minipmu_add_thread(struct minipmu *meter, pid_t tid, unsigned int flags);
int minipmu_add_cpu(struct minipmu *meter, unsigned int cpu);

int minipmu_start(struct minipmu *meter);
int minipmu_stop(struct minipmu *meter);
int minipmu_reset(struct minipmu *meter);
void minipmu_close(struct minipmu *meter);

/* The meter's file, for poll() or for ioctls of your own. */
int minipmu_fd(const struct minipmu *meter);

/* Counts, times, status and accounts, of one CPU or of MINIPMU_ALL_CPUS. */
int minipmu_get_result(struct minipmu *meter, unsigned int cpu, struct minipmu_result *result);

/* As minipmu_read(), but always through the driver. */
int minipmu_read_ioctl(struct minipmu *meter, uint64_t *counts, unsigned int nr);

/* NULL if minipmu_read() would now make no system call; otherwise, why not. */
const char *minipmu_why_not_direct(struct minipmu *meter);

/*
 * The oldest unread sample of any CPU, or NULL if there is none. It stays valid
 * until the next call. One thread at a time may take a meter's samples.
 */
const struct minipmu_sample *minipmu_next_sample(struct minipmu *meter);

/**
 * struct minipmu_spread - one event's count over the repeats of a routine
 * @min: the lowest
 * @median: the middle one, or the lower of the middle two
 * @max: the highest
 */
struct minipmu_spread {
	uint64_t min;
	uint64_t median;
	uint64_t max;
};

/*
 * Warm @routine up, call it @repeats times, and fill in a spread for each of the
 * first @nr events of a meter from minipmu_open(). The cost of measuring an empty
 * routine is subtracted. Leaves the meter started; returns as minipmu_read() does.
 */
int minipmu_measure(struct minipmu *meter, void (*routine)(void *), void *arg,
		    unsigned int repeats, struct minipmu_spread *spreads, unsigned int nr);

#include "minipmu_direct.h"

/*
 * Store the counts of the first @nr events. Returns 0 if they are right, a
 * MINIPMU_STATUS_* mask if they are in doubt, or -1. The thread that opened the
 * meter makes no system call where the hardware allows; a constant @nr gives
 * the shortest code. Safe in a signal handler.
 */
static inline __attribute__((__always_inline__)) int
minipmu_read(struct minipmu *meter, uint64_t *counts, unsigned int nr)
{
	if (__builtin_expect(minipmu_direct_read(meter, counts, nr), 1))
		return 0;
	return minipmu_read_ioctl(meter, counts, nr);
}

#ifdef __cplusplus
}
#endif

#endif /* MINIPMU_H */
