// SPDX-License-Identifier: GPL-2.0
/*
 * When to sample, what a sample weighs and whose it is, and what wakes the driver
 * for it. Documentation/sampling.md gives the reasons.
 */
#include <linux/random.h>
#include <linux/sched.h>

#include "sampler.h"

/* The period follows a history of at least this long, and of this many samples. */
#define MP_WINDOW_NS		(100 * NSEC_PER_MSEC)
#define MP_WINDOW_SAMPLES	32
/* How often that is looked at, if the period follows the events, or the clock, or nothing. */
#define MP_ADAPT_OFTEN		16
#define MP_ADAPT_SELDOM		48
#define MP_ADAPT_RARELY		256
#define MP_SKIDS_PER_PERIOD	32
/* A frequency needs a rate to start from; nothing is sampled while that is measured. */
#define MP_WARM_UP_NS		(20 * NSEC_PER_USEC)

/*
 * An interrupt that comes on time earns one unit of trust, and each unit lets the
 * timer wait one more period before it steps in. A late one forfeits them. One
 * that never comes costs more; too many, and the timer sets the pace for a while.
 * A core that has lost none, and has no erratum that says it will, waits longest.
 */
#define MP_TRUST_MAX		64
#define MP_TRUST_SPOTLESS	512
#define MP_TRUST_MISS		16
#define MP_TRUST_HOPELESS	(-40)
#define MP_IRQ_PATIENCE_NS	(10 * NSEC_PER_MSEC)
#define MP_IRQ_RETRY_NS		NSEC_PER_SEC

/* Only an interrupt's entry can be timed. Entry and exit together are taken for this many. */
#define MP_ENTRIES_PER_IRQ	5
/* A sample that is later than those by this many events or nanoseconds was held up. */
#define MP_HELD_UP		2000
/* No timer can be set for less than this, and no thread gets from a switch to user mode in less. */
#define MP_SWITCH_NS		NSEC_PER_USEC
/* A timer that takes longer than this is a coarse one, and what it finds due may be anyone's. */
#define MP_PROMPT_NS		(10 * NSEC_PER_USEC)
/* A sample waits for so many others' copies of the stack, and no more. */
#define MP_MOST_GIVING_WAY	6

/* How far the sample rate may run ahead of its limit. */
#define MP_BURST_NS		((u32)NSEC_PER_MSEC)
#define MP_LEAST_COST_NS	((u32)NSEC_PER_SEC / MP_SAMPLER_MAX_RATE_HZ)
#define MP_NARROW_NS		(10 * NSEC_PER_MSEC)

/* The longest that a timer which chases events trusts their rate. */
#define MP_CHASE_NS		(10 * NSEC_PER_MSEC)
#define MP_FIRST_PAUSE_NS	2000U

/* From any CPU, while the meter is stopped. What is known of the hardware stays. */
void mp_sampler_reset(struct mp_sampler *sampler)
{
	sampler->mode = MP_SAMPLER_NEW;
	sampler->run = (struct mp_point){};
	sampler->recent = (struct mp_recent){};
	sampler->pace.at = 0;
	mp_pace_start(&sampler->pace, sampler->recorder->sampling.period);
	sampler->widening = 0;
	sampler->next_widening = 0;
	sampler->irq_awaited_ns = 0;
	sampler->irq_retry_ns = 0;
	sampler->parked = 0;
	sampler->dropped = 0;
	sampler->dropped_weight = 0;
	sampler->accounts = (struct minipmu_accounts){};
}

/* Of a zeroed sampler, from any CPU. */
void mp_sampler_init(struct mp_sampler *sampler, struct mp_counter *counter,
		     struct mp_recorder *recorder)
{
	const struct minipmu_sampling *sampling = &recorder->sampling;

	sampler->counter = counter;
	sampler->recorder = recorder;
	sampler->cost_ns = MP_LEAST_COST_NS;
	sampler->burst_ns = MP_BURST_NS;
	if (sampling->flags & MINIPMU_SAMPLING_FREQUENCY)
		sampler->interval_ns = (u32)NSEC_PER_SEC / (u32)sampling->period;
	if (sampling->flags & MINIPMU_SAMPLING_JITTER)
		sampler->pace.random = get_random_u32() | 1;
	mp_sampler_reset(sampler);
}

