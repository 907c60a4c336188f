// SPDX-License-Identifier: GPL-2.0
/* Estimates of rates. No hardware, and no clock. */
#include <linux/bitops.h>
#include <linux/math64.h>
#include <linux/time64.h>

#include "rate.h"

/* A rate is measured over several ticks of even a 32 kHz clock. */
#define MP_RECENT_NS		(200 * NSEC_PER_USEC)
/* And one that becomes a weight, over dozens. */
#define MP_LEAST_HISTORY_NS	NSEC_PER_MSEC
#define MP_MANY_SAMPLES		8
#define MP_FIRST_REACH_NS	(50 * NSEC_PER_USEC)

/*
 * About @value * @mul / @div, to one part in 2^14, and at most 2^62. Each is cut
 * to fit a 32-bit division; a 64-bit one would cost ARMv7 as much as a sample.
 */
u64 mp_rate_scale(u64 value, u64 mul, u64 div)
{
	int value_shift = max(fls64(value) - 32, 0);
	int div_shift = max(fls64(div) - 16, 0);
	int mul_shift = fls64(mul) - 32;
	int shift = value_shift + mul_shift - div_shift;
	u32 top = mul_shift > 0 ? mul >> mul_shift : mul << -mul_shift;
	u64 product = mul_u32_u32(value >> value_shift, top / max_t(u32, div >> div_shift, 1));

	if (product && fls64(product) + shift > 62)
		return BIT_ULL(62);
	return shift >= 0 ? product << min(shift, 63) : product >> min(-shift, 63);
}

/*
 * How long until @events more have been counted, by the last complete window and
 * what has run since. A young rate says little, so a @wary caller comes back
 * within a quarter of its age.
 */
u64 mp_rate_time_for(struct mp_recent *recent, const struct mp_point *run, u64 events, bool wary)
{
	u64 reach_ns = MP_FIRST_REACH_NS + run->ns / 4, wait_ns;

	if (run->ns - recent->newer.ns >= MP_RECENT_NS) {
		recent->older = recent->newer;
		recent->newer = *run;
	}
	if (run->events == recent->older.events || run->ns == recent->older.ns)
		return reach_ns;
	wait_ns = mp_rate_scale(events, run->ns - recent->older.ns,
				run->events - recent->older.events);
	return wary ? min(wait_ns, reach_ns) : wait_ns;
}

void mp_rate_remember(struct mp_history *history, const struct mp_point *run, u64 window_ns)
{
	history->sum.events += run->events - history->mark.events;
	history->sum.ns += run->ns - history->mark.ns;
	history->mark = *run;
	if (history->sum.ns < window_ns)
		return;
	history->sum.events /= 2;
	history->sum.ns /= 2;
	history->filtered_ns /= 2;
	history->idle_ns /= 2;
}

/*
 * Three standard errors of @part_ns, a share of @whole_ns that samples have
 * measured. It is certain only if many samples have all found the same.
 */
static u64 mp_rate_margin(u64 part_ns, u64 whole_ns, u64 period_ns)
{
	u64 lesser_ns = min(part_ns, whole_ns - part_ns) + period_ns;

	if (part_ns == whole_ns && whole_ns / MP_MANY_SAMPLES >= period_ns)
		return 0;
	return int_sqrt(mp_rate_scale(lesser_ns, 9, period_ns)) * period_ns;
}

/*
 * The clock rate, from a history of cycles. Cycles over time would be too low,
 * for the counter stops in the modes that it filters out and, on most cores, in
 * idle; and the samples tell only roughly for how long. So the @known rate
 * stands, unless the history rules it out.
 */
u32 mp_rate_clock(const struct mp_history *history, u32 known, u64 period_ns)
{
	u64 cycles = history->sum.events, ns = history->sum.ns;
	u64 most_ns = ns - min(history->filtered_ns, ns);
	u64 least_ns = most_ns - min(history->idle_ns, most_ns);
	u64 counted_ns = mp_rate_scale(cycles, MP_RATE_1GHZ, known);

	if (ns < MP_LEAST_HISTORY_NS)
		return known;
	if (counted_ns > most_ns + mp_rate_margin(most_ns, ns, period_ns))
		counted_ns = most_ns ?: period_ns;
	else if (counted_ns + mp_rate_margin(least_ns, ns, period_ns) < least_ns)
		counted_ns = least_ns;
	else
		return known;
	return clamp_t(u64, mp_rate_scale(cycles, MP_RATE_1GHZ, counted_ns), 1, U32_MAX);
}
