// SPDX-License-Identifier: GPL-2.0
/* One core's PMU and the seats on it. All on that core, with interrupts off. */
#include <linux/perf_event.h>
#include <linux/uaccess.h>

#include "seat.h"

DEFINE_PER_CPU(struct mp_core, mp_cores);

static __always_inline bool mp_guard_holds(const struct mp_core *core)
{
#ifdef CONFIG_PERF_EVENTS
	return !core->guard || core->guard->state == PERF_EVENT_STATE_ACTIVE;
#else
	return true;
#endif
}

/* An older pinned perf event can evict the guard, and the counters are perf's then. */
bool mp_core_is_ours(const struct mp_core *core)
{
	return core->info.flags & MINIPMU_CORE_BORROWED ? core->guard && mp_guard_holds(core) :
							 core->info.pmu_version;
}

static __always_inline bool mp_core_intact(const struct mp_core *core, u32 userenr)
{
	return mp_guard_holds(core) &&
	       !((mp_read(pmcr) ^ core->pmcr) |
		 (mp_read(pmcntenset) ^ core->enabled) |
		 (mp_read(pmuserenr) ^ userenr));
}

/* Turn off every counter but the guard's. */
void mp_core_clear(struct mp_core *core)
{
	mp_write(pmcntenclr, ~core->reserved);
	mp_mask_overflows(~core->reserved);
	mp_write(pmselr, 0);
	core->enabled = core->reserved;
	core->armed = 0;
}

/* Write every register, assuming nothing: at first use, power-up or a disturbance. */
void mp_sched_program(struct mp_core *core)
{
	struct mp_seat *seat;

	mp_core_clear(core);
	if (core->info.flags & MINIPMU_CORE_SECURE_ACCESS)
		mp_allow_secure_counting();
	mp_write(pmuserenr, core->userenr);
	mp_write(pmcntenset, core->reserved);
	isb();
	mp_write(pmcr, core->pmcr);
	isb();

	list_for_each_entry(seat, &core->seats, node)
		if (seat->held)
			mp_seat_program(core, seat);
}

/* Only KVM uses preempt notifiers, and has one on a thread for as long as its guest is loaded. */
static bool mp_guest_loaded(void)
{
#ifdef CONFIG_PREEMPT_NOTIFIERS
	return !hlist_empty(&current->preempt_notifiers);
#else
	return false;
#endif
}

/*
 * KVM at EL2 opens PMUSERENR wide while a guest is loaded. Then it puts back what it
 * had found, after our switch hook has written the next thread's value; undo that.
 * On a borrowed PMU the second cannot be told from perf's doing.
 */
static bool mp_core_excuse_kvm(const struct mp_core *core)
{
	u32 userenr = mp_read(pmuserenr);

	if (!mp_kernel_at_el2() || !mp_core_intact(core, userenr))
		return false;
	if (userenr & MP_USERENR_ALL)
		return mp_guest_loaded();
	if (core->guard || !MP_KVM_SWAPS_USERENR)
		return false;
	mp_write(pmuserenr, core->userenr);
	return true;
}

/* What the counters hold now is not ours, so it is dropped. */
static noinline void mp_sched_recover(struct mp_core *core)
{
	bool ours = mp_core_is_ours(core);
	struct mp_seat *seat;

	if (mp_core_excuse_kvm(core))
		return;
	list_for_each_entry(seat, &core->seats, node) {
		if (seat->held)
			mp_seat_mark(seat, MINIPMU_STATUS_DISTURBED);
		if (!ours)
			seat->held = 0;
	}
	if (ours) {
		mp_sched_program(core);
	} else {
		core->usable = 0;
		core->armed = 0;
	}
}

/* Comes before any other use of the registers. */
static __always_inline void mp_sched_verify(struct mp_core *core)
{
	if (core->usable && unlikely(!mp_core_intact(core, core->userenr)))
		mp_sched_recover(core);
}

/* KVM may just have unloaded a guest. Interrupts may be on. */
void mp_sched_after_kvm(void)
{
	unsigned long flags;

	local_irq_save(flags);
	if (__this_cpu_read(mp_cores.userenr_on))
		mp_sched_verify(this_cpu_ptr(&mp_cores));
	local_irq_restore(flags);
}