static u64 mp_sampler_taken(const struct mp_sampler *sampler)
{
	return sampler->accounts.delivered + sampler->accounts.by_timer + sampler->accounts.lost +
	       sampler->dropped;
}

/* Samples that the frequency has called for, the present interval's too, and not had. */
static s64 mp_sampler_debt(const struct mp_sampler *sampler)
{
	return div_u64(sampler->run.ns, sampler->interval_ns) + 1 - mp_sampler_taken(sampler) -
	       sampler->accounts.late - sampler->accounts.throttled;
}

static u64 mp_sampler_window_ns(u64 period_ns)
{
	return max_t(u64, MP_WINDOW_NS, MP_WINDOW_SAMPLES * min_t(u64, period_ns, NSEC_PER_SEC));
}

static bool mp_sampler_counts_cycles(const struct mp_sampler *sampler)
{
	return (u16)sampler->counter->wanted == MINIPMU_CODE_CYCLES;
}

/*
 * On a core that mostly sleeps, a frequency would pack all its samples into the
 * brief bursts, and swamp them with the sampler's own events. So a period is many
 * times an interrupt's events, and cycles keep within the rate limit while they
 * count. Neither may hold back a busy core, even at half its clock rate.
 */
static u64 mp_sampler_shortest_period(const struct mp_core *core, const struct mp_sampler *sampler)
{
	u64 period = (u64)MP_SKIDS_PER_PERIOD * sampler->skid.value;

	if (mp_sampler_counts_cycles(sampler))
		period = max(period, mul_u32_u32(sampler->cost_ns + sampler->cost_ns / 4,
						 core->clock) >> MP_RATE_SHIFT);
	period = min(period, mul_u32_u32(sampler->interval_ns / 2, core->clock) >> MP_RATE_SHIFT);
	return max(period, 1ULL);
}

/* The events that an interval usually holds; fewer, to make up for samples owed. */
static u64 mp_sampler_period_of_events(const struct mp_core *core, struct mp_sampler *sampler)
{
	u64 period, shortest = mp_sampler_shortest_period(core, sampler);
	u64 window_ns = mp_sampler_window_ns(sampler->interval_ns);
	const struct mp_point *sum = &sampler->history.sum;
	s64 most_debt, debt = mp_sampler_debt(sampler) - 1;
	u32 samples = MP_WINDOW_SAMPLES + clamp_t(s64, debt, -MP_WINDOW_SAMPLES * 3 / 4,
						  MP_WINDOW_SAMPLES);

	mp_rate_remember(&sampler->history, &sampler->run, window_ns);
	period = mp_rate_scale(sum->events, (u64)sampler->interval_ns * MP_WINDOW_SAMPLES,
			       sum->ns * samples);

	/* Samples that there were too few events for are dropped, not owed for ever. */
	most_debt = period < shortest ? MP_WINDOW_SAMPLES / 4 :
					mp_rate_scale(1, window_ns, sampler->interval_ns);
	if (debt > most_debt)
		sampler->dropped += debt - most_debt;
	return max(period, shortest);
}

static u64 mp_sampler_period_of_time(struct mp_core *core, struct mp_sampler *sampler)
{
	struct mp_history *history = &sampler->history;

	mp_rate_remember(history, &sampler->run, mp_sampler_window_ns(sampler->pace.period));
	sampler->clock = mp_rate_clock(history, core->clock, sampler->pace.period);
	if (!history->filtered_ns && !history->idle_ns && history->sum.ns >= MP_WINDOW_NS / 2)
		core->clock = max(core->clock, sampler->clock);

	return sampler->interval_ns ?:
	       mp_rate_scale(sampler->recorder->sampling.period, MP_RATE_1GHZ, sampler->clock);
}

