// SPDX-License-Identifier: GPL-2.0
/* A meter's counters on one core. All on that core, with interrupts off. */
#include "seat.h"

#define mp_for_each_slot(slot, seat) \
	for (slot = (seat)->slots; slot != (seat)->slots_end; slot++)

void mp_seat_mark(struct mp_seat *seat, u32 status)
{
	struct mp_meter *meter = seat->meter;

	if (seat->status & status)
		return;
	seat->status |= status;
	atomic_or(status, &meter->status);
	if (meter->page)
		WRITE_ONCE(meter->page->seq, 0);
}

/* Done on first use, because a CPU's kind is not known until it is online. */
static noinline void mp_seat_set_types(struct mp_cpu *cpu, struct mp_seat *seat)
{
	const struct minipmu_event *event = seat->meter->config.events;
	struct mp_slot *slot;

	seat->possible = !seat->meter->direct ||
			 mp_probe_direct(&cpu->info) != MINIPMU_DIRECT_BORROWED;
	mp_for_each_slot(slot, seat)
		if (mp_event_type(event++, &cpu->info, &slot->wanted))
			seat->possible = false;
	seat->typed = true;
}

/* Choose a counter for every event from those @free. Returns them all, or none. */
static noinline u32 mp_seat_place(struct mp_cpu *cpu, struct mp_seat *seat, u32 free)
{
	struct mp_slot *slot;
	u32 taken = 0;

	if (!seat->typed)
		mp_seat_set_types(cpu, seat);
	if (!seat->possible)
		return 0;
	/* A direct read may migrate between choosing a counter and reading it. */
	if (seat->meter->direct)
		free &= READ_ONCE(mp_common_counters);

	mp_for_each_slot(slot, seat) {
		u32 choices = free & ~taken;

		if ((u16)slot->wanted != MINIPMU_CODE_CYCLES)
			choices &= ~MP_CYCLES;
		else if (choices & MP_CYCLES || !(cpu->info.flags & MINIPMU_CORE_SPARE_CYCLES))
			choices &= MP_CYCLES;
		if (!choices)
			return 0;
		slot->index = __ffs(choices);
		taken |= BIT(slot->index);
	}
	return taken;
}

/*
 * A meter with a page has one thread, which has just come from another CPU, so
 * that seat stands still. The scheduler has ordered its writes before this.
 */
static noinline void mp_seat_follow(struct mp_seat *seat)
{
	const struct mp_slot *from = seat->meter->last_seat->slots;
	struct mp_slot *slot;

	mp_for_each_slot(slot, seat) {
		slot->elsewhere = from->elsewhere + from->total - slot->total;
		from++;
	}
	seat->meter->last_seat = seat;
}

/* Set the types, and count on from whatever the counters happen to hold. */
void mp_seat_program(struct mp_cpu *cpu, struct mp_seat *seat)
{
	struct mp_slot *slot;

	mp_for_each_slot(slot, seat) {
		if (slot->index != MINIPMU_INDEX_CYCLES) {
			mp_select(slot->index);
			mp_write(pmxevtyper, slot->wanted);
			slot->type = mp_read(pmxevtyper);
			slot->last = mp_read(pmxevcntr);
			continue;
		}
		if (cpu->info.flags & MINIPMU_CORE_FILTER) {
			mp_write_cycle_filter(slot->wanted & ~0xffff);
			slot->type = mp_read_cycle_filter();
		}
		slot->last = mp_read(pmccntr);
	}
	if (seat->meter->samples)
		mp_sample_arm(cpu, seat);
	if (seat->meter->page)
		mp_seat_publish(seat);

	/* The types must have taken effect before anything is counted. */
	isb();
	cpu->enabled |= seat->counters;
	mp_write(pmcntenset, seat->counters);
}

