// SPDX-License-Identifier: GPL-2.0
/* One core's PMU and the seats on it. All on that core, with interrupts off. */
#include <linux/perf_event.h>
#include <linux/uaccess.h>

#include "seat.h"

DEFINE_PER_CPU(struct mp_cpu, mp_cpus);

static __always_inline bool mp_guard_holds(const struct mp_cpu *cpu)
{
#ifdef CONFIG_PERF_EVENTS
	return !cpu->guard || cpu->guard->state == PERF_EVENT_STATE_ACTIVE;
#else
	return true;
#endif
}

/* An older pinned perf event can evict the guard, and the counters are perf's then. */
bool mp_cpu_is_ours(const struct mp_cpu *cpu)
{
	return cpu->info.flags & MINIPMU_CORE_BORROWED ? cpu->guard && mp_guard_holds(cpu) :
							 cpu->info.pmu_version;
}

static __always_inline bool mp_cpu_intact(const struct mp_cpu *cpu, u32 userenr)
{
	return mp_guard_holds(cpu) &&
	       !((mp_read(pmcr) ^ cpu->pmcr) |
		 (mp_read(pmcntenset) ^ cpu->enabled) |
		 (mp_read(pmuserenr) ^ userenr));
}

/* Turn off every counter but the guard's. */
void mp_cpu_clear(struct mp_cpu *cpu)
{
	mp_write(pmcntenclr, ~cpu->reserved);
	mp_mask_overflows(~cpu->reserved);
	mp_write(pmselr, 0);
	cpu->enabled = cpu->reserved;
	cpu->armed = 0;
}

