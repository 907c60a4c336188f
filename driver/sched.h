/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MP_SCHED_H
#define MP_SCHED_H

#include "seat.h"

void mp_sched_program(struct mp_core *core);
void mp_sched_check(struct mp_core *core);
void mp_sched_update(struct mp_core *core);
void mp_sched_service(struct mp_core *core, struct mp_wake *wake);
void mp_sched_wipe(struct mp_core *core);
void mp_sched_in(struct mp_core *core, struct mp_seat *seat);
void mp_sched_out(struct mp_core *core);
void mp_sched_out_all(struct mp_core *core);

/* The seat that has all of @counters, if one has and may repeat a sample. */
static __always_inline struct mp_seat *mp_sched_repeater(const struct mp_core *core, u32 counters)
{
	struct mp_seat *seat;

	mp_seat_for_each(seat, core)
		if (likely(!(counters & ~seat->held)))
			return likely(!seat->unvetted) ? seat : NULL;
	return NULL;
}

/* The armed counters in @flags have overflowed. Returns false if it takes a full service. */
static __always_inline bool mp_sched_repeat_overflow(struct mp_core *core, u32 flags,
						     struct pt_regs *regs, u64 now)
{
	struct mp_seat *seat = mp_sched_repeater(core, flags);
	u32 value, distance;

	if (unlikely(!seat))
		return false;
	value = mp_core_counter_value(seat->counters);
	distance = mp_sampler_repeat(core, &seat->sampler, regs, now, value,
				     value - seat->counters->last, false);
	if (unlikely(!distance))
		return false;
	mp_core_aim(core, seat->counters, distance);
	mp_seat_publish(seat);
	return true;
}

/* Likewise for a timer that has expired, outside any handler, and is yet to be forgotten. */
static __always_inline bool mp_sched_repeat_timer(struct mp_core *core, struct pt_regs *regs,
						  u64 now)
{
	struct mp_sampler *sampler;
	struct mp_seat *seat;
	u32 ahead, distance, late = now - core->timer_ns;
	u64 wait_ns;

	if (!core->sampled || core->armed)
		return false;
	seat = mp_sched_repeater(core, core->sampled);
	if (unlikely(!seat))
		return false;
	sampler = &seat->sampler;
	if (sampler->mode == MP_SAMPLER_TIME) {
		ahead = now - seat->updated_ns;
		if (unlikely(mp_sampler_overshoot(sampler, ahead) < 0))
			return false;
	} else {
		ahead = mp_core_counter_value(seat->counters) - seat->counters->last;
		/* The events must have kept their rate, and so only just have passed the point. */
		if (unlikely((u32)mp_sampler_overshoot(sampler, ahead) >
			     (u32)sampler->pace.period / 8))
			return false;
	}
	distance = mp_sampler_repeat(core, sampler, regs, now, late, ahead, true);
	if (unlikely(!distance))
		return false;
	/* The late ones are never repeated, and alone they would draw the floor up. */
	if (unlikely(late < core->timer_delay.value - core->timer_delay.value / 4))
		mp_rate_add_to_floor(&core->timer_delay, late);
	wait_ns = mul_u32_u32(distance, sampler->step_ns) >> MP_RATE_SHIFT;
	mp_core_postpone_timer(core, now + wait_ns);
	return true;
}

#endif
