/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where samples fall. An axis, of events or of running time, is cut into periods,
 * and each period has one sample: at a random point, or on an exact grid at its
 * end. A period's length is fixed before its point is drawn, so a sample that
 * weighs that length gives every event the same expected weight, namely one.
 */
#ifndef MP_PACE_H
#define MP_PACE_H

#include <linux/math64.h>
#include <linux/types.h>

/**
 * struct mp_pace - a place on the axis, and the next sample
 * @at: where the thread or the CPU stands
 * @next: where the sample is due
 * @end: the end of that sample's period, which @at may not have entered yet
 * @period: and its length
 * @random: the generator's state; zero on an exact grid
 */
struct mp_pace {
	u64 at;
	u64 next;
	u64 end;
	u64 period;
	u32 random;
};

void mp_pace_start(struct mp_pace *pace, u64 period);
void mp_pace_hold(struct mp_pace *pace);
u64 mp_pace_catch_up(struct mp_pace *pace);
u64 mp_pace_rest_of_period(const struct mp_pace *pace);

static inline bool mp_pace_reached(const struct mp_pace *pace)
{
	return pace->at >= pace->next;
}

/* How far off the next sample is; one step, if it is owed. */
static inline u64 mp_pace_distance(const struct mp_pace *pace)
{
	return mp_pace_reached(pace) ? 1 : pace->next - pace->at;
}

/* How far it has come in a period that has not had its sample. */
static inline u64 mp_pace_unsampled(const struct mp_pace *pace)
{
	return pace->at - min(pace->at, pace->end - pace->period);
}

/* Marsaglia's 32-bit xorshift. It only has to be out of step with the workload. */
static inline u32 mp_pace_random(struct mp_pace *pace)
{
	u32 x = pace->random;

	x ^= x << 13;
	x ^= x >> 17;
	x ^= x << 5;
	pace->random = x;
	return x;
}

/* Go on to the next period. It starts where the last one ends, so skid never adds up. */
static __always_inline void mp_pace_draw(struct mp_pace *pace, u64 period)
{
	pace->period = period;
	pace->end += period;
	pace->next = pace->end;
	if (pace->random)
		pace->next -= mul_u64_u32_shr(period, mp_pace_random(pace), 32);
}

#endif
