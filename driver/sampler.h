/* SPDX-License-Identifier: GPL-2.0 */
/* The sampling of one counter. All on its core, with interrupts off, unless said. */
#ifndef MP_SAMPLER_H
#define MP_SAMPLER_H

#include "core.h"
#include "pace.h"
#include "rate.h"
#include "record.h"

#define MP_SAMPLER_MAX_RATE_HZ 20000

enum mp_wake_cause {
	MP_WAKE_OVERFLOW,	/* the PMU's interrupt */
	MP_WAKE_TIMER,		/* the core's timer has expired */
	MP_WAKE_BRACKET,	/* an overflow was seen on the way into or out of a handler */
};

/**
 * struct mp_wake - why the driver runs in an interrupt
 * @now: the time
 * @timer_ns: when the core's timer was wanted
 * @regs: what was interrupted
 * @handler: if not zero, whatever is due fell due inside this function
 * @cause: the reason
 * @copied: a sample has copied the user's stack
 */
struct mp_wake {
	u64 now;
	u64 timer_ns;
	struct pt_regs *regs;
	unsigned long handler;
	enum mp_wake_cause cause;
	bool copied;
};

enum mp_sampler_mode {
	MP_SAMPLER_NEW,		/* it has not run yet */
	MP_SAMPLER_OVERFLOW,	/* along the events, by the interrupt */
	MP_SAMPLER_CHASE,	/* along the events, by a timer that predicts them */
	MP_SAMPLER_TIME,	/* along running time, which stands in for cycles */
};

/* On an exact grid, a thread's place in its period. Zero when it is new. */
struct mp_stride {
	u64 at;
	u32 widening;
};

/**
 * struct mp_sampler - the sampling of one counter
 * @counter: which
 * @recorder: what was asked for, and what samples hold
 * @vetting: of the running thread, if the meter is unprivileged
 * @mode: what sets the pace
 * @run: all the events and the running time so far
 * @pace: shared by the threads that run here; on an exact grid, the running one's
 * @widening: the rate limit had doubled @pace's period this many times
 * @next_period: for the periods to come, chosen by mp_sampler_adapt()
 * @next_widening: likewise
 * @until_adapt: samples until that is done again
 * @punctual: until then, mp_sampler_repeat() takes those that are less late than this
 * @step_ns: and the timer waits this long for 2^MP_RATE_SHIFT steps of the axis
 * @interval_ns: the running time for each sample, if a frequency was asked for
 * @review_ns: the running time at which to ask whether the period is far too long
 * @clock: on the axis of time, what turns a period into cycles
 * @recent: for the timer's predictions
 * @history: for @next_period and @clock
 * @switched_ns: when it last got its counter
 * @pause_ns: the timer's shortest wait; it grows while the timer finds nothing due
 * @gave_way: how often the sample that is due has waited for another's
 * @gave_way_flags: and if it has, its MINIPMU_SAMPLE_* as they were at first
 * @gave_way_in: and the handler in which it fell due, or zero
 * @irq_trust: how well the overflow interrupt has done lately
 * @skid: events from an overflow to its interrupt
 * @irq_awaited_ns: the running time by which a raised interrupt must have come, or 0
 * @irq_retry_ns: and at which to try it again after giving up
 * @service_ns: how long a sample takes, without the interrupt's entry and exit
 * @cost_ns: what it counts for against the rate limit
 * @burst_ns: how far samples may run ahead of that
 * @least_period: what that limit allows, or 0
 * @narrow_ns: when to try half of that
 * @parked: events that threads took away from here in their strides, less those
 *	    that they brought
 * @dropped: see &struct minipmu_result
 * @dropped_weight: likewise
 * @accounts: without what mp_sampler_add_to() works out, such as by_timer's part of delivered
 * @ring: where samples go
 */
struct mp_sampler {
	struct mp_counter *counter;
	struct mp_recorder *recorder;
	const struct mp_vetting *vetting;
	enum mp_sampler_mode mode;
	struct mp_point run;

	struct mp_pace pace;
	u32 widening;
	u64 next_period;
	u32 next_widening;
	u32 until_adapt;
	u32 punctual;
	u32 step_ns;
	u32 interval_ns;
	u64 review_ns;
	u32 clock;
	struct mp_recent recent;
	struct mp_history history;
	u64 switched_ns;
	u32 pause_ns;
	u16 gave_way;
	u16 gave_way_flags;
	unsigned long gave_way_in;

	int irq_trust;
	struct mp_floor skid;
	u64 irq_awaited_ns;
	u64 irq_retry_ns;

	u32 service_ns;
	u32 cost_ns;
	u32 burst_ns;
	u64 least_period;
	u64 narrow_ns;

	s64 parked;
	u64 dropped;
	u64 dropped_weight;
	struct minipmu_accounts accounts;
	struct mp_ring ring;
};

void mp_sampler_init(struct mp_sampler *sampler, struct mp_counter *counter,
		     struct mp_recorder *recorder);
