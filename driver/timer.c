// SPDX-License-Identifier: GPL-2.0
/* Each core's timer. It is never put back, and lapses when no seat asks again. */
#include "driver.h"

/* Pinned, for it serves this core; hard, for it samples the interrupted code. */
#define MP_TIMER_MODE HRTIMER_MODE_ABS_PINNED_HARD

static enum hrtimer_restart mp_timer_fire(struct hrtimer *timer)
{
	struct mp_core *core = container_of(timer, struct mp_core, timer);

	core->timer_ns = U64_MAX;
	core->in_timer = true;
	mp_sched_service(core, true);
	core->in_timer = false;

	if (core->timer_ns == U64_MAX)
		return HRTIMER_NORESTART;
	hrtimer_set_expires(timer, ns_to_ktime(core->timer_ns));
	return HRTIMER_RESTART;
}

void mp_timer_init(struct mp_core *core)
{
	core->timer_ns = U64_MAX;
	hrtimer_setup(&core->timer, mp_timer_fire, CLOCK_MONOTONIC, MP_TIMER_MODE);
}

/* On that core, with interrupts off. */
void mp_timer_start(struct mp_core *core, u64 when_ns)
{
	core->timer_ns = when_ns;
	if (!core->in_timer)
		hrtimer_start(&core->timer, ns_to_ktime(when_ns), MP_TIMER_MODE);
}

/* On that core, once no seat can have counters. */
void mp_timer_cancel(struct mp_core *core)
{
	hrtimer_cancel(&core->timer);
	core->timer_ns = U64_MAX;
}
