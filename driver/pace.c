// SPDX-License-Identifier: GPL-2.0
/* The less usual steps of a pace. No hardware, and no clock. */
#include <linux/kernel.h>

#include "pace.h"

/* Abandon the present period, and begin one here. */
void mp_pace_start(struct mp_pace *pace, u64 period)
{
	pace->end = pace->at;
	mp_pace_draw(pace, period);
}

/* Begin a period that has no end, and so no sample. */
void mp_pace_hold(struct mp_pace *pace)
{
	pace->period = U64_MAX - pace->at;
	pace->end = U64_MAX;
	pace->next = U64_MAX;
}

/* Move past the samples that are due, all of the present length. Returns how many. */
u64 mp_pace_catch_up(struct mp_pace *pace)
{
	u64 due = 0;

	if (pace->at > pace->end) {
		due = div64_u64(pace->at - pace->end, pace->period);
		pace->end += due * pace->period;
	}
	for (; mp_pace_reached(pace); due++)
		mp_pace_draw(pace, pace->period);
	return due;
}

/* What is left of the period that it is in, whether or not that has had its sample. */
u64 mp_pace_rest_of_period(const struct mp_pace *pace)
{
	u64 start = pace->end - pace->period;

	return (pace->at < start ? start : pace->end) - pace->at;
}
