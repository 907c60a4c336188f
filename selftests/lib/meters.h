/* SPDX-License-Identifier: GPL-2.0 */
/* Short ways to a meter, and to its results. */
#ifndef MINIPMU_TEST_METERS_H
#define MINIPMU_TEST_METERS_H

#include <sys/ioctl.h>

#include <minipmu.h>

#include "../faults/tamper_ioctl.h"
#include "board.h"

#define EVENT(number, mode) ((struct minipmu_event){ .code = (number), .flags = (mode) })
#define INCREMENTS		EVENT(0, 0)
#define CYCLES			EVENT(MINIPMU_CODE_CYCLES, 0)
#define INSTRUCTIONS		EVENT(MINIPMU_CODE_INSTRUCTIONS, 0)
#define USER_INSTRUCTIONS	EVENT(MINIPMU_CODE_INSTRUCTIONS, MINIPMU_EVENT_USER_ONLY)

static inline struct minipmu_core this_core(void)
{
	struct minipmu_core core = {};

	minipmu_get_core(sched_getcpu(), &core);
	return core;
}

static inline struct minipmu_config counting(enum minipmu_scope scope, struct minipmu_event event)
{
	return (struct minipmu_config){ .scope = scope, .nr_events = 1, .events = { event } };
}

/* A started meter on the calling thread, or on all online CPUs; or NULL. */
static inline struct minipmu *started(struct minipmu_config config)
{
	struct minipmu *meter = minipmu_create(&config);
	int err = 0;

	if (config.scope == MINIPMU_SCOPE_THREADS)
		err = minipmu_add_thread(meter, 0, 0);
	for (unsigned int cpu = 0; config.scope == MINIPMU_SCOPE_CPUS && cpu < online_cpus(); cpu++)
		err |= minipmu_add_cpu(meter, cpu);
	if (!err && !minipmu_start(meter))
		return meter;
	minipmu_close(meter);
	return NULL;
}

/* On failure every status bit is set. */
static inline struct minipmu_result result_on(struct minipmu *meter, unsigned int cpu)
{
	struct minipmu_result result = {};

	if (minipmu_get_result(meter, cpu, &result))
		result.status = ~0U;
	return result;
}

static inline struct minipmu_result result_of(struct minipmu *meter)
{
	return result_on(meter, MINIPMU_ALL_CPUS);
}

static inline uint64_t count_of(struct minipmu *meter)
{
	return result_of(meter).counts[0];
}

/* In a test build: count @times software increments on the caller's core. */
static inline bool increment(struct minipmu *meter, unsigned long times)
{
	return !ioctl(minipmu_fd(meter), MP_TEST_IOC_INCREMENT, times);
}

#endif
