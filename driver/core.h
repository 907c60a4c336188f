/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One core's PMU: its registers and its timer. A core is touched only
 * by itself, with interrupts off, so it needs no lock: other CPUs call there.
 */
#ifndef MP_CORE_H
#define MP_CORE_H

#include <linux/hrtimer.h>
#include <linux/minipmu.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>

#include "fault.h"
#include "guard.h"
#include "rate.h"
#include "regs.h"

#define MP_CORE_HAS_EVENTS	(MINIPMU_CORE_EVENTS_COUNT | MINIPMU_CORE_USER_EVENTS_ONLY)
/* An overflow is bit 31 falling, so a counter is aimed no further off than this. */
#define MP_CORE_MAX_DISTANCE	BIT(31)
/* Handlers nest: an hrtimer's in an interrupt's, and an interrupt's in a demultiplexer's. */
#define MP_CORE_MAX_DEPTH	8

struct mp_handler {
	unsigned long function;
	int irq;		/* 0 for an hrtimer */
	bool foreign;		/* it does not run for our sake */
};

/* A thread that has just the meters that are seated, for as long as *@changes is @seen. */
struct mp_regular {
	const struct task_struct *task;
	const u32 *changes;
	u32 seen;
};

/**
 * struct mp_core - one core's PMU
 * @seats: those that are taken, in the order of first fit
 * @thread_seats: the link in that list at which the running thread's begin
 * @followed: the running thread, if a meter may follow it; other CPUs use it as a key
 * @running: the same, if the seats were handed over to it
 * @resting: and the one before
 * @claimed: it has a PMU, and a meter is open
 * @online: and if so, the PMU has been tested; CPU meters may take seats
 * @usable: counters that seats may have; none unless the PMU is ours to touch
 * @reserved: the guard's counter
 * @enabled: what PMCNTENSET should hold
 * @sampled: counters that a sampler watches
 * @armed: those of them whose overflow interrupts; the timer paces the rest
 * @pmcr: what PMCR should hold
 * @userenr: what PMUSERENR should hold
 * @userenr_on: and what it takes to allow direct reads; 0 if they cannot be
 * @kvm_has_grant: KVM will put back a value of that which has been revoked
 * @guard: the perf event that keeps perf off a borrowed PMU
 * @timer_ns: when @timer is wanted; U64_MAX if it is not
 * @update_ns: and when the totals want it, which is no sooner
 * @paid_until_ns: how far samples have used up the rate limit
 * @handlers: those that are running, from [1] on, as far as entered while sampling
 * @innermost: the last of them; or [0], which is never foreign
 * @timer_irq: the interrupt that last ran @timer
 * @timer_delay: from the timer's expiry to our running, in nanoseconds
 * @timer_grain_ns: how much of that a coarse clock may cause
 * @clock: the highest rate of cycles that has been measured, see MP_RATE_SHIFT
 * @timer: guarantees an update of the totals, and paces samples if need be
 * @timer_expired: its callback is on its way or running, and will restart it
 * @found_pmcr: PMCR as it was before we came
 * @found_userenr: and PMUSERENR
 * @irq: the overflow interrupt, or 0
 * @irq_is_ours: it was requested here, not by the kernel's driver
 * @irq_enabled: and is enabled
 * @barren_irqs: recent interrupts with no overflow behind them
 * @barren_ns: when the last of those came
 * @info: what user space is told
 */
struct mp_core {
	struct mp_seat *seats;
	struct mp_seat **thread_seats;
	struct task_struct *followed;
	struct mp_regular running, resting;
	bool claimed;
	bool online;
	u32 usable;
	u32 reserved;
	u32 enabled;
	u32 sampled;
	u32 armed;
	u32 pmcr;
	u32 userenr;
	u32 userenr_on;
	bool kvm_has_grant;
	struct perf_event *guard;
	u64 timer_ns;
	u64 update_ns;
	u64 paid_until_ns;
	struct mp_handler handlers[MP_CORE_MAX_DEPTH + 1];
	struct mp_handler *innermost;
	int timer_irq;
	struct mp_floor timer_delay;
	u32 timer_grain_ns;
	u32 clock;
	struct hrtimer timer;
	bool timer_expired;
	u32 found_pmcr;
	u32 found_userenr;
	int irq;
	bool irq_is_ours;
	atomic_t irq_enabled;
	unsigned int barren_irqs;
	u64 barren_ns;
	struct minipmu_core info;
};

/* One event on one core. Totals grow by differences, never by overflow flags. */
struct mp_counter {
	u64 total;
	u64 elsewhere;	/* the other CPUs' totals, if the meter has a page */
	u32 last;	/* the hardware's value when it was last added to the total */
	u32 index;	/* which of the hardware's counters */
	u32 type;	/* its type register, as read back */
	u32 wanted;	/* and as written */
};