/* Choose the length of the periods that have not been drawn yet. */
static noinline void mp_sampler_adapt(struct mp_core *core, struct mp_sampler *sampler, u64 now)
{
	u64 period = sampler->recorder->sampling.period;
	u32 one_in = MP_ADAPT_RARELY;

	if (sampler->mode == MP_SAMPLER_TIME) {
		period = mp_sampler_period_of_time(core, sampler);
		one_in = MP_ADAPT_SELDOM;
	} else if (sampler->interval_ns) {
		period = mp_sampler_period_of_events(core, sampler);
		one_in = MP_ADAPT_OFTEN;
	}
	period = max(period, 1ULL);

	if (now >= sampler->narrow_ns) {
		sampler->least_period /= 2;
		sampler->narrow_ns = now + MP_NARROW_NS;
	}
	for (sampler->next_widening = 0; period < sampler->least_period; period *= 2)
		sampler->next_widening++;
	sampler->next_period = period;

	sampler->until_adapt = min_t(u64, mp_sampler_taken(sampler) / 4, one_in - 1);
	if (sampler->next_widening)
		sampler->until_adapt = 0;
}

/* The events of a period that is cut short before its sample are left without one. */
static void mp_sampler_abandon_period(struct mp_sampler *sampler)
{
	sampler->accounts.unsampled_weight +=
		mp_sampler_weigh(sampler, mp_pace_unsampled(&sampler->pace));
}

/*
 * When events become rare, a period that was chosen for a frequency may never
 * end. Cutting it is no bias only if neither the moment nor the decision depends
 * on where its sample was drawn.
 */
static noinline void mp_sampler_review(struct mp_core *core, struct mp_sampler *sampler, u64 now)
{
	struct mp_pace *pace = &sampler->pace;

	sampler->review_ns = sampler->run.ns +
			     min(sampler->run.ns, mp_sampler_window_ns(sampler->interval_ns) / 4);
	mp_sampler_adapt(core, sampler, now);
	if (mp_pace_reached(pace) || mp_pace_rest_of_period(pace) / 4 <= sampler->next_period)
		return;
	mp_sampler_abandon_period(sampler);
	mp_pace_start(pace, sampler->next_period);
	sampler->widening = sampler->next_widening;
}

static noinline void mp_sampler_change_mode(struct mp_core *core, struct mp_sampler *sampler,
					    enum mp_sampler_mode mode, u64 now)
{
	bool same_axis = sampler->mode != MP_SAMPLER_NEW && sampler->mode != MP_SAMPLER_TIME &&
			 mode != MP_SAMPLER_TIME;
	struct mp_pace *pace = &sampler->pace;

	if (!same_axis && pace->random)
		mp_sampler_abandon_period(sampler);
	sampler->mode = mode;
	if (same_axis)
		return;

	sampler->history = (struct mp_history){ .mark = sampler->run };
	sampler->least_period = 0;
	sampler->gave_way = 0;
	sampler->review_ns = U64_MAX;
	mp_sampler_adapt(core, sampler, now);
	if (!pace->random)
		return;

	sampler->widening = 0;
	if (mode != MP_SAMPLER_TIME && sampler->interval_ns) {
		mp_pace_hold(pace);
		sampler->review_ns = sampler->run.ns + MP_WARM_UP_NS;
	} else {
		mp_pace_start(pace, sampler->next_period);
	}
}

/* A timer that chases events is biased when they are uneven, but cycles are even in time. */
static __always_inline void mp_sampler_choose_mode(struct mp_core *core,
						   struct mp_sampler *sampler, u64 now)
{
	enum mp_sampler_mode mode = MP_SAMPLER_CHASE;

	if (core->info.irq == MINIPMU_IRQ_WORKS && sampler->run.ns >= sampler->irq_retry_ns)
		mode = MP_SAMPLER_OVERFLOW;
	else if (sampler->pace.random && mp_sampler_counts_cycles(sampler))
		mode = MP_SAMPLER_TIME;
	if (unlikely(mode != sampler->mode))
		mp_sampler_change_mode(core, sampler, mode, now);
}

/* To be early costs a second wake-up. */
static u64 mp_sampler_a_little_late(u64 wait_ns)
{
	return wait_ns + wait_ns / 64;
}

