// SPDX-License-Identifier: GPL-2.0
/*
 * When to sample, and what wakes the driver for it. All on the seat's core,
 * with interrupts off.
 *
 * An overflow interrupt that comes on time earns the seat trust, and each unit
 * lets the timer wait one more sample before it steps in. One that is missed
 * forfeits that and more; too many, and the timer sets the pace.
 */
#include "seat.h"

#define MP_TRUST_MAX		64
#define MP_TRUST_TRUSTED	8
#define MP_TRUST_MISS		16
#define MP_TRUST_HOPELESS	(-40)

/* An overflow is bit 31 falling, so a counter is armed no further off than this. */
#define MP_MAX_DISTANCE		BIT(31)
/* Sooner than this, the timer would fire before the thread had run. */
#define MP_MIN_WAIT_NS		(10 * NSEC_PER_USEC)
/* How far the sample rate may run ahead of its limit. */
#define MP_BURST_NS		NSEC_PER_MSEC
#define MP_TIMED_ONE_IN		32

static bool mp_sampler_trusts_irq(const struct mp_core *core, const struct mp_seat *seat)
{
	return core->info.irq == MINIPMU_IRQ_WORKS && seat->irq_trust > MP_TRUST_HOPELESS &&
	       !seat->resume_ns;
}

/* Make the counter overflow when the next sample is due; at once, if one is owed. */
static __always_inline void mp_sampler_aim(struct mp_seat *seat)
{
	const struct mp_pace *pace = &seat->pace;
	struct mp_counter *counter = seat->counters;
	u32 start = -1;

	if (!mp_pace_reached(pace))
		start = -min_t(u64, pace->next.events - pace->at.events, MP_MAX_DISTANCE);
	/* What was counted since the last fold is still to be added. */
	counter->last += start - mp_swap_counter(counter->index, start);
}

void mp_sampler_arm(struct mp_core *core, struct mp_seat *seat)
{
	u32 counter = BIT(seat->counters[0].index);

	if (mp_sampler_trusts_irq(core, seat)) {
		mp_write(pmovsclr, counter);
		mp_sampler_aim(seat);
		core->armed |= counter;
		mp_write(pmintenset, counter);
	} else if (core->armed & counter) {
		core->armed &= ~counter;
		mp_write(pmintenclr, counter);
		isb();
	}
}

void mp_sampler_set_timer(struct mp_core *core, struct mp_seat *seat)
{
	const struct mp_spacing *spacing = &seat->meter->spacing;
	u64 now = seat->updated_ns, wait_ns;

	if (mp_sampler_trusts_irq(core, seat))
		wait_ns = mp_pace_backstop_ns(&seat->pace, spacing, max(seat->irq_trust, 0));
	else
		wait_ns = mp_pace_wait_ns(&seat->pace, spacing);
	wait_ns = max_t(u64, wait_ns, max_t(u32, MP_MIN_WAIT_NS, seat->cost_ns / 2));
	mp_timer_request(core, max(now + wait_ns, seat->resume_ns));
}

static void mp_sampler_miss(struct mp_seat *seat)
{
	seat->irq_trust = min(seat->irq_trust, 0) - MP_TRUST_MISS;
	seat->accounts.missed_irqs++;
}

/* Returns how many samples are due, having judged the interrupt if it was @armed. */
static u64 mp_sampler_due(struct mp_seat *seat, bool armed, bool by_timer)
{
	const struct mp_spacing *spacing = &seat->meter->spacing;
	struct mp_pace *pace = &seat->pace;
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
		mp_sampler_miss(seat);
	else if (behind)
		seat->irq_trust = min(seat->irq_trust, 0);
	else if (due && seat->irq_trust < MP_TRUST_MAX)
		seat->irq_trust++;
	return due;
}

/*
 * A sample counts for its share of the rate limit, or for three times what it
 * really takes, so that however slow the board most of its time stays its own.
 * One measurement may have been held up, so it can only double the cost.
 */
static noinline void mp_sampler_time(struct mp_seat *seat)
{
	u64 cost_ns = min(3 * (mp_now() - seat->updated_ns), 2ULL * seat->cost_ns);

	seat->cost_ns = clamp_t(u64, cost_ns, NSEC_PER_SEC / MP_MAX_SAMPLE_RATE_HZ, MP_UPDATE_NS);
	seat->until_timed = MP_TIMED_ONE_IN;
}