DECLARE_PER_CPU(struct mp_core, mp_cores);
/* The counters that every core seen so far has. */
extern u32 mp_core_common_counters;

void mp_core_init(unsigned int cpu, enum hrtimer_restart (*on_timer)(struct hrtimer *));
bool mp_core_is_ours(const struct mp_core *core);
void mp_core_claim(struct mp_core *core, struct perf_event *guard);
void mp_core_give_back(struct mp_core *core);
void mp_core_clear(struct mp_core *core);
void mp_core_program(struct mp_core *core);
void mp_core_zero_counters(const struct mp_core *core);
void mp_core_restore_access(struct mp_core *core);
bool mp_core_excuse_access(struct mp_core *core);
void mp_core_start_timer(struct mp_core *core, u64 when_ns);

/* CLOCK_MONOTONIC, by the accessor that is also legal during suspend. */
static inline u64 mp_core_now(void)
{
	return mp_fault_clock(ktime_get_mono_fast_ns());
}

/* Have the timer fire by then. An earlier request stands. It lapses if nobody asks again. */
static inline void mp_core_ask_timer(struct mp_core *core, u64 when_ns)
{
	if (when_ns < core->timer_ns)
		mp_core_start_timer(core, when_ns);
}

static inline void mp_core_ask_update(struct mp_core *core, u64 when_ns)
{
	if (when_ns >= core->update_ns)
		return;
	core->update_ns = when_ns;
	mp_core_ask_timer(core, when_ns);
}

static inline bool mp_core_update_is_asked(const struct mp_core *core)
{
	return (s64)core->update_ns >= 0;
}

static inline void mp_core_forget_timer(struct mp_core *core)
{
	core->timer_ns = U64_MAX;
	core->update_ns = U64_MAX;
}

/* Forget what was asked, for it has come. Requests now wait for mp_core_restart_timer(). */
static inline void mp_core_expire_timer(struct mp_core *core)
{
	mp_core_forget_timer(core);
	core->timer_expired = true;
}

/* The same, if it came only for a sample, and the next is due at @when_ns. */
static inline void mp_core_postpone_timer(struct mp_core *core, u64 when_ns)
{
	core->timer_ns = min(when_ns, core->update_ns);
	core->timer_expired = true;
}

/* The last step of the timer's callback. */
static inline enum hrtimer_restart mp_core_restart_timer(struct mp_core *core)
{
	core->timer_expired = false;
	if (core->timer_ns == U64_MAX)
		return HRTIMER_NORESTART;
	hrtimer_set_expires(&core->timer, ns_to_ktime(core->timer_ns));
	return HRTIMER_RESTART;
}

/* Only KVM uses preempt notifiers, and has one on a thread for as long as its guest is loaded. */
static inline bool mp_core_has_guest(void)
{
#ifdef CONFIG_KVM
	return !hlist_empty(&current->preempt_notifiers);
#else
	return false;
#endif
}

/* Whether the controls are as we left them, PMUSERENR being @userenr. */
static __always_inline bool mp_core_intact(const struct mp_core *core, u32 userenr)
{
	return mp_read(pmcr) == core->pmcr && mp_read(pmcntenset) == core->enabled &&
	       mp_read(pmuserenr) == userenr;
}

/* Set the type, and count on from whatever the counter happens to hold. */
static __always_inline void mp_core_program_counter(const struct mp_core *core,
						    struct mp_counter *counter)
{
	if (counter->index != MINIPMU_INDEX_CYCLES) {
		mp_regs_select(counter->index);
		mp_write(pmxevtyper, counter->wanted);
		counter->type = mp_read(pmxevtyper);
		counter->last = mp_read(pmxevcntr);
		return;
	}
	if (core->info.flags & MINIPMU_CORE_FILTER)
		counter->type = mp_regs_set_cycle_filter(counter->wanted & ~MP_TYPE_CODE);
	counter->last = mp_read(pmccntr);
}

/* Fails if someone has set the counter to count something else. */
static __always_inline bool mp_core_read_counter(const struct mp_core *core,
						 const struct mp_counter *counter, u32 *value)
{
	if (counter->index == MINIPMU_INDEX_CYCLES) {
		*value = mp_read(pmccntr);
		return !(core->info.flags & MINIPMU_CORE_FILTER) ||
		       mp_regs_get_cycle_filter() == counter->type;
	}
	mp_regs_select(counter->index);
	*value = mp_read(pmxevcntr);
	return mp_read(pmxevtyper) == counter->type;
}

/* The same with no verifying before. The rest of what can go wrong, the next update finds. */
static __always_inline bool mp_core_read_running(const struct mp_core *core,
						 const struct mp_counter *counter, u32 *value)
{
	if (counter->index != MINIPMU_INDEX_CYCLES)
		return mp_core_intact(core, core->userenr) &&
		       mp_core_read_counter(core, counter, value);
	*value = mp_read(pmccntr);
	return mp_read(pmcr) == core->pmcr && mp_read(pmcntenset) == core->enabled;
}

