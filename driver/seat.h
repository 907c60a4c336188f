/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A meter's counters on one core. All on that core, with interrupts off. What
 * every switch and sample does is inline here; the unusual is in seat.c.
 */
#ifndef MP_SEAT_H
#define MP_SEAT_H

#include "driver.h"

/* A look comes every MP_LOOK_NS; one this late may have missed a wrap. */
#define MP_LOOK_NS	(100 * NSEC_PER_MSEC)
#define MP_OVERDUE_NS	(1500 * NSEC_PER_MSEC)
/* And this often, until a thread has been vetted. */
#define MP_VET_NS	(100 * NSEC_PER_USEC)

/* A reset does not bring back the threads that were left out. */
#define MP_LASTING_STATUS	(MINIPMU_STATUS_THREADS_LOST | MINIPMU_STATUS_SETUID)

#define mp_for_each_slot(slot, seat) \
	for (slot = (seat)->slots; slot != (seat)->slots_end; slot++)

void mp_seat_mark(struct mp_seat *seat, u32 status);
void mp_seat_settle(struct mp_cpu *cpu, struct mp_seat *seat, u32 free);
int mp_seat_check(struct mp_cpu *cpu, struct mp_seat *seat, s64 elapsed_ns);
void mp_seat_reset(struct mp_seat *seat);
void mp_slot_repair(struct mp_cpu *cpu, struct mp_seat *seat, struct mp_slot *slot);

/* Set the type, and count on from whatever the counter happens to hold. */
static __always_inline void mp_slot_program(const struct mp_cpu *cpu, struct mp_slot *slot)
{
	if (slot->index != MINIPMU_INDEX_CYCLES) {
		mp_select(slot->index);
		mp_write(pmxevtyper, slot->wanted);
		slot->type = mp_read(pmxevtyper);
		slot->last = mp_read(pmxevcntr);
		return;
	}
	if (cpu->info.flags & MINIPMU_CORE_FILTER)
		slot->type = mp_set_cycle_filter(slot->wanted & ~MP_TYPE_CODE);
	slot->last = mp_read(pmccntr);
}

/* Fails if someone has set the counter to count something else. */
static __always_inline bool mp_slot_read(const struct mp_cpu *cpu, const struct mp_slot *slot,
					 u32 *value)
{
	if (slot->index == MINIPMU_INDEX_CYCLES) {
		*value = mp_read(pmccntr);
		return !(cpu->info.flags & MINIPMU_CORE_FILTER) ||
		       mp_get_cycle_filter() == slot->type;
	}
	mp_select(slot->index);
	*value = mp_read(pmxevcntr);
	return mp_read(pmxevtyper) == slot->type;
}

/* The reader is this core's current thread, so nothing here needs a barrier. */
static __always_inline void mp_seat_publish(struct mp_seat *seat)
{
	struct mp_meter *meter = seat->meter;
	struct minipmu_counter *counter;
	struct mp_slot *slot;

	if (!meter->direct || !seat->counters || atomic_read(&meter->status))
		return;

	counter = meter->page->counters;
	mp_for_each_slot(slot, seat) {
		counter->total = slot->elsewhere + slot->total;
		counter->last = slot->last;
		counter->index = slot->index;
		counter++;
	}
	meter->seq += MP_SEQ_STEP;
	WRITE_ONCE(meter->page->seq, meter->seq |
		   (seat->slots[0].index == MINIPMU_INDEX_CYCLES ? MINIPMU_SEQ_CYCLES_FIRST : 0));
}

static __always_inline void mp_seat_program(struct mp_cpu *cpu, struct mp_seat *seat)
{
	struct mp_slot *slot;

	mp_for_each_slot(slot, seat)
		mp_slot_program(cpu, slot);
	if (seat->meter->samples)
		mp_sample_arm(cpu, seat);
	mp_seat_publish(seat);

	/* The types must have taken effect before anything is counted. */
	isb();
	cpu->enabled |= seat->counters;
	mp_write(pmcntenset, seat->counters);
}

static __always_inline void mp_seat_ask_look(struct mp_cpu *cpu, const struct mp_seat *seat)
{
	mp_timer_request(cpu, seat->looked_ns + (seat->unvetted ? MP_VET_NS : MP_LOOK_NS));
}

static __always_inline void mp_seat_load(struct mp_cpu *cpu, struct mp_seat *seat, u64 now)
{
	u32 free = cpu->usable & ~cpu->enabled;
	struct mp_meter *meter = seat->meter;

	if (unlikely(free != seat->placed_among || !seat->placed ||
		     (meter->page && meter->last_seat != seat)))
		mp_seat_settle(cpu, seat, free);
	seat->looked_ns = now;
	seat->counters = seat->placed;
	if (unlikely(!seat->counters))
		return;

	if (meter->samples)
		mp_sample_set_timer(cpu, seat);
	mp_seat_ask_look(cpu, seat);
	mp_seat_program(cpu, seat);
}

/* Add what has been counted since the last look. The caller has verified the core. */
static __always_inline void mp_seat_fold(struct mp_cpu *cpu, struct mp_seat *seat, u64 now)
{
	u64 since_ns = now - seat->looked_ns;
	u32 before = seat->slots[0].total;
	int elapsed_ns = since_ns;
	struct mp_slot *slot;
	u32 value;

	seat->looked_ns = now;
	if (unlikely(since_ns > MP_OVERDUE_NS || !seat->counters || seat->unvetted)) {
		elapsed_ns = mp_seat_check(cpu, seat, since_ns);
		if (elapsed_ns < 0)
			return;
	}
	seat->running_ns += (u32)elapsed_ns;

	mp_for_each_slot(slot, seat) {
		if (likely(mp_slot_read(cpu, slot, &value))) {
			slot->total += value - slot->last;
			slot->last = value;
		} else {
			mp_slot_repair(cpu, seat, slot);
		}
	}

	if (seat->meter->samples) {
		u32 events = (u32)seat->slots[0].total - before;

		seat->weight += events;
		seat->pace.at.events += events;
		seat->pace.at.ns += (u32)elapsed_ns;
	}
}

/* Give the counters back, dropping whatever has not been folded. */
static __always_inline void mp_seat_release(struct mp_cpu *cpu, struct mp_seat *seat)
{
	u32 counters = seat->counters;

	if (counters) {
		mp_write(pmcntenclr, counters);
		/* The next look may read this back through PMCNTENSET. */
		isb();
		cpu->enabled &= ~counters;
		seat->counters = 0;
	}
	if (cpu->armed & counters) {
		mp_mask_overflows(counters);
		cpu->armed &= ~counters;
	}
	if (seat->meter->direct)
		WRITE_ONCE(seat->meter->page->seq, 0);
}

#endif
