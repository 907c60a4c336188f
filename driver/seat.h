/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A meter's counters on one core. All on that core, with interrupts off. What
 * every switch and sample does is inline here; the unusual is in seat.c.
 */
#ifndef MP_SEAT_H
#define MP_SEAT_H

#include "driver.h"

/* A look comes every MP_UPDATE_NS; one this late may have missed a wrap. */
#define MP_UPDATE_NS	(100 * NSEC_PER_MSEC)
#define MP_OVERDUE_NS	(1500 * NSEC_PER_MSEC)
/* And this often, until a thread has been vetted. */
#define MP_VET_NS	(100 * NSEC_PER_USEC)

/* A reset does not bring back the threads that were left out. */
#define MP_LASTING_STATUS	(MINIPMU_STATUS_THREADS_LOST | MINIPMU_STATUS_SETUID)

#define mp_for_each_counter(counter, seat) \
	for (counter = (seat)->counters; counter != (seat)->counters_end; counter++)

void mp_seat_mark(struct mp_seat *seat, u32 status);
void mp_seat_settle(struct mp_core *core, struct mp_seat *seat, u32 free);
int mp_seat_update_slowly(struct mp_core *core, struct mp_seat *seat, s64 elapsed_ns);
void mp_seat_reset(struct mp_seat *seat);
void mp_seat_repair(struct mp_core *core, struct mp_seat *seat, struct mp_counter *counter);

/* Set the type, and count on from whatever the counter happens to hold. */
static __always_inline void mp_core_program_counter(const struct mp_core *core, struct mp_counter *counter)
{
	if (counter->index != MINIPMU_INDEX_CYCLES) {
		mp_select(counter->index);
		mp_write(pmxevtyper, counter->wanted);
		counter->type = mp_read(pmxevtyper);
		counter->last = mp_read(pmxevcntr);
		return;
	}
	if (core->info.flags & MINIPMU_CORE_FILTER)
		counter->type = mp_set_cycle_filter(counter->wanted & ~MP_TYPE_CODE);
	counter->last = mp_read(pmccntr);
}

/* Fails if someone has set the counter to count something else. */
static __always_inline bool mp_core_read_counter(const struct mp_core *core, const struct mp_counter *counter,
					 u32 *value)
{
	if (counter->index == MINIPMU_INDEX_CYCLES) {
		*value = mp_read(pmccntr);
		return !(core->info.flags & MINIPMU_CORE_FILTER) ||
		       mp_get_cycle_filter() == counter->type;
	}
	mp_select(counter->index);
	*value = mp_read(pmxevcntr);
	return mp_read(pmxevtyper) == counter->type;
}

/* The reader is this core's current thread, so nothing here needs a barrier. */
static __always_inline void mp_seat_publish(struct mp_seat *seat)
{
	struct mp_meter *meter = seat->meter;
	struct minipmu_counter *shown;
	struct mp_counter *counter;

	if (!meter->direct || !seat->held || atomic_read(&meter->status))
		return;

	shown = meter->page->counters;
	mp_for_each_counter(counter, seat) {
		shown->total = counter->elsewhere + counter->total;
		shown->last = counter->last;
		shown->index = counter->index;
		shown++;
	}
	meter->seq += MP_SEQ_STEP;
	WRITE_ONCE(meter->page->seq, meter->seq |
		   (seat->counters[0].index == MINIPMU_INDEX_CYCLES ? MINIPMU_SEQ_CYCLES_FIRST : 0));
}

static __always_inline void mp_seat_program(struct mp_core *core, struct mp_seat *seat)
{
	struct mp_counter *counter;

	mp_for_each_counter(counter, seat)
		mp_core_program_counter(core, counter);
	if (seat->meter->samples)
		mp_sampler_arm(core, seat);
	mp_seat_publish(seat);

	/* The types must have taken effect before anything is counted. */
	isb();
	core->enabled |= seat->held;
	mp_write(pmcntenset, seat->held);
}

static __always_inline void mp_seat_ask_update(struct mp_core *core, const struct mp_seat *seat)
{
	mp_timer_request(core, seat->updated_ns + (seat->unvetted ? MP_VET_NS : MP_UPDATE_NS));
}

static __always_inline void mp_seat_sched_in(struct mp_core *core, struct mp_seat *seat, u64 now)
{
	u32 free = core->usable & ~core->enabled;
	struct mp_meter *meter = seat->meter;

	if (unlikely(free != seat->placed_among || !seat->placed ||
		     (meter->page && meter->last_seat != seat)))
		mp_seat_settle(core, seat, free);
	seat->updated_ns = now;
	seat->held = seat->placed;
	if (unlikely(!seat->held))
		return;

	if (meter->samples)
		mp_sampler_set_timer(core, seat);
	mp_seat_ask_update(core, seat);
	mp_seat_program(core, seat);
}

/* Add what has been counted since the last look. The caller has verified the core. */
static __always_inline void mp_seat_update(struct mp_core *core, struct mp_seat *seat, u64 now)
{
	u64 since_ns = now - seat->updated_ns;
	u32 before = seat->counters[0].total;
	int elapsed_ns = since_ns;
	struct mp_counter *counter;
	u32 value;

	seat->updated_ns = now;
	if (unlikely(since_ns > MP_OVERDUE_NS || !seat->held || seat->unvetted)) {
		elapsed_ns = mp_seat_update_slowly(core, seat, since_ns);
		if (elapsed_ns < 0)
			return;
	}
	seat->running_ns += (u32)elapsed_ns;

	mp_for_each_counter(counter, seat) {
		if (likely(mp_core_read_counter(core, counter, &value))) {
			counter->total += value - counter->last;
			counter->last = value;
		} else {
			mp_seat_repair(core, seat, counter);
		}
	}

	if (seat->meter->samples) {
		u32 events = (u32)seat->counters[0].total - before;

		seat->weight += events;
		seat->pace.at.events += events;
		seat->pace.at.ns += (u32)elapsed_ns;
	}
}

/* Give the counters back, dropping whatever has not been folded. */
static __always_inline void mp_seat_release(struct mp_core *core, struct mp_seat *seat)
{
	u32 counters = seat->held;

	if (counters) {
		mp_write(pmcntenclr, counters);
		/* The next look may read this back through PMCNTENSET. */
		isb();
		core->enabled &= ~counters;
		seat->held = 0;
	}
	if (core->armed & counters) {
		mp_mask_overflows(counters);
		core->armed &= ~counters;
	}
	if (seat->meter->direct)
		WRITE_ONCE(seat->meter->page->seq, 0);
}

#endif