static __always_inline u32 mp_core_counter_value(const struct mp_counter *counter)
{
	return mp_regs_read_counter(counter->index);
}

/* Once the code before has finished. Selecting an event counter waits for that too. */
static __always_inline u32 mp_core_read_after(u32 index)
{
	if (index == MINIPMU_INDEX_CYCLES)
		isb();
	return mp_regs_read_counter(index);
}

static __always_inline void mp_core_enable(struct mp_core *core, u32 counters)
{
	/* The types must have taken effect before anything is counted. */
	isb();
	core->enabled |= counters;
	mp_write(pmcntenset, counters);
}

static __always_inline void mp_core_disable(struct mp_core *core, u32 counters)
{
	mp_write(pmcntenclr, counters);
	/* mp_core_intact() may read this back through PMCNTENSET. */
	isb();
	core->enabled &= ~counters;
	if (core->sampled & counters) {
		/*
		 * A pace along running time stands still from here, so the timer would come
		 * early. Even an empty interrupt delays the code that the sample is aimed at.
		 */
		if (!(core->armed & counters) && !(core->sampled & ~counters))
			mp_core_start_timer(core, core->update_ns);
		mp_regs_mask_overflows(counters);
		core->sampled &= ~counters;
		core->armed &= ~counters;
	}
}

/* Make the counter overflow after @distance more events, at least one. */
static __always_inline void mp_core_aim(const struct mp_core *core, struct mp_counter *counter,
					u64 distance)
{
	u32 start = -min_t(u64, distance, MP_CORE_MAX_DISTANCE);
	u32 old;

	if (unlikely(IS_ENABLED(CONFIG_ARM) && core->info.pmu_version == MP_PMU_V1) &&
	    core->enabled & MP_CYCLES & BIT(counter->index))
		old = mp_regs_swap_stopped_cycles(start);
	else
		old = mp_regs_swap_counter(counter->index, start);
	/* What was counted since the last update is still to be added. */
	counter->last += start - old;
}

/* The brackets may have been off, so what they last saw is forgotten. */
static __always_inline void mp_core_watch(struct mp_core *core, const struct mp_counter *counter)
{
	if (!core->sampled)
		core->innermost = core->handlers;
	core->sampled |= BIT(counter->index);
}

/* Aim it, forgetting any earlier overflow, and have this one interrupt. */
static __always_inline void mp_core_arm(struct mp_core *core, struct mp_counter *counter,
					u64 distance)
{
	mp_write(pmovsclr, BIT(counter->index));
	mp_core_aim(core, counter, distance);
	mp_core_watch(core, counter);
	core->armed |= BIT(counter->index);
	mp_write(pmintenset, BIT(counter->index));
}

static inline void mp_core_disarm(struct mp_core *core, u32 counters)
{
	core->armed &= ~counters;
	mp_write(pmintenclr, counters);
	isb();
}

static inline void mp_core_leave_to_timer(struct mp_core *core, const struct mp_counter *counter)
{
	mp_core_watch(core, counter);
	if (core->armed & BIT(counter->index))
		mp_core_disarm(core, BIT(counter->index));
}

/* Of an armed counter's value. Unlike the flag, this cannot be lost. */
static inline bool mp_core_has_overflowed(u32 value)
{
	return value < MP_CORE_MAX_DISTANCE;
}

static __always_inline bool mp_core_any_overflowed(const struct mp_core *core)
{
	u32 armed;

	if (core->armed & MP_CYCLES && mp_core_has_overflowed(mp_read(pmccntr)))
		return true;
	for (armed = core->armed & ~MP_CYCLES; armed; armed &= armed - 1)
		if (mp_core_has_overflowed(mp_regs_read_counter(__ffs(armed))))
			return true;
	return false;
}

static inline u32 mp_core_overflow_flags(void)
{
	return mp_read(pmovsclr);
}

static inline void mp_core_clear_overflow_flags(u32 flags)
{
	mp_write(pmovsclr, flags);
	/* The line must fall before the interrupt ends. */
	isb();
}

/*
 * Let the running thread read the counters. This holds even on a core that is
 * no longer ours, for the thread may be in the middle of a read.
 */
static inline void mp_core_grant_access(struct mp_core *core)
{
	core->userenr = core->userenr_on;
	if (!core->userenr)
		return;
	mp_write(pmselr, 0);
	mp_write(pmuserenr, core->userenr);
}

static inline void mp_core_revoke_access(struct mp_core *core)
{
	if (!core->userenr)
		return;
	core->userenr = 0;
	if (unlikely(mp_core_has_guest()))
		core->kvm_has_grant = true;
	mp_write(pmuserenr, 0);
}

#endif