static void mp_sampler_ask_timer(struct mp_core *core, struct mp_sampler *sampler, u64 now)
{
	u64 wait_ns, distance = min(mp_pace_distance(&sampler->pace), BIT_ULL(62));
	int trust = max(sampler->irq_trust, 0);

	switch (sampler->mode) {
	case MP_SAMPLER_OVERFLOW:
		/* A backstop, which must not meet an interrupt that is on time. */
		if (trust == MP_TRUST_MAX && !sampler->accounts.missed_irqs &&
		    core->info.pmu_version != MP_PMU_V1)
			trust = MP_TRUST_SPOTLESS;
		distance += min_t(u64, sampler->pace.period, U32_MAX) * trust;
		wait_ns = mp_rate_time_for(&sampler->recent, &sampler->run, distance, !trust);
		wait_ns = mp_sampler_a_little_late(wait_ns) + sampler->cost_ns / 2;
		break;
	case MP_SAMPLER_CHASE:
		wait_ns = mp_rate_time_for(&sampler->recent, &sampler->run, distance, true);
		wait_ns = min_t(u64, mp_sampler_a_little_late(wait_ns), MP_CHASE_NS);
		break;
	default:
		wait_ns = distance;
	}
	wait_ns = min(wait_ns, sampler->review_ns - min(sampler->review_ns, sampler->run.ns));
	/* The pause counts from the end of our work, or the kernel would find its timers hung. */
	mp_core_ask_timer(core, max(now + wait_ns,
				    sampler->pause_ns ? mp_core_now() + sampler->pause_ns : 0));
}

/* Before the counter is programmed. A sample that is owed comes with the first interrupt. */
void mp_sampler_sched_in(struct mp_core *core, struct mp_sampler *sampler, u64 now)
{
	mp_sampler_choose_mode(core, sampler, now);
	/* Threads may be too brief for the timer to find them here, or for a widened period. */
	if (unlikely(sampler->run.ns >= sampler->review_ns))
		mp_sampler_review(core, sampler, now);
	else if (unlikely(sampler->next_widening) && now >= sampler->narrow_ns)
		mp_sampler_adapt(core, sampler, now);
	sampler->pause_ns = 0;
	sampler->gave_way = 0;
	sampler->switched_ns = now;
	mp_sampler_ask_timer(core, sampler, now);
}

void mp_sampler_arm(struct mp_core *core, struct mp_sampler *sampler)
{
	sampler->punctual = 0;
	if (sampler->mode == MP_SAMPLER_OVERFLOW)
		mp_core_arm(core, sampler->counter, mp_pace_distance(&sampler->pace));
	else
		mp_core_leave_to_timer(core, sampler->counter);
}

/* A timer that is later than this found interrupts off. Our own work does not count. */
static u64 mp_sampler_timer_slack(const struct mp_core *core, const struct mp_sampler *sampler)
{
	return (u64)MP_ENTRIES_PER_IRQ * core->timer_delay.value + core->timer_grain_ns +
	       sampler->service_ns + MP_HELD_UP;
}

static bool mp_sampler_timer_held_up(const struct mp_core *core, const struct mp_sampler *sampler,
				     const struct mp_wake *wake)
{
	return mp_rate_floor_is_known(&core->timer_delay) &&
	       wake->now > wake->timer_ns + mp_sampler_timer_slack(core, sampler);
}

/* It fell due in a task switch, and the thread was out of the kernel before the timer came. */
static bool mp_sampler_switch_held_up(const struct mp_sampler *sampler, const struct mp_wake *wake)
{
	return sampler->mode == MP_SAMPLER_TIME && wake->regs && user_mode(wake->regs) &&
	       wake->timer_ns < sampler->switched_ns + MP_SWITCH_NS &&
	       wake->now < sampler->switched_ns + MP_PROMPT_NS;
}

static __always_inline u64 mp_sampler_overflow_slack(const struct mp_sampler *sampler)
{
	return (u64)MP_ENTRIES_PER_IRQ * sampler->skid.value + MP_HELD_UP;
}

/* Since its overflow, an armed counter has been counting up from zero. */
static __always_inline bool mp_sampler_overflow_held_up(const struct mp_sampler *sampler)
{
	return sampler->counter->last > mp_sampler_overflow_slack(sampler);
}

/*
 * Something else has come upon an overflow before its interrupt. If the flag is
 * up, that may be next in line; so the flag is left, for it to prove itself.
 */