void mp_sampler_reset(struct mp_sampler *sampler);
void mp_sampler_sched_in(struct mp_core *core, struct mp_sampler *sampler, u64 now);
void mp_sampler_arm(struct mp_core *core, struct mp_sampler *sampler);
void mp_sampler_service(struct mp_core *core, struct mp_sampler *sampler, struct mp_wake *wake);
void mp_sampler_throttle(struct mp_core *core, struct mp_sampler *sampler, u64 now);
void mp_sampler_deliver_punctual(struct mp_sampler *sampler, struct pt_regs *regs, u64 now,
				 u64 weight, u16 flags);
void mp_sampler_retire(struct mp_sampler *sampler, const struct mp_stride *stride);
void mp_sampler_add_to(const struct mp_sampler *sampler, struct minipmu_result *result);

static __always_inline void mp_sampler_update(struct mp_sampler *sampler, u32 events, u32 ns)
{
	sampler->run.events += events;
	sampler->run.ns += ns;
	sampler->pace.at += sampler->mode == MP_SAMPLER_TIME ? ns : events;
}

/* The events in a stretch of the axis. */
static __always_inline u64 mp_sampler_weigh(const struct mp_sampler *sampler, u64 span)
{
	if (sampler->mode != MP_SAMPLER_TIME)
		return span;
	return mul_u64_u32_shr(span, sampler->clock, MP_RATE_SHIFT);
}

/* Charge a sample to the core's rate limit. */
static __always_inline void mp_sampler_charge(struct mp_core *core, struct mp_sampler *sampler,
					      u64 now, u32 cost_ns)
{
	core->paid_until_ns = max(core->paid_until_ns, now - sampler->burst_ns) + cost_ns;
	if (unlikely(core->paid_until_ns > now))
		mp_sampler_throttle(core, sampler, now);
}

static __always_inline void mp_sampler_count_delivered(struct mp_sampler *sampler, u64 weight,
						       u16 flags)
{
	if (flags & MINIPMU_SAMPLE_BY_TIMER)
		sampler->accounts.by_timer++;
	else
		sampler->accounts.delivered++;
	sampler->accounts.delivered_weight += weight;
}

static __always_inline void mp_sampler_deliver(struct mp_sampler *sampler,
					       const struct mp_record_context *context)
{
	if (likely(mp_record_write(sampler->recorder, &sampler->ring, context))) {
		mp_sampler_count_delivered(sampler, context->weight, context->flags);
	} else {
		sampler->accounts.lost++;
		sampler->accounts.lost_weight += context->weight;
	}
}

/* How far the axis, being @ahead of the pace, is past the sample's point. */
static __always_inline s32 mp_sampler_overshoot(const struct mp_sampler *sampler, u32 ahead)
{
	return (u32)sampler->pace.at + ahead - (u32)sampler->pace.next;
}

/*
 * Most samples come on time, in a period like the last, and leave nothing to decide.
 * Take such a one with no update, the axis being @ahead of the pace and @late past the
 * wake-up. Returns the distance to the next; or 0, and then it is for a full service.
 */
static __always_inline u32 mp_sampler_repeat(struct mp_core *core, struct mp_sampler *sampler,
					     struct pt_regs *regs, u64 now, u32 late, u32 ahead,
					     bool by_timer)
{
	struct mp_pace *pace = &sampler->pace;
	u32 at = (u32)pace->at + ahead, period = pace->period;
	u64 weight = by_timer ? mp_sampler_weigh(sampler, period) : period;
	u16 flags = by_timer ? MINIPMU_SAMPLE_BY_TIMER : 0;

	if (unlikely(late >= sampler->punctual || !sampler->until_adapt || !regs))
		return 0;
	if (by_timer) {
		/* Unlike an overflow, the timer also comes in idle. */
		if (unlikely(!user_mode(regs)))
			return 0;
		sampler->pause_ns = 0;
	}

	sampler->until_adapt--;
	/* The timer repeats only a core's sole sampler, and only within the limit. */
	if (!by_timer)
		mp_sampler_charge(core, sampler, now, sampler->cost_ns);
	mp_pace_draw(pace, (u32)sampler->next_period);
	if (likely((by_timer || user_mode(regs)) && mp_record_can_be_bare(&sampler->ring))) {
		mp_record_write_bare(&sampler->ring, regs, core->info.cpu, now, weight, flags);
		mp_sampler_count_delivered(sampler, weight, flags);
	} else {
		mp_sampler_deliver_punctual(sampler, regs, now, weight, flags);
	}
	return max_t(s32, (u32)pace->next - at, 1);
}

static inline void mp_sampler_follow(struct mp_sampler *sampler, const struct mp_stride *stride,
				     const struct mp_vetting *vetting)
{
	struct mp_pace *pace = &sampler->pace;

	sampler->vetting = vetting;
	if (pace->random)
		return;
	sampler->parked -= stride->at;
	sampler->widening = stride->at ? stride->widening : sampler->next_widening;
	pace->at = stride->at;
	pace->end = 0;
	mp_pace_draw(pace, sampler->recorder->sampling.period << sampler->widening);
}

static inline void mp_sampler_unfollow(struct mp_sampler *sampler, struct mp_stride *stride)
{
	if (sampler->pace.random)
		return;
	stride->at = mp_pace_unsampled(&sampler->pace);
	stride->widening = sampler->widening;
	sampler->parked += stride->at;
	sampler->pace.at -= stride->at;
}

#endif
