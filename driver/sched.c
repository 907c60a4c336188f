// SPDX-License-Identifier: GPL-2.0
/* Putting meters on a core and taking them off. All on that core, with interrupts off. */
#include "sched.h"
#include "seat.h"

static void mp_sched_program_seats(struct mp_core *core)
{
	struct mp_seat *seat;

	mp_seat_for_each(seat, core)
		if (seat->held)
			mp_seat_program(core, seat, false);
}

/* Write every register, assuming nothing: after a power-down or a disturbance. */
void mp_sched_program(struct mp_core *core)
{
	mp_core_program(core);
	mp_sched_program_seats(core);
}

/* What the counters hold now is not ours, so it is dropped. */
static noinline void mp_sched_recover(struct mp_core *core)
{
	bool ours = mp_core_is_ours(core);
	struct mp_seat *seat;

	if (ours && mp_core_excuse_access(core))
		return;
	mp_seat_for_each(seat, core) {
		if (seat->held)
			mp_seat_mark(seat, MINIPMU_STATUS_DISTURBED);
		if (!ours)
			seat->held = 0;
	}
	if (ours) {
		mp_sched_program(core);
	} else {
		core->usable = 0;
		core->sampled = 0;
		core->armed = 0;
	}
}

/* Comes before any other use of the registers. */
static __always_inline void mp_sched_verify(struct mp_core *core)
{
	if (core->usable && unlikely(!mp_core_intact(core, core->userenr)))
		mp_sched_recover(core);
}

/* Perf may just have evicted the guard. Nothing else looks for that. */
void mp_sched_check(struct mp_core *core)
{
	if (core->usable && !mp_core_is_ours(core))
		mp_sched_recover(core);
}

static noinline void mp_sched_update_seat(struct mp_core *core, struct mp_seat *seat, u64 now)
{
	mp_seat_update(core, seat, now, false);
}

/* Bring every seat's totals up to date. */
void mp_sched_update(struct mp_core *core)
{
	u64 now = mp_core_now();
	struct mp_seat *seat;

	mp_sched_verify(core);
	mp_seat_for_each(seat, core) {
		mp_sched_update_seat(core, seat, now);
		mp_seat_publish(seat);
	}
}

/*
 * An update from an interrupt, which can also take samples. The overflow
 * interrupt, the timer and the brackets around other handlers are only reminders
 * to come here: the counters' values say what is due.
 */
void mp_sched_service(struct mp_core *core, struct mp_wake *wake)
{
	struct mp_seat *seat;

	/* All first, or one sample's cost would make the next look late. */
	mp_sched_verify(core);
	mp_seat_for_each(seat, core)
		mp_seat_update(core, seat, wake->now, false);
	mp_seat_for_each(seat, core) {
		if (!seat->held)
			continue;
		if (seat->seating->samples)
			mp_sampler_service(core, &seat->sampler, wake);
		if (wake->cause == MP_WAKE_TIMER)
			mp_seat_ask_update(core, seat);
		mp_seat_publish(seat);
	}
}

/* Zero the counters, so that a thread which can read them all learns nothing of the past. */
void mp_sched_wipe(struct mp_core *core)
{
	struct mp_seat *seat;

	mp_sched_verify(core);
	if (!core->usable)
		return;
	mp_seat_for_each(seat, core)
		if (seat->held)
			mp_sched_update_seat(core, seat, mp_core_now());
	mp_core_zero_counters(core);
	mp_sched_program_seats(core);
}

static noinline void mp_sched_in_fully(struct mp_core *core, struct mp_seat *seat, u64 now)
{
	mp_seat_sched_in(core, seat, now, false);
}

/* Give counters, by first fit, to the seats that were just listed, from @seat on. */
void mp_sched_in(struct mp_core *core, struct mp_seat *seat)
{
	u64 now = mp_core_now();

	mp_sched_verify(core);
	for (; seat; seat = seat->next)
		if (likely(seat->plain))
			mp_seat_sched_in(core, seat, now, true);
		else
			mp_sched_in_fully(core, seat, now);
}

static noinline void mp_sched_out_fully(struct mp_core *core, struct mp_seat *seat, u64 now)
{
	mp_seat_sched_out(core, seat, now, false);
}

/* Empty the running thread's seats, which are the last in the list. */
void mp_sched_out(struct mp_core *core)
{
	u64 now = mp_core_now();
	struct mp_seat *seat;

	mp_sched_verify(core);
	while ((seat = *core->thread_seats)) {
		*core->thread_seats = seat->next;
		if (likely(seat->plain))
			mp_seat_sched_out(core, seat, now, true);
		else
			mp_sched_out_fully(core, seat, now);
	}
	mp_core_revoke_access(core);
	core->running.task = NULL;
	core->resting.task = NULL;
	/* Pairs with mp_target_is_on(). */
	smp_store_release(&core->followed, NULL);
}

/* And the CPU meters' too. */
void mp_sched_out_all(struct mp_core *core)
{
	core->thread_seats = &core->seats;
	mp_sched_out(core);
}