static bool mp_sampler_irq_missed(struct mp_sampler *sampler)
{
	u32 flag = BIT(sampler->counter->index);

	if (mp_core_overflow_flags() & flag) {
		if (!sampler->irq_awaited_ns)
			sampler->irq_awaited_ns = sampler->run.ns + MP_IRQ_PATIENCE_NS;
		if (sampler->run.ns < sampler->irq_awaited_ns)
			return false;
		mp_core_clear_overflow_flags(flag);
	}
	sampler->irq_awaited_ns = 0;
	sampler->accounts.missed_irqs++;
	sampler->irq_trust = min(sampler->irq_trust, 0) - MP_TRUST_MISS;
	if (sampler->irq_trust <= MP_TRUST_HOPELESS) {
		sampler->irq_trust = MP_TRUST_HOPELESS;
		sampler->irq_retry_ns = sampler->run.ns + MP_IRQ_RETRY_NS;
	}
	return true;
}

static noinline u16 mp_sampler_judge_slowly(const struct mp_core *core, struct mp_sampler *sampler,
					    const struct mp_wake *wake)
{
	bool timer_due = wake->cause == MP_WAKE_TIMER || wake->now >= wake->timer_ns;
	bool timer_late = timer_due && mp_sampler_timer_held_up(core, sampler, wake);

	if (sampler->mode != MP_SAMPLER_OVERFLOW) {
		if (!wake->handler && (timer_late || mp_sampler_switch_held_up(sampler, wake)))
			return MINIPMU_SAMPLE_BY_TIMER | MINIPMU_SAMPLE_IRQS_OFF;
		return MINIPMU_SAMPLE_BY_TIMER;
	}
	if (wake->cause != MP_WAKE_OVERFLOW && mp_sampler_irq_missed(sampler))
		return wake->handler ? 0 : MINIPMU_SAMPLE_BY_TIMER;
	if (wake->handler || !mp_sampler_overflow_held_up(sampler))
		return 0;

	/* If the timer got through, or user code ran on, it was the PMU's line that was slow. */
	sampler->irq_trust = min(sampler->irq_trust, 0);
	if ((timer_due && !timer_late) || sampler->counter->wanted & MP_TYPE_SKIP_KERNEL)
		return MINIPMU_SAMPLE_BY_TIMER;
	return MINIPMU_SAMPLE_IRQS_OFF;
}

/* How a sample that is due came to be taken here, as MINIPMU_SAMPLE_*. */
static __always_inline u16 mp_sampler_judge(const struct mp_core *core, struct mp_sampler *sampler,
					    const struct mp_wake *wake)
{
	if (wake->cause != MP_WAKE_OVERFLOW || unlikely(wake->now >= wake->timer_ns))
		return mp_sampler_judge_slowly(core, sampler, wake);

	mp_rate_add_to_floor(&sampler->skid, sampler->counter->last);
	if (unlikely(mp_sampler_overflow_held_up(sampler)))
		return mp_sampler_judge_slowly(core, sampler, wake);
	sampler->irq_trust += sampler->irq_trust < MP_TRUST_MAX;
	return 0;
}

/*
 * A sample counts for its share of the rate limit, or for three times what it
 * really takes, so that however slow the board most of its time stays its own.
 * One measurement may have been held up, so it can only double the estimate.
 */
static noinline void mp_sampler_measure_cost(const struct mp_core *core,
					     struct mp_sampler *sampler, u64 now)
{
	u32 delay_ns = mp_rate_floor_is_known(&core->timer_delay) ? core->timer_delay.value : 0;
	u64 entry_ns = delay_ns - min(delay_ns, core->timer_grain_ns);

	sampler->service_ns = clamp_t(s64, mp_core_now() - now, 0,
				      min_t(u64, 2ULL * sampler->service_ns + MP_LEAST_COST_NS / 8,
					    MP_WINDOW_NS));
	sampler->cost_ns = clamp_t(u64, 3 * (sampler->service_ns + MP_ENTRIES_PER_IRQ * entry_ns),
				   MP_LEAST_COST_NS, MP_WINDOW_NS);
	sampler->burst_ns = max(MP_BURST_NS, 8 * sampler->cost_ns);
}

/*
 * Past the limit the period is doubled, for to rest would leave whatever comes
 * after a busy stretch unseen.
 */
void mp_sampler_throttle(struct mp_core *core, struct mp_sampler *sampler, u64 now)
{
	/* Leave room for a few samples, to show whether that was enough. */
	core->paid_until_ns = now - 4 * sampler->cost_ns;
	sampler->least_period = max(sampler->least_period, 2 * sampler->pace.period);
	sampler->narrow_ns = now + MP_NARROW_NS;
	sampler->until_adapt = 0;
}

