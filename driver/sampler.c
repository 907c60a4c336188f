// SPDX-License-Identifier: GPL-2.0
/*
 * When to sample, and what wakes the driver for it. All on the seat's core,
 * with interrupts off.
 *
 * An overflow interrupt that comes on time earns the seat trust, and each unit
 * lets the timer wait one more sample before it steps in. One that is missed
 * forfeits that and more; too many, and the timer sets the pace.
 */
#include "sampler.h"

#define MP_TRUST_MAX		64
#define MP_TRUST_TRUSTED	8
#define MP_TRUST_MISS		16
#define MP_TRUST_HOPELESS	(-40)

/* Sooner than this, the timer would fire before the thread had run. */
#define MP_MIN_WAIT_NS		(10 * NSEC_PER_USEC)
/* How far the sample rate may run ahead of its limit. */
#define MP_BURST_NS		NSEC_PER_MSEC
#define MP_TIMED_ONE_IN		32

static bool mp_sampler_trusts_irq(const struct mp_core *core, const struct mp_sampler *sampler)
{
	return core->info.irq == MINIPMU_IRQ_WORKS && sampler->irq_trust > MP_TRUST_HOPELESS &&
	       !sampler->resume_ns;
}

/* Events until the next sample; one, if it is owed. */
static __always_inline u64 mp_sampler_distance(const struct mp_sampler *sampler)
{
	const struct mp_pace *pace = &sampler->pace;

	return mp_pace_reached(pace) ? 1 : pace->next.events - pace->at.events;
}

void mp_sampler_arm(struct mp_core *core, struct mp_sampler *sampler)
{
	if (mp_sampler_trusts_irq(core, sampler))
		mp_core_arm(core, sampler->counter, mp_sampler_distance(sampler));
	else if (core->armed & BIT(sampler->counter->index))
		mp_core_disarm(core, BIT(sampler->counter->index));
}

void mp_sampler_sched_in(struct mp_core *core, struct mp_sampler *sampler, u64 now)
{
	const struct mp_spacing *spacing = &sampler->spacing;
	u64 wait_ns;

	if (mp_sampler_trusts_irq(core, sampler))
		wait_ns = mp_pace_backstop_ns(&sampler->pace, spacing, max(sampler->irq_trust, 0));
	else
		wait_ns = mp_pace_wait_ns(&sampler->pace, spacing);
	wait_ns = max_t(u64, wait_ns, max_t(u32, MP_MIN_WAIT_NS, sampler->cost_ns / 2));
	mp_core_ask_timer(core, max(now + wait_ns, sampler->resume_ns));
}

static void mp_sampler_miss(struct mp_sampler *sampler)
{
	sampler->irq_trust = min(sampler->irq_trust, 0) - MP_TRUST_MISS;
	sampler->accounts.missed_irqs++;
}

/* Returns how many samples are due, having judged the interrupt if it was @armed. */
static u64 mp_sampler_due(struct mp_sampler *sampler, bool armed, bool by_timer)
{
	const struct mp_spacing *spacing = &sampler->spacing;
	struct mp_pace *pace = &sampler->pace;
	bool reached = mp_pace_reached(pace);
	bool behind = false;
	u64 due;

	if (spacing->events) {
		due = mp_pace_take_period(pace, spacing->events);
	} else {
		behind = mp_pace_behind(pace, spacing->ns);
		due = mp_pace_take_interval(pace, spacing->ns, armed);
		if (due || reached)
			mp_pace_predict(pace);
	}

	if (!armed)
		return due;
	if (reached && (by_timer || (due > 1 && spacing->events)))
		mp_sampler_miss(sampler);
	else if (behind)
		sampler->irq_trust = min(sampler->irq_trust, 0);
	else if (due && sampler->irq_trust < MP_TRUST_MAX)
		sampler->irq_trust++;
	return due;
}

/*
 * A sample counts for its share of the rate limit, or for three times what it
 * really takes, so that however slow the board most of its time stays its own.
 * One measurement may have been held up, so it can only double the cost.
 */
static noinline void mp_sampler_time(struct mp_sampler *sampler, u64 now)
{
	u64 cost_ns = min(3 * (mp_core_now() - now), 2ULL * sampler->cost_ns);

	sampler->cost_ns = clamp_t(u64, cost_ns, NSEC_PER_SEC / MP_SAMPLER_MAX_RATE_HZ,
				   100 * NSEC_PER_MSEC);
	sampler->until_timed = MP_TIMED_ONE_IN;
}

/* Charge a sample to the core. Past the rate limit the seat must rest, and this fails. */
static __always_inline bool mp_sampler_charge(struct mp_core *core, struct mp_sampler *sampler,
					      u64 now)
{
	if (unlikely(!sampler->until_timed--))
		mp_sampler_time(sampler, now);
	core->rest_until_ns = max(core->rest_until_ns, now - MP_BURST_NS) + sampler->cost_ns;
	if (likely(core->rest_until_ns <= now))
		return true;
	sampler->resume_ns = core->rest_until_ns;
	return false;
}

static __always_inline void mp_sampler_take(struct mp_sampler *sampler, const struct mp_wake *wake,
					    u16 flags)
{
	const struct mp_record_context context = {
		wake->now, sampler->weight, wake->regs, sampler->vetting,
		MINIPMU_RECORD_SAMPLE, flags,
	};
	struct minipmu_accounts *accounts = &sampler->accounts;

	if (likely(mp_record_write(sampler->recorder, &sampler->ring, &context))) {
		accounts->delivered++;
		accounts->delivered_weight += sampler->weight;
		if (flags & MINIPMU_SAMPLE_BY_TIMER)
			accounts->by_timer++;
	} else {
		accounts->lost++;
		accounts->lost_weight += sampler->weight;
	}
	sampler->weight = 0;
}