void mp_seat_load(struct mp_cpu *cpu, struct mp_seat *seat, u64 now)
{
	u32 free = cpu->usable & ~cpu->enabled;

	/* A thread usually comes back to the same free counters. */
	if (unlikely(free != seat->placed_among)) {
		seat->placed = free ? mp_seat_place(cpu, seat, free) : 0;
		seat->placed_among = free;
	}
	seat->looked_ns = now;
	seat->counters = seat->placed;
	if (unlikely(!seat->counters)) {
		mp_seat_mark(seat, MINIPMU_STATUS_PARTIAL);
		return;
	}

	if (seat->meter->page && unlikely(seat->meter->last_seat != seat))
		mp_seat_follow(seat);
	mp_timer_request(cpu, now + MP_LOOK_NS);
	if (seat->meter->samples)
		mp_sample_set_timer(cpu, seat, now);
	mp_seat_program(cpu, seat);
}

/* Give the counters back, dropping whatever has not been folded. */
void mp_seat_release(struct mp_cpu *cpu, struct mp_seat *seat)
{
	u32 counters = seat->counters;

	if (counters) {
		mp_write(pmcntenclr, counters);
		if (cpu->armed & counters)
			mp_mask_overflows(counters);
		cpu->enabled &= ~counters;
		cpu->armed &= ~counters;
		seat->counters = 0;
	}
	if (seat->meter->page)
		WRITE_ONCE(seat->meter->page->seq, 0);
}

/* Whether a seat that is unusual in some way has anything to fold. */
static noinline bool mp_seat_check(struct mp_cpu *cpu, struct mp_seat *seat, u64 elapsed_ns)
{
	if (!seat->counters) {
		seat->waited_ns += elapsed_ns;
		return false;
	}
	if (seat->unvetted && !mp_thread_vet(seat->thread)) {
		mp_seat_release(cpu, seat);
		return false;
	}
	if (elapsed_ns > MP_OVERDUE_NS)
		mp_seat_mark(seat, MINIPMU_STATUS_OVERDUE);
	return true;
}

/* Add what has been counted since the last look. The caller has verified the core. */
void mp_seat_fold(struct mp_cpu *cpu, struct mp_seat *seat, u64 now)
{
	/* The fast clock may step back by a few nanoseconds when it is adjusted. */
	u64 elapsed_ns = max_t(s64, now - seat->looked_ns, 0);
	u32 first_last = seat->slots[0].last;
	struct mp_slot *slot;
	bool retyped = false;
	u32 value;

	seat->looked_ns = now;
	if (unlikely(!seat->counters || seat->unvetted || elapsed_ns > MP_OVERDUE_NS) &&
	    !mp_seat_check(cpu, seat, elapsed_ns))
		return;
	seat->running_ns += elapsed_ns;

	mp_for_each_slot(slot, seat) {
		if (unlikely(!mp_slot_read(cpu, slot, &value))) {
			retyped = true;
			continue;
		}
		slot->total += value - slot->last;
		slot->last = value;
	}

	if (seat->meter->samples) {
		u32 events = seat->slots[0].last - first_last;

		seat->weight += events;
		seat->pace.at.events += events;
		seat->pace.at.ns += elapsed_ns;
	}
	if (unlikely(retyped)) {
		mp_seat_mark(seat, MINIPMU_STATUS_DISTURBED);
		mp_seat_program(cpu, seat);
	}
}

/* The reader is this core's current thread, so nothing here needs a barrier. */
void mp_seat_publish(struct mp_seat *seat)
{
	struct mp_meter *meter = seat->meter;
	struct minipmu_counter *counter = meter->page->counters;
	struct mp_slot *slot;

	if (!seat->counters || atomic_read(&meter->status))
		return;

	mp_for_each_slot(slot, seat) {
		counter->total = slot->elsewhere + slot->total;
		counter->last = slot->last;
		counter->index = slot->index;
		counter++;
	}
	meter->seq += 2;
	WRITE_ONCE(meter->page->seq, meter->seq);
}