/* Write every register, assuming nothing: at first use, power-up or a disturbance. */
void mp_cpu_program(struct mp_cpu *cpu)
{
	struct mp_seat *seat;

	mp_cpu_clear(cpu);
	if (cpu->info.flags & MINIPMU_CORE_SECURE_ACCESS)
		mp_allow_secure_counting();
	mp_write(pmuserenr, cpu->userenr);
	mp_write(pmcntenset, cpu->reserved);
	isb();
	mp_write(pmcr, cpu->pmcr);
	isb();

	list_for_each_entry(seat, &cpu->seats, node)
		if (seat->counters)
			mp_seat_program(cpu, seat);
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
static bool mp_cpu_excuse_kvm(const struct mp_cpu *cpu)
{
	u32 userenr = mp_read(pmuserenr);

	if (!mp_kernel_at_el2() || !mp_cpu_intact(cpu, userenr))
		return false;
	if (userenr & MP_USERENR_ALL)
		return mp_guest_loaded();
	if (cpu->guard || !MP_KVM_SWAPS_USERENR)
		return false;
	mp_write(pmuserenr, cpu->userenr);
	return true;
}

/* What the counters hold now is not ours, so it is dropped. */
static noinline void mp_cpu_recover(struct mp_cpu *cpu)
{
	bool ours = mp_cpu_is_ours(cpu);
	struct mp_seat *seat;

	if (mp_cpu_excuse_kvm(cpu))
		return;
	list_for_each_entry(seat, &cpu->seats, node) {
		if (seat->counters)
			mp_seat_mark(seat, MINIPMU_STATUS_DISTURBED);
		if (!ours)
			seat->counters = 0;
	}
	if (ours) {
		mp_cpu_program(cpu);
	} else {
		cpu->usable = 0;
		cpu->armed = 0;
	}
}

/* Comes before any other use of the registers. */
static __always_inline void mp_cpu_verify(struct mp_cpu *cpu)
{
	if (cpu->usable && unlikely(!mp_cpu_intact(cpu, cpu->userenr)))
		mp_cpu_recover(cpu);
}

/* KVM may just have unloaded a guest. Interrupts may be on. */
void mp_cpu_after_kvm(void)
{
	unsigned long flags;

	local_irq_save(flags);
	if (__this_cpu_read(mp_cpus.userenr_on))
		mp_cpu_verify(this_cpu_ptr(&mp_cpus));
	local_irq_restore(flags);
}

/* Bring every seat's totals up to date. */
void mp_cpu_look(struct mp_cpu *cpu)
{
	struct mp_seat *seat;
	u64 now = mp_now();

	mp_cpu_verify(cpu);
	list_for_each_entry(seat, &cpu->seats, node) {
		mp_seat_fold(cpu, seat, now);
		mp_seat_publish(seat);
	}
}

/*
 * A look from an interrupt, which can also take samples. Our own interrupt, the
 * borrowed one and the timer are only reminders to come here: the counters'
 * values say what is due. Returns whether an armed counter had overflowed.
 */
bool mp_cpu_service(struct mp_cpu *cpu, bool by_timer)
{
	bool overflowed = false;
	struct mp_seat *seat;
	u64 now = mp_now();

	mp_cpu_verify(cpu);
	list_for_each_entry(seat, &cpu->seats, node) {
		mp_seat_fold(cpu, seat, now);
		if (!seat->counters)
			continue;
		if (seat->meter->samples)
			overflowed |= mp_sample_serve(cpu, seat, by_timer);
		if (by_timer)
			mp_seat_ask_look(cpu, seat);
		mp_seat_publish(seat);
	}
	return overflowed;
}

/* Zero the counters, so that a thread which can read them all learns nothing of the past. */
void mp_cpu_wipe(struct mp_cpu *cpu)
{
	struct mp_seat *seat;

	mp_cpu_verify(cpu);
	if (!cpu->usable)
		return;
	list_for_each_entry(seat, &cpu->seats, node)
		if (seat->counters)
			mp_seat_fold(cpu, seat, mp_now());
	mp_write(pmcr, cpu->pmcr | MP_PMCR_ZERO_ALL);
	isb();
	list_for_each_entry(seat, &cpu->seats, node)
		if (seat->counters)
			mp_seat_program(cpu, seat);
}

/* Give counters, by first fit, to the seats that were just listed after @after. */
void mp_cpu_fill(struct mp_cpu *cpu, struct list_head *after)
{
	struct mp_seat *seat = list_entry(after, struct mp_seat, node);
	u64 now = mp_now();

	mp_cpu_verify(cpu);
	list_for_each_entry_continue(seat, &cpu->seats, node) {
		struct mp_thread *thread = seat->thread;

		if (thread && seat->meter->samples) {
			seat->weight = thread->weight;
			if (seat->meter->spacing.events)
				seat->pace = *thread->pace;
		}
		mp_seat_load(cpu, seat, now);
	}
}

/* Empty the running thread's seats, which are the last in the list. */
void mp_cpu_vacate(struct mp_cpu *cpu, bool cpu_meters_too)
{
	struct mp_seat *seat, *earlier;
	u64 now = mp_now();

	mp_cpu_verify(cpu);
	list_for_each_entry_safe_reverse(seat, earlier, &cpu->seats, node) {
		struct mp_thread *thread = seat->thread;

		if (!thread && !cpu_meters_too)
			break;
		mp_seat_fold(cpu, seat, now);
		mp_seat_release(cpu, seat);
		__list_del_entry(&seat->node);

		if (thread && seat->meter->samples) {
			thread->weight = seat->weight;
			if (seat->meter->spacing.events)
				*thread->pace = seat->pace;
		}
	}
	if (cpu->userenr) {
		cpu->userenr = 0;
		mp_write(pmuserenr, 0);
	}
	cpu->follows = false;
}

/*
 * The calling thread's own counts, by the rule of a direct read. It changes
 * nothing, and fails unless all is in order; the full read then says why.
 * Called with interrupts on, as the store may fault.
 */
bool mp_cpu_peek(struct mp_meter *meter, u64 __user *counts, unsigned int nr)
{
	unsigned int i;

	if (!meter->page || !access_ok(counts, nr * sizeof(*counts)))
		return false;

	for (i = 0; i < nr; i++) {
		const struct mp_seat *seat;
		const struct mp_slot *slot;
		const struct mp_cpu *cpu;
		bool exact;
		u64 count;
		u32 value;

		local_irq_disable();
		cpu = this_cpu_ptr(&mp_cpus);
		seat = this_cpu_ptr(meter->seats);
		slot = &seat->slots[i];
		exact = seat->counters && !atomic_read(&meter->status) &&
			mp_cpu_intact(cpu, cpu->userenr) && mp_slot_read(cpu, slot, &value);
		count = exact ? slot->elsewhere + slot->total + (value - slot->last) : 0;
		local_irq_enable();
		if (!exact || __put_user(count, counts + i))
			return false;
	}
	return true;
}