/*
 * Whether the interrupt came well after its overflow, and only once the timer's
 * was due. Then it was not the event that chose the place.
 */
static bool mp_sampler_rode_along(const struct mp_core *core, const struct mp_sampler *sampler,
				  u64 now)
{
	return now >= core->timer_ns && mp_pace_reached(&sampler->pace) &&
	       sampler->pace.at.events - sampler->pace.next.events > sampler->weight / 8;
}

/* One sample stands for all that are due, and carries their whole weight. */
static noinline void mp_sampler_judge(struct mp_core *core, struct mp_sampler *sampler,
				      bool armed, const struct mp_wake *wake)
{
	bool in_timer = wake->cause == MP_WAKE_TIMER;
	bool by_timer = in_timer || !armed || mp_sampler_rode_along(core, sampler, wake->now);
	u16 flags = by_timer ? MINIPMU_SAMPLE_BY_TIMER : 0;
	u64 *merged = &sampler->accounts.late;
	u64 due = 0;

	if (unlikely(sampler->resume_ns) && wake->now >= sampler->resume_ns) {
		sampler->resume_ns = 0;
		flags |= MINIPMU_SAMPLE_THROTTLED;
		merged = &sampler->accounts.throttled;
	}
	if (likely(!sampler->resume_ns))
		due = mp_sampler_due(sampler, armed, by_timer);

	/* An interval in which the event never happened has nothing to attribute. */
	if (due && sampler->weight) {
		*merged += due - 1;
		mp_sampler_take(sampler, wake, flags);
	}
	if (due)
		mp_sampler_charge(core, sampler, wake->now);

	/* Leave the overflow flag: a borrowed interrupt's handler has yet to find it. */
	if (armed && !in_timer && mp_sampler_trusts_irq(core, sampler))
		mp_core_aim(sampler->counter, mp_sampler_distance(sampler));
	else if (armed || mp_sampler_trusts_irq(core, sampler))
		mp_sampler_arm(core, sampler);
	mp_sampler_sched_in(core, sampler, wake->now);
}

/* The seat has just been updated. Returns whether its armed counter had overflowed. */
bool mp_sampler_service(struct mp_core *core, struct mp_sampler *sampler,
			const struct mp_wake *wake)
{
	bool in_timer = wake->cause == MP_WAKE_TIMER;
	bool armed = core->armed & BIT(sampler->counter->index);
	bool overflowed = armed && sampler->counter->last < MP_CORE_MAX_DISTANCE;
	u64 period = sampler->spacing.events;
	struct mp_pace *pace = &sampler->pace;

	/* Usually an interrupt that has earned its trust brings one period, on time. */
	if (unlikely(!overflowed || in_timer || sampler->irq_trust < MP_TRUST_TRUSTED ||
		     pace->at.events - pace->next.events >= period)) {
		mp_sampler_judge(core, sampler, armed, wake);
		return overflowed;
	}

	pace->next.events += period;
	sampler->irq_trust = min(sampler->irq_trust + 1, MP_TRUST_MAX);
	mp_sampler_take(sampler, wake, 0);
	if (likely(mp_sampler_charge(core, sampler, wake->now))) {
		mp_core_aim(sampler->counter, mp_sampler_distance(sampler));
	} else {
		mp_sampler_arm(core, sampler);
		mp_sampler_sched_in(core, sampler, wake->now);
	}
	return true;
}

void mp_sampler_init(struct mp_sampler *sampler, struct mp_counter *counter,
		     struct mp_recorder *recorder)
{
	const struct minipmu_sampling *sampling = &recorder->sampling;

	sampler->counter = counter;
	sampler->recorder = recorder;
	if (sampling->flags & MINIPMU_SAMPLING_FREQUENCY)
		sampler->spacing.ns = NSEC_PER_SEC / (u32)sampling->period;
	else
		sampler->spacing.events = sampling->period;
	mp_sampler_reset(sampler);
}

void mp_sampler_reset(struct mp_sampler *sampler)
{
	sampler->weight = 0;
	sampler->accounts = (struct minipmu_accounts){};
	mp_pace_init(&sampler->pace, &sampler->spacing);
}

void mp_sampler_rewind(const struct mp_sampler *sampler, struct mp_stride *stride)
{
	stride->weight = 0;
	mp_pace_init(&stride->pace, &sampler->spacing);
}

/* Samples still owed to a thread that has gone can no longer be taken. */
void mp_sampler_retire(struct mp_sampler *sampler, struct mp_stride *stride)
{
	u64 period = sampler->spacing.events;

	if (period)
		sampler->accounts.late += mp_pace_take_period(&stride->pace, period);
}

void mp_sampler_add_to(const struct mp_sampler *sampler, struct minipmu_result *result)
{
	const struct minipmu_accounts *from = &sampler->accounts;
	struct minipmu_accounts *to = &result->accounts;

	to->expected += from->delivered + from->lost + from->throttled + from->late;
	to->delivered += from->delivered;
	to->lost += from->lost;
	to->throttled += from->throttled;
	to->late += from->late;
	to->by_timer += from->by_timer;
	to->missed_irqs += from->missed_irqs;
	to->delivered_weight += from->delivered_weight;
	to->lost_weight += from->lost_weight;
}
