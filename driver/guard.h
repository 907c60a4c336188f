/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The guard is a pinned, exclusive perf event. It keeps every other perf event
 * off its core, and leaves us the counters that it does not use itself.
 */
#ifndef MP_GUARD_H
#define MP_GUARD_H

#include <linux/err.h>
#include <linux/perf_event.h>

/* Perf gives an event the lowest free counter, and the guard is alone on its core. */
#define MP_GUARD_COUNTER BIT(0)

#ifdef CONFIG_PERF_EVENTS
int mp_guard_init(void);
void mp_guard_exit(void);
struct perf_event *mp_guard_create(unsigned int cpu);
void mp_guard_release(struct perf_event *guard);

static __always_inline bool mp_guard_holds(const struct perf_event *guard)
{
	return guard->state == PERF_EVENT_STATE_ACTIVE;
}

/* It holds, or perf has taken it off only to put it on again. */
static inline bool mp_guard_is_wanted(const struct perf_event *guard)
{
	return guard->state >= PERF_EVENT_STATE_INACTIVE;
}
#else
static inline int mp_guard_init(void) { return 0; }
static inline void mp_guard_exit(void) { }
static inline struct perf_event *mp_guard_create(unsigned int cpu) { return ERR_PTR(-ENOENT); }
static inline void mp_guard_release(struct perf_event *guard) { }
static inline bool mp_guard_holds(const struct perf_event *guard) { return true; }
#endif

#endif
