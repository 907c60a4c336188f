/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_PACE_H
#define MP_PACE_H

#include <linux/types.h>

/* A point in a thread's or a CPU's life: events counted, and time run. */
struct mp_point {
	u64 events;
	u64 ns;
};

/**
 * struct mp_pace - when the next sample is due
 * @at: where the thread or CPU stands
 * @next: where to take the sample; the time only in frequency mode
 * @due_ns: in frequency mode, the ideal time, which @next may be catching up on
 * @older: the event rate is measured from here
 * @newer: and will be from here
 */
struct mp_pace {
	struct mp_point at;
	struct mp_point next;
	u64 due_ns;
	struct mp_point older;
	struct mp_point newer;
};

/* How far apart samples are: either in events or in time, the other being 0. */
struct mp_spacing {
	u64 events;
	u32 ns;
};

static inline bool mp_pace_reached(const struct mp_pace *pace)
{
	return pace->at.events >= pace->next.events;
}

void mp_pace_init(struct mp_pace *pace, const struct mp_spacing *spacing);
u64 mp_pace_skip_periods(struct mp_pace *pace, u64 period);
u64 mp_pace_take_interval(struct mp_pace *pace, u32 interval_ns, bool by_event);
bool mp_pace_behind(const struct mp_pace *pace, u32 interval_ns);
void mp_pace_predict(struct mp_pace *pace);
u64 mp_pace_wait_ns(struct mp_pace *pace, const struct mp_spacing *spacing);
u64 mp_pace_backstop_ns(struct mp_pace *pace, const struct mp_spacing *spacing, u32 slack);

/*
 * Returns how many samples have fallen due, and moves on past them. The next is
 * a period after the last was due, not after it was taken: skid never adds up.
 */
static inline u64 mp_pace_take_period(struct mp_pace *pace, u64 period)
{
	if (!mp_pace_reached(pace))
		return 0;
	pace->next.events += period;
	return mp_pace_reached(pace) ? 1 + mp_pace_skip_periods(pace, period) : 1;
}

#endif
