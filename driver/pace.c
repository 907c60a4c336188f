// SPDX-License-Identifier: GPL-2.0
/* The arithmetic of periods and frequencies. No hardware, and no clock. */
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/time64.h>

#include "pace.h"

/* A rate is measured over several ticks of even a 32 kHz clock. */
#define MP_RATE_WINDOW_NS	(200 * NSEC_PER_USEC)
/* The longest that a timer which sets the pace trusts a measured rate. */
#define MP_REACH_NS		(10 * NSEC_PER_MSEC)
#define MP_FIRST_LOOK_NS	(50 * NSEC_PER_USEC)
/* Frequency mode makes up for this many overdue samples, and writes off more. */
#define MP_MAX_DEBT		4
/* Each interval of slack can become debt, so allow less of it than that. */
#define MP_MAX_INTERVAL_SLACK	2U

void mp_pace_init(struct mp_pace *pace, const struct mp_spacing *spacing)
{
	*pace = (struct mp_pace){
		.next = { spacing->events, spacing->ns },
		.due_ns = spacing->ns,
	};
}

u64 mp_pace_skip_periods(struct mp_pace *pace, u64 period)
{
	u64 skipped = div64_u64(pace->at.events - pace->next.events, period) + 1;

	pace->next.events += skipped * period;
	return skipped;
}

bool mp_pace_behind(const struct mp_pace *pace, u32 interval_ns)
{
	return pace->at.ns >= pace->next.ns + interval_ns / 2;
}

/*
 * Frequency mode's twin of mp_pace_take_period(). The event may place a sample
 * up to half an interval either side of its time; after that anything may.
 */
u64 mp_pace_take_interval(struct mp_pace *pace, u32 interval_ns, bool by_event)
{
	u64 debt_limit_ns = (u64)MP_MAX_DEBT * interval_ns;
	u64 due = 1;

	if (!by_event) {
		if (pace->at.ns < pace->next.ns)
			return 0;
	} else if (!mp_pace_behind(pace, interval_ns)) {
		if (!mp_pace_reached(pace) || pace->at.ns + interval_ns / 2 < pace->next.ns)
			return 0;
	}

	if (pace->at.ns > pace->due_ns + debt_limit_ns)
		due += div_u64(pace->at.ns - pace->due_ns - debt_limit_ns, interval_ns);
	pace->due_ns += due * interval_ns;
	pace->next.ns = max(pace->due_ns, pace->at.ns + interval_ns / 4);
	return due;
}

/* The recent past: the last complete window, and what has run since. */
static __always_inline struct mp_point mp_pace_recent(struct mp_pace *pace)
{
	if (pace->at.ns - pace->newer.ns >= MP_RATE_WINDOW_NS) {
		pace->older = pace->newer;
		pace->newer = pace->at;
	}
	return (struct mp_point){
		.events = pace->at.events - pace->older.events,
		.ns = pace->at.ns - pace->older.ns,
	};
}

/*
 * About @value * @mul / @div, to one part in 2^14. Each is cut to fit a 32-bit
 * division; a 64-bit one would cost ARMv7 as much as the rest of a sample.
 */
static __always_inline u64 mp_scale(u64 value, u64 mul, u64 div)
{
	u32 top = min_t(u64, mul, U32_MAX), bottom = clamp_t(u64, div, 1, U32_MAX);
	int up = 32 - fls(top | 1), down = max(fls(bottom) - 16, 0);

	return (u64)min_t(u64, value, U32_MAX) * ((top << up) / (bottom >> down)) >> (up + down);
}

/* Frequency mode: expect the next sample after as many events as fit till then. */
void mp_pace_predict(struct mp_pace *pace)
{
	struct mp_point recent = mp_pace_recent(pace);
	u64 left_ns = max(pace->next.ns, pace->at.ns) - pace->at.ns;

	pace->next.events = pace->at.events + 1 +
			    mp_scale(left_ns, recent.events, max_t(u64, recent.ns, NSEC_PER_USEC));
}

/*
 * How long until @extra more events than the next sample's have been counted. A
 * young thread's rate says little, so a @wary caller looks again within a
 * quarter of its age.
 */
static __always_inline u64 mp_pace_time_to(struct mp_pace *pace, u64 extra, bool wary)
{
	struct mp_point recent = mp_pace_recent(pace);
	u64 reach_ns = MP_FIRST_LOOK_NS + pace->at.ns / 4;
	u64 wait_ns;

	if (!recent.events || !recent.ns)
		return reach_ns;
	if (!mp_pace_reached(pace))
		extra += pace->next.events - pace->at.events;
	wait_ns = mp_scale(extra, recent.ns, recent.events);
	return wary ? min(wait_ns, reach_ns) : wait_ns;
}

/* Running time until the next sample, for a timer that sets the pace. */
u64 mp_pace_wait_ns(struct mp_pace *pace, const struct mp_spacing *spacing)
{
	u64 wait_ns;

	if (spacing->ns)
		return max(pace->next.ns, pace->at.ns) - pace->at.ns;

	/* Aim a little late: to be early costs a second wake-up. */
	wait_ns = mp_pace_time_to(pace, 0, true);
	return min_t(u64, wait_ns + wait_ns / 64, MP_REACH_NS);
}

/*
 * Running time until the interrupt is @slack and a half samples overdue. The
 * half keeps the timer from meeting an interrupt that is on time.
 */
u64 mp_pace_backstop_ns(struct mp_pace *pace, const struct mp_spacing *spacing, u32 slack)
{
	u64 period = min_t(u64, spacing->events, U32_MAX);

	if (spacing->ns)
		return mp_pace_wait_ns(pace, spacing) + spacing->ns / 2 +
		       (u64)spacing->ns * min(slack, MP_MAX_INTERVAL_SLACK);
	return mp_pace_time_to(pace, period * slack + period / 2, !slack);
}