static __always_inline bool mp_sampler_may_drop(const struct mp_sampler *sampler)
{
	return sampler->mode == MP_SAMPLER_TIME ||
	       sampler->recorder->sampling.flags & MINIPMU_SAMPLING_DROP_KERNEL;
}

/*
 * Whether a sample fell on something that is not to be counted. To give it to
 * the next thing that is would make that look as costly as all that it follows.
 */
static noinline bool mp_sampler_drops(struct mp_sampler *sampler, const struct mp_wake *wake,
				      u16 flags, u64 span)
{
	bool in_kernel = wake->handler || flags & MINIPMU_SAMPLE_IRQS_OFF || !wake->regs ||
			 !user_mode(wake->regs);

	if (sampler->mode == MP_SAMPLER_TIME) {
		if (sampler->counter->wanted &
		    (in_kernel ? MP_TYPE_SKIP_KERNEL : MP_TYPE_SKIP_USER)) {
			sampler->history.filtered_ns += span;
			return true;
		}
		if (is_idle_task(current) && !wake->handler && !in_serving_softirq()) {
			sampler->history.idle_ns += span;
			return true;
		}
	}
	return in_kernel && sampler->recorder->sampling.flags & MINIPMU_SAMPLING_DROP_KERNEL;
}

/*
 * Account for @samples that were not taken. If a frequency chose too short a period,
 * there may be more of those than the frequency called for; the excess is ignored.
 */
static noinline void mp_sampler_forgo(struct mp_sampler *sampler, u64 *account, u64 samples)
{
	if (sampler->interval_ns)
		samples = clamp_t(s64, mp_sampler_debt(sampler), 0, samples);
	*account += samples;
}

/* The periods, as they were asked for, that one widened so many times has swallowed. */
static u64 mp_sampler_swallowed(u32 widening)
{
	return BIT_ULL(widening) - 1;
}

/* One sample stands for all that are due, and weighs their periods. */
static __always_inline void mp_sampler_take(struct mp_core *core, struct mp_sampler *sampler,
					    const struct mp_wake *wake)
{
	u16 flags = mp_sampler_judge(core, sampler, wake);
	struct mp_pace *pace = &sampler->pace;
	u32 widening = sampler->widening, cost_ns = sampler->cost_ns;
	u64 span = pace->period, merged = 0;
	bool adapting, dropped;

	if (unlikely(sampler->gave_way))
		flags = sampler->gave_way_flags;
	/* Samples that are a whole period late may be coming back to back, whatever they cost. */
	if (unlikely(pace->at - pace->next >= span))
		cost_ns = max(cost_ns, MP_BURST_NS / 4);
	mp_sampler_charge(core, sampler, wake->now, cost_ns);
	adapting = !sampler->until_adapt--;
	if (unlikely(adapting))
		mp_sampler_adapt(core, sampler, wake->now);
	mp_pace_draw(pace, sampler->next_period);
	sampler->widening = sampler->next_widening;
	if (unlikely(mp_pace_reached(pace))) {
		merged = mp_pace_catch_up(pace);
		span += merged * pace->period;
	}
	if (unlikely(widening))
		flags |= MINIPMU_SAMPLE_THROTTLED;

	dropped = mp_sampler_may_drop(sampler) && mp_sampler_drops(sampler, wake, flags, span);
	if (dropped) {
		sampler->dropped++;
		sampler->dropped_weight += mp_sampler_weigh(sampler, span);
	} else {
		mp_sampler_deliver(sampler, &(const struct mp_record_context){
			.time_ns = wake->now,
			.weight = mp_sampler_weigh(sampler, span),
			.regs = wake->regs,
			.handler = sampler->gave_way ? sampler->gave_way_in : wake->handler,
			.vetting = sampler->vetting,
			.type = MINIPMU_RECORD_SAMPLE,
			.flags = flags,
		});
	}

	if (unlikely(merged || widening)) {
		mp_sampler_forgo(sampler, dropped ? &sampler->dropped : &sampler->accounts.late,
				 merged);
		mp_sampler_forgo(sampler, &sampler->accounts.throttled,
				 mp_sampler_swallowed(widening) +
				 merged * mp_sampler_swallowed(sampler->widening));
	}
	if (unlikely(adapting))
		mp_sampler_measure_cost(core, sampler, wake->now);
}

