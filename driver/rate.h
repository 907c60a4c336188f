/* SPDX-License-Identifier: GPL-2.0 */
/* What the past says about the rate of an event, and about how late a wake-up usually is. */
#ifndef MP_RATE_H
#define MP_RATE_H

#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/types.h>

/* A clock rate is in cycles per 2^MP_RATE_SHIFT ns. */
#define MP_RATE_SHIFT		20
#define MP_RATE_1GHZ		((u32)BIT(MP_RATE_SHIFT))

/* A floor starts as the least of its first few values, and means nothing until then. */
#define MP_RATE_FLOOR_SETTLED	4

/* A point in a sampler's life: events counted, and time run. */
struct mp_point {
	u64 events;
	u64 ns;
};

/* The last few hundred microseconds. */
struct mp_recent {
	struct mp_point older;	/* the rate is measured from here */
	struct mp_point newer;	/* and will be from here */
};

/**
 * struct mp_history - the last hundred milliseconds or more, the oldest fading
 * @mark: where it was last brought up to date
 * @sum: events and time in it
 * @filtered_ns: of that time, by the samples, how much the counter did not count
 * @idle_ns: and how much it may not have
 */
struct mp_history {
	struct mp_point mark;
	struct mp_point sum;
	u64 filtered_ns;
	u64 idle_ns;
};

/* A low quantile of a delay: what it is when nothing is in the way. */
struct mp_floor {
	u32 value;
	u32 seen;
};

u64 mp_rate_scale(u64 value, u64 mul, u64 div);
u64 mp_rate_time_for(struct mp_recent *recent, const struct mp_point *run, u64 events, bool wary);
void mp_rate_remember(struct mp_history *history, const struct mp_point *run, u64 window_ns);
u32 mp_rate_clock(const struct mp_history *history, u32 known, u64 period_ns);

static __always_inline void mp_rate_add_to_floor(struct mp_floor *floor, u32 delay)
{
	if (unlikely(floor->seen < MP_RATE_FLOOR_SETTLED))
		floor->value = floor->seen++ ? min(floor->value, delay) : delay;
	else if (delay <= floor->value)
		floor->value -= (floor->value - delay) / 4;
	else
		floor->value += floor->value / 64 + 1;
}

static inline bool mp_rate_floor_is_known(const struct mp_floor *floor)
{
	return floor->seen == MP_RATE_FLOOR_SETTLED;
}

#endif