/* Bring every seat's totals up to date. */
void mp_sched_update(struct mp_core *core)
{
	struct mp_seat *seat;
	u64 now = mp_now();

	mp_sched_verify(core);
	list_for_each_entry(seat, &core->seats, node) {
		mp_seat_update(core, seat, now);
		mp_seat_publish(seat);
	}
}

/*
 * A look from an interrupt, which can also take samples. Our own interrupt, the
 * borrowed one and the timer are only reminders to come here: the counters'
 * values say what is due. Returns whether an armed counter had overflowed.
 */
bool mp_sched_service(struct mp_core *core, bool by_timer)
{
	bool overflowed = false;
	struct mp_seat *seat;
	u64 now = mp_now();

	mp_sched_verify(core);
	list_for_each_entry(seat, &core->seats, node) {
		mp_seat_update(core, seat, now);
		if (!seat->held)
			continue;
		if (seat->meter->samples)
			overflowed |= mp_sampler_service(core, seat, by_timer);
		if (by_timer)
			mp_seat_ask_update(core, seat);
		mp_seat_publish(seat);
	}
	return overflowed;
}

/* Zero the counters, so that a thread which can read them all learns nothing of the past. */
void mp_sched_wipe(struct mp_core *core)
{
	struct mp_seat *seat;

	mp_sched_verify(core);
	if (!core->usable)
		return;
	list_for_each_entry(seat, &core->seats, node)
		if (seat->held)
			mp_seat_update(core, seat, mp_now());
	mp_write(pmcr, core->pmcr | MP_PMCR_ZERO_ALL);
	isb();
	list_for_each_entry(seat, &core->seats, node)
		if (seat->held)
			mp_seat_program(core, seat);
}

/* Give counters, by first fit, to the seats that were just listed after @after. */
void mp_sched_in(struct mp_core *core, struct list_head *after)
{
	struct mp_seat *seat = list_entry(after, struct mp_seat, node);
	u64 now = mp_now();

	mp_sched_verify(core);
	list_for_each_entry_continue(seat, &core->seats, node) {
		struct mp_thread *thread = seat->thread;

		if (thread && seat->meter->samples) {
			seat->weight = thread->weight;
			if (seat->meter->spacing.events)
				seat->pace = *thread->pace;
		}
		mp_seat_sched_in(core, seat, now);
	}
}

/* Empty the running thread's seats, which are the last in the list. */
void mp_sched_out(struct mp_core *core, bool cpu_meters_too)
{
	struct mp_seat *seat, *earlier;
	u64 now = mp_now();

	mp_sched_verify(core);
	list_for_each_entry_safe_reverse(seat, earlier, &core->seats, node) {
		struct mp_thread *thread = seat->thread;

		if (!thread && !cpu_meters_too)
			break;
		mp_seat_update(core, seat, now);
		mp_seat_release(core, seat);
		__list_del_entry(&seat->node);

		if (thread && seat->meter->samples) {
			thread->weight = seat->weight;
			if (seat->meter->spacing.events)
				*thread->pace = seat->pace;
		}
	}
	if (core->userenr) {
		core->userenr = 0;
		mp_write(pmuserenr, 0);
	}
	core->follows = false;
}

/*
 * The calling thread's own counts, by the rule of a direct read. It changes
 * nothing, and fails unless all is in order; the full read then says why.
 * Called with interrupts on, as the store may fault.
 */
bool mp_seat_read_own(struct mp_meter *meter, u64 __user *counts, unsigned int nr)
{
	unsigned int i;

	if (!meter->page || !access_ok(counts, nr * sizeof(*counts)))
		return false;

	for (i = 0; i < nr; i++) {
		const struct mp_seat *seat;
		const struct mp_counter *counter;
		const struct mp_core *core;
		bool exact;
		u64 count;
		u32 value;

		local_irq_disable();
		core = this_cpu_ptr(&mp_cores);
		seat = this_cpu_ptr(meter->seats);
		counter = &seat->counters[i];
		exact = seat->held && !atomic_read(&meter->status) &&
			mp_core_intact(core, core->userenr) && mp_core_read_counter(core, counter, &value);
		count = exact ? counter->elsewhere + counter->total + (value - counter->last) : 0;
		local_irq_enable();
		if (!exact || __put_user(count, counts + i))
			return false;
	}
	return true;
}