/* For mp_sampler_repeat(), which is the quicker for having no structure on its stack. */
void mp_sampler_deliver_punctual(struct mp_sampler *sampler, struct pt_regs *regs, u64 now,
				 u64 weight, u16 flags)
{
	mp_sampler_deliver(sampler, &(const struct mp_record_context){
		.time_ns = now,
		.weight = weight,
		.regs = regs,
		.vetting = sampler->vetting,
		.type = MINIPMU_RECORD_SAMPLE,
		.flags = flags,
	});
}

/* Decide what is to wake the driver next, and when. */
static noinline void mp_sampler_plan(struct mp_core *core, struct mp_sampler *sampler,
				     const struct mp_wake *wake)
{
	enum mp_sampler_mode was = sampler->mode;

	mp_sampler_choose_mode(core, sampler, wake->now);
	if (wake->cause == MP_WAKE_TIMER && unlikely(sampler->run.ns >= sampler->review_ns))
		mp_sampler_review(core, sampler, wake->now);
	mp_sampler_ask_timer(core, sampler, wake->now);

	/* Aiming leaves the overflow flag: an interrupt that is on its way wants it. */
	if (unlikely(sampler->mode != was))
		mp_sampler_arm(core, sampler);
	else if (was == MP_SAMPLER_OVERFLOW)
		mp_core_aim(core, sampler->counter, mp_pace_distance(&sampler->pace));
}

/*
 * For &mp_sampler.step_ns, or 0 if the timer must think again after each sample. Only
 * unfiltered cycles keep their rate, and only one that has held for a while is trusted.
 */
static u32 mp_sampler_step_ns(struct mp_sampler *sampler)
{
	u64 period_ns;

	if (sampler->counter->wanted & MP_TYPE_SKIP_USER)
		return 0;
	if (sampler->mode == MP_SAMPLER_TIME)
		return MP_RATE_1GHZ;
	if (!mp_sampler_counts_cycles(sampler) || sampler->counter->wanted & MP_TYPE_SKIP_KERNEL)
		return 0;

	period_ns = mp_rate_time_for(&sampler->recent, &sampler->run, sampler->next_period, false);
	if (period_ns > min_t(u64, sampler->run.ns / 8, MP_CHASE_NS))
		return 0;
	return min_t(u64, U32_MAX, mp_rate_scale(mp_sampler_a_little_late(period_ns), MP_RATE_1GHZ,
						 sampler->next_period));
}

/* How late the next samples may be for mp_sampler_repeat(), which works in 32 bits; or 0. */
static u32 mp_sampler_punctual(const struct mp_core *core, struct mp_sampler *sampler)
{
	u64 slack;

	if (sampler->widening || sampler->next_widening || sampler->gave_way ||
	    (sampler->pace.period | sampler->next_period) >= MP_CORE_MAX_DISTANCE / 4)
		return 0;
	if (sampler->mode == MP_SAMPLER_OVERFLOW) {
		if (sampler->irq_trust != MP_TRUST_MAX ||
		    sampler->recorder->sampling.flags & MINIPMU_SAMPLING_DROP_KERNEL)
			return 0;
		slack = mp_sampler_overflow_slack(sampler);
	} else {
		sampler->step_ns = mp_sampler_step_ns(sampler);
		if (sampler->next_period * sampler->step_ns >> MP_RATE_SHIFT < 2 * sampler->cost_ns)
			return 0;
		slack = mp_sampler_timer_slack(core, sampler);
	}
	return min(slack, sampler->next_period / 2);
}

/*
 * To copy a stack keeps interrupts off for long, so one interrupt copies one. A second
 * sample keeps what is known of it now, and waits for the next. That must come only
 * after this one has ended, for it would go before all others that are pending.
 */