/* Charge a sample to the core. Past the rate limit the seat must rest, and this fails. */
static __always_inline bool mp_sampler_charge(struct mp_core *core, struct mp_seat *seat)
{
	if (unlikely(!seat->until_timed--))
		mp_sampler_time(seat);
	core->rest_until_ns = max(core->rest_until_ns, seat->updated_ns - MP_BURST_NS) + seat->cost_ns;
	if (likely(core->rest_until_ns <= seat->updated_ns))
		return true;
	seat->resume_ns = core->rest_until_ns;
	return false;
}

static __always_inline void mp_sampler_take(struct mp_seat *seat, u16 flags)
{
	struct minipmu_accounts *accounts = &seat->accounts;

	if (likely(mp_record_sample(seat, flags))) {
		accounts->delivered++;
		accounts->delivered_weight += seat->weight;
		if (flags & MINIPMU_SAMPLE_BY_TIMER)
			accounts->by_timer++;
	} else {
		accounts->lost++;
		accounts->lost_weight += seat->weight;
	}
	seat->weight = 0;
}

/*
 * Whether the interrupt came well after its overflow, and only once the timer's
 * was due. Then it was not the event that chose the place.
 */
static bool mp_sampler_rode_along(const struct mp_core *core, const struct mp_seat *seat)
{
	return seat->updated_ns >= core->timer_ns && mp_pace_reached(&seat->pace) &&
	       seat->pace.at.events - seat->pace.next.events > seat->weight / 8;
}

/* One sample stands for all that are due, and carries their whole weight. */
static noinline void mp_sampler_judge(struct mp_core *core, struct mp_seat *seat, bool armed,
				     bool in_timer)
{
	bool by_timer = in_timer || !armed || mp_sampler_rode_along(core, seat);
	u16 flags = by_timer ? MINIPMU_SAMPLE_BY_TIMER : 0;
	u64 *merged = &seat->accounts.late;
	u64 due = 0;

	if (unlikely(seat->resume_ns) && seat->updated_ns >= seat->resume_ns) {
		seat->resume_ns = 0;
		flags |= MINIPMU_SAMPLE_THROTTLED;
		merged = &seat->accounts.throttled;
	}
	if (likely(!seat->resume_ns))
		due = mp_sampler_due(seat, armed, by_timer);

	/* An interval in which the event never happened has nothing to attribute. */
	if (due && seat->weight) {
		*merged += due - 1;
		mp_sampler_take(seat, flags);
	}
	if (due)
		mp_sampler_charge(core, seat);

	/* Leave the overflow flag: a borrowed interrupt's handler has yet to find it. */
	if (armed && !in_timer && mp_sampler_trusts_irq(core, seat))
		mp_sampler_aim(seat);
	else if (armed || mp_sampler_trusts_irq(core, seat))
		mp_sampler_arm(core, seat);
	mp_sampler_set_timer(core, seat);
}

/* The seat has just been folded. Returns whether its armed counter had overflowed. */
bool mp_sampler_service(struct mp_core *core, struct mp_seat *seat, bool in_timer)
{
	bool armed = core->armed & BIT(seat->counters[0].index);
	bool overflowed = armed && seat->counters[0].last < MP_MAX_DISTANCE;
	u64 period = seat->meter->spacing.events;
	struct mp_pace *pace = &seat->pace;

	/* Usually an interrupt that has earned its trust brings one period, on time. */
	if (unlikely(!overflowed || in_timer || seat->irq_trust < MP_TRUST_TRUSTED ||
		     pace->at.events - pace->next.events >= period)) {
		mp_sampler_judge(core, seat, armed, in_timer);
		return overflowed;
	}

	pace->next.events += period;
	seat->irq_trust = min(seat->irq_trust + 1, MP_TRUST_MAX);
	mp_sampler_take(seat, 0);
	if (likely(mp_sampler_charge(core, seat))) {
		mp_sampler_aim(seat);
	} else {
		mp_sampler_arm(core, seat);
		mp_sampler_set_timer(core, seat);
	}
	return true;
}
