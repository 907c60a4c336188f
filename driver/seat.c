// SPDX-License-Identifier: GPL-2.0
/* Choosing a seat's counters, and what can go wrong with them. */
#include "seat.h"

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
static void mp_seat_set_types(struct mp_core *core, struct mp_seat *seat)
{
	const struct minipmu_event *event = seat->meter->config.events;
	struct mp_counter *counter;

	seat->possible = !seat->meter->direct || core->userenr_on;
	mp_for_each_counter(counter, seat)
		if (mp_event_type(event++, &core->info, &counter->wanted))
			seat->possible = false;
	seat->typed = true;
}

/* Choose a counter for every event from those @free. Returns them all, or none. */
static u32 mp_seat_place(struct mp_core *core, struct mp_seat *seat, u32 free)
{
	const struct minipmu_event *event = seat->meter->config.events;
	struct mp_counter *counter;
	u32 taken = 0;

	if (!seat->typed)
		mp_seat_set_types(core, seat);
	if (!seat->possible)
		return 0;
	/* A direct read may migrate between choosing a counter and reading it. */
	if (seat->meter->direct)
		free &= READ_ONCE(mp_common_counters);

	mp_for_each_counter(counter, seat) {
		u32 choices = free & ~taken;

		if ((u16)counter->wanted != MINIPMU_CODE_CYCLES)
			choices &= ~MP_CYCLES;
		else if (choices & MP_CYCLES || !(core->info.flags & MINIPMU_CORE_SPARE_CYCLES))
			choices &= MP_CYCLES;
		if (!choices)
			return 0;
		counter->index = __ffs(choices);
		taken |= BIT(counter->index);
		if (core->info.flags & MINIPMU_CORE_USER_EVENTS_ONLY &&
		    counter->index != MINIPMU_INDEX_CYCLES &&
		    !(event->flags & MINIPMU_EVENT_USER_ONLY))
			mp_seat_mark(seat, MINIPMU_STATUS_KERNEL_HIDDEN);
		event++;
	}
	return taken;
}

/*
 * A meter with a page has one thread, which has just come from another CPU, so
 * that seat stands still. The scheduler has ordered its writes before this.
 */
static void mp_seat_follow(struct mp_seat *seat)
{
	const struct mp_counter *from = seat->meter->last_seat->counters;
	struct mp_counter *counter;

	mp_for_each_counter(counter, seat) {
		counter->elsewhere = from->elsewhere + from->total - counter->total;
		from++;
	}
	seat->meter->last_seat = seat;
}

/* The free counters have changed, or the thread has come from another CPU. */
void mp_seat_settle(struct mp_core *core, struct mp_seat *seat, u32 free)
{
	if (free != seat->placed_among)
		seat->placed = free ? mp_seat_place(core, seat, free) : 0;
	seat->placed_among = free;
	if (!seat->placed)
		mp_seat_mark(seat, MINIPMU_STATUS_PARTIAL);
	if (seat->meter->page && seat->meter->last_seat != seat)
		mp_seat_follow(seat);
}

/*
 * The unusual cases of a fold. Accounts for the time that does not fit the
 * result, which is how long the seat has run; negative if it has no counters.
 */
int mp_seat_update_slowly(struct mp_core *core, struct mp_seat *seat, s64 elapsed_ns)
{
	/* The fast clock may step back by a few nanoseconds when it is adjusted. */
	elapsed_ns = max_t(s64, elapsed_ns, 0);

	if (seat->held && seat->unvetted && !mp_thread_vet(seat->thread))
		mp_seat_release(core, seat);
	if (!seat->held) {
		seat->waited_ns += elapsed_ns;
		return -1;
	}
	if (elapsed_ns <= MP_OVERDUE_NS)
		return elapsed_ns;
	mp_seat_mark(seat, MINIPMU_STATUS_OVERDUE);
	seat->running_ns += elapsed_ns - MP_OVERDUE_NS;
	return MP_OVERDUE_NS;
}

/* Someone has set this counter's counter to count something else. Drop that, and undo it. */
void mp_seat_repair(struct mp_core *core, struct mp_seat *seat, struct mp_counter *counter)
{
	mp_seat_mark(seat, MINIPMU_STATUS_DISTURBED);
	mp_core_program_counter(core, counter);
}

/* From any CPU, while the meter is stopped. */
void mp_seat_reset(struct mp_seat *seat)
{
	struct mp_counter *counter;

	mp_for_each_counter(counter, seat) {
		counter->total = 0;
		counter->elsewhere = 0;
	}
	seat->status &= MP_LASTING_STATUS;
	seat->placed_among = 0;
	seat->placed = 0;
	seat->running_ns = 0;
	seat->waited_ns = 0;
	seat->weight = 0;
	seat->accounts = (struct minipmu_accounts){};
	mp_pace_init(&seat->pace, &seat->meter->spacing);
}
