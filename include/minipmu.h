/* SPDX-License-Identifier: MIT */
/*
 * libminipmu: count and sample ARM performance events.
 *
 *	struct minipmu *meter = minipmu_open("cycles,instructions");
 *	uint64_t counts[2];
 *	int status;
 *
 *	minipmu_start(meter);
 *	work();
 *	status = minipmu_read(meter, counts, 2);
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

/*
 * The library adds these to the driver's MINIPMU_STATUS_* bits. Each marks a zero
 * that is no measurement, and clears once there is one.
 */
/* The meter was not started since it was opened or reset, or has no thread or CPU. */
#define MINIPMU_STATUS_NOT_STARTED	0x10000
/* Code ran, and yet an event that counts instructions stayed at zero. */
#define MINIPMU_STATUS_NOT_COUNTED	0x20000
/* An event number that the core is not known to have has counted nothing. */
#define MINIPMU_STATUS_NOT_SUPPORTED	0x40000
#define MINIPMU_JUDGEMENTS \
	(MINIPMU_STATUS_NOT_STARTED | MINIPMU_STATUS_NOT_COUNTED | MINIPMU_STATUS_NOT_SUPPORTED)

/* What the lowest bit set in a MINIPMU_STATUS_* mask means, as a word and as a sentence. */
const char *minipmu_status_word(unsigned int status);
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

/*
 * A stopped meter on the calling thread alone, with direct reads where possible.
 * Only that thread can start, reset or measure with it; another gets EPERM, and
 * from then on also when it stops or reads it. Otherwise any thread can do those.
 */
struct minipmu *minipmu_open(const char *events);

/*
 * A stopped meter on the whole process: the threads that it has now, and the
 * threads and processes that they start. Any of them can use it.
 */
struct minipmu *minipmu_open_process(const char *events);

/*
 * As minipmu_open(), also taking user addresses for a profile of the first event:
 * at random points, and @frequency times in a second of running.
 */
struct minipmu *minipmu_open_profiler(const char *events, unsigned int frequency);

/* As minipmu_open(), also taking a user address at each multiple of @period of the first event. */
struct minipmu *minipmu_open_sampler(const char *events, uint64_t period);

/* Any meter that the driver offers. */
struct minipmu *minipmu_create(const struct minipmu_config *config);
int minipmu_add_thread(struct minipmu *meter, pid_t tid, unsigned int flags);
int minipmu_add_cpu(struct minipmu *meter, unsigned int cpu);

/* Add all of a running process's threads to a meter that inherits. ESRCH if it has none. */
int minipmu_add_process(struct minipmu *meter, pid_t pid);

int minipmu_start(struct minipmu *meter);
int minipmu_stop(struct minipmu *meter);
int minipmu_reset(struct minipmu *meter);
void minipmu_close(struct minipmu *meter);

int minipmu_nr_events(const struct minipmu *meter);
const char *minipmu_event_name(const struct minipmu *meter, unsigned int index);

/* The meter's file, for poll() or for ioctls of your own. */
int minipmu_fd(const struct minipmu *meter);

/* Counts, times, status and accounts, of one CPU or of MINIPMU_ALL_CPUS. */
int minipmu_get_result(struct minipmu *meter, unsigned int cpu, struct minipmu_result *result);

/* Context switches, migrations and page faults of the meter's threads. */
int minipmu_get_usage(struct minipmu *meter, struct minipmu_usage *usage);

/* As minipmu_read(), but always through the driver. */
int minipmu_read_ioctl(struct minipmu *meter, uint64_t *counts, unsigned int nr);

/* NULL if minipmu_read() would now make no system call; otherwise, why not. */
const char *minipmu_why_not_direct(struct minipmu *meter);

/*
 * The oldest unread sample of any CPU, or NULL if there is none. It stays valid
 * until the next call. One thread at a time may take a meter's samples.
 */
const struct minipmu_sample *minipmu_next_sample(struct minipmu *meter);
const struct minipmu_record *minipmu_next_record(struct minipmu *meter);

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
 * meter's first @nr events. The cost of measuring an empty routine is subtracted.
 * Leaves the meter started; returns as minipmu_read() does.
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