static bool mp_sampler_give_way(struct mp_core *core, struct mp_sampler *sampler,
				const struct mp_wake *wake)
{
	bool armed = sampler->mode == MP_SAMPLER_OVERFLOW;

	/* Whether a sample is dropped depends on where it falls, so that must not move. */
	if (likely(!wake->copied) || !sampler->recorder->sampling.stack_bytes ||
	    mp_sampler_may_drop(sampler) || sampler->gave_way == MP_MOST_GIVING_WAY)
		return false;
	/* A timer that waits for the tick has no floor, and would find the other due again. */
	if (!armed && !mp_rate_floor_is_known(&core->timer_delay))
		return false;
	if (!sampler->gave_way++) {
		sampler->gave_way_in = wake->handler;
		sampler->gave_way_flags = mp_sampler_judge_slowly(core, sampler, wake);
	}
	sampler->punctual = 0;
	/* The backstop may be many periods off. To move it takes long, so that comes first. */
	if (armed && sampler->irq_trust >= 0)
		mp_core_ask_timer(core, wake->now + MP_MOST_GIVING_WAY * sampler->cost_ns);
	else
		mp_core_ask_timer(core, mp_core_now() + sampler->cost_ns / 2);
	if (armed)
		mp_core_aim(core, sampler->counter,
			    (u64)MP_ENTRIES_PER_IRQ * sampler->skid.value + 1);
	return true;
}

/* The counter has just been updated. */
void mp_sampler_service(struct mp_core *core, struct mp_sampler *sampler, struct mp_wake *wake)
{
	bool armed = sampler->mode == MP_SAMPLER_OVERFLOW;
	bool by_timer = wake->cause == MP_WAKE_TIMER;
	bool woken = armed ? mp_core_has_overflowed(sampler->counter->last) : by_timer;

	if (wake->cause == MP_WAKE_OVERFLOW)
		sampler->irq_awaited_ns = 0;
	if (likely(woken && mp_pace_reached(&sampler->pace))) {
		if (mp_sampler_give_way(core, sampler, wake))
			return;
		mp_sampler_take(core, sampler, wake);
		wake->copied |= !!sampler->recorder->sampling.stack_bytes;
		sampler->gave_way = 0;
		sampler->pause_ns = 0;
	} else if (by_timer) {
		/* The workload must get its turn, if the events are to come. */
		sampler->pause_ns = clamp(4 * sampler->pause_ns, MP_FIRST_PAUSE_NS,
					  sampler->cost_ns);
	} else if (!woken) {
		return;
	}

	if (likely(!by_timer && sampler->irq_trust > 0))
		mp_core_aim(core, sampler->counter, mp_pace_distance(&sampler->pace));
	else
		mp_sampler_plan(core, sampler, wake);
	sampler->punctual = mp_sampler_punctual(core, sampler);
}

/* A thread has gone, and the samples that its grid still owes can no longer be taken. */
void mp_sampler_retire(struct mp_sampler *sampler, const struct mp_stride *stride)
{
	u64 period = sampler->recorder->sampling.period << stride->widening;
	u64 owed = stride->at ? div64_u64(stride->at, period) : 0;

	sampler->accounts.late += owed;
	sampler->accounts.throttled += owed * mp_sampler_swallowed(stride->widening);
	sampler->accounts.unsampled_weight += owed * period;
	sampler->parked -= owed * period;
}

/* Samples that were asked for. This must not lean on what became of them. */
static u64 mp_sampler_expected(const struct mp_sampler *sampler, u64 left_over)
{
	u64 count = sampler->counter->total;

	if (sampler->interval_ns)
		return div_u64(sampler->run.ns, sampler->interval_ns);
	return div64_u64(count - (sampler->pace.random ? 0 : left_over),
			 sampler->recorder->sampling.period);
}

/* On its CPU, or from any while it stands still. */
void mp_sampler_add_to(const struct mp_sampler *sampler, struct minipmu_result *result)
{
	u64 left_over = sampler->parked +
			mp_sampler_weigh(sampler, mp_pace_unsampled(&sampler->pace));
	const struct minipmu_accounts *from = &sampler->accounts;
	struct minipmu_accounts *to = &result->accounts;

	to->expected += mp_sampler_expected(sampler, left_over);
	to->delivered += from->delivered + from->by_timer;
	to->lost += from->lost;
	to->throttled += from->throttled;
	to->late += from->late;
	to->by_timer += from->by_timer;
	to->missed_irqs += from->missed_irqs;
	to->delivered_weight += from->delivered_weight;
	to->lost_weight += from->lost_weight;
	to->unsampled_weight += from->unsampled_weight + left_over;
	result->dropped += sampler->dropped;
	result->dropped_weight += sampler->dropped_weight;
}
