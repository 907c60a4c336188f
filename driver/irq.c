// SPDX-License-Identifier: GPL-2.0
/*
 * The ways to be woken: the overflow interrupt, the timer, and the brackets
 * around every other handler.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/irq.h>
#include <asm/irq_regs.h>

#include "compat.h"
#include "irq.h"
#include "sched.h"

/* So many interrupts with no overflow, none far from the last, is a stuck line. */
#define MP_STUCK_IRQS	1000
#define MP_STUCK_GAP_NS	(10 * NSEC_PER_MSEC)

/* On that core; or on any, if the line is not a per-CPU one. */
void mp_irq_disable(struct mp_core *core)
{
	if (!atomic_xchg(&core->irq_enabled, 0))
		return;
	if (irq_is_percpu_devid(core->irq))
		disable_percpu_irq(core->irq);
	else
		disable_irq_nosync(core->irq);
}

/* The kernel's own check for this skips per-CPU lines, and takes 100,000 tries. */
static noinline irqreturn_t mp_irq_barren(struct mp_core *core)
{
	u64 now = mp_core_now();

	if (now - core->barren_ns > MP_STUCK_GAP_NS)
		core->barren_irqs = 0;
	core->barren_ns = now;
	if (++core->barren_irqs != MP_STUCK_IRQS)
		return IRQ_NONE;

	/* Samplers find this out at their backstop, and go on by the timer. */
	WRITE_ONCE(core->info.irq, MINIPMU_IRQ_STUCK);
	mp_irq_disable(core);
	pr_info("CPU%u: interrupt %d fires with no overflow; using the timer\n",
		core->info.cpu, core->irq);
	return IRQ_NONE;
}

static noinline void mp_irq_wake(struct mp_core *core, enum mp_wake_cause cause,
				 unsigned long handler, u64 now)
{
	struct mp_wake wake = { now, core->timer_ns, get_irq_regs(), handler, cause };

	if (cause == MP_WAKE_TIMER)
		mp_core_expire_timer(core);
	mp_sched_service(core, &wake);
}

static bool mp_irq_timer_is_fine(void)
{
	return hrtimer_resolution < NSEC_PER_USEC;
}

static noinline void mp_irq_wake_by_timer(struct mp_core *core, unsigned long handler, u64 now)
{
	/* Waiting for a handler, for the way out of idle or for a tick is no part of an entry. */
	if (!handler && !is_idle_task(current) && mp_irq_timer_is_fine() &&
	    now - core->timer_ns < NSEC_PER_SEC)
		mp_rate_add_to_floor(&core->timer_delay, now - core->timer_ns);
	mp_irq_wake(core, MP_WAKE_TIMER, handler, now);
}

/* The timer has expired, though its callback may not have been reached yet. */
static __always_inline void mp_irq_timer_expired(struct mp_core *core, unsigned long handler,
						 u64 now)
{
	if (unlikely(handler || !mp_sched_repeat_timer(core, get_irq_regs(), now)))
		mp_irq_wake_by_timer(core, handler, now);
}

/* No bracket has seen it expire. */
static noinline enum hrtimer_restart mp_irq_timer_unforeseen(struct mp_core *core)
{
	mp_irq_timer_expired(core, 0, mp_core_now());
	return mp_core_restart_timer(core);
}

enum hrtimer_restart mp_irq_timer(struct hrtimer *timer)
{
	struct mp_core *core = container_of(timer, struct mp_core, timer);

	/* Without high resolution, the interrupt is the tick and would have come anyway. */
	if (unlikely(core->innermost->foreign) && mp_irq_timer_is_fine()) {
		core->timer_irq = core->innermost->irq;
		core->innermost->foreign = false;
	}
	return core->timer_expired ? mp_core_restart_timer(core) : mp_irq_timer_unforeseen(core);
}

/* Anything but a punctual sample. @flags are those of the armed counters. */
static noinline irqreturn_t mp_irq_service(struct mp_core *core, u32 flags, u64 now)
{
	if (core->usable) {
		mp_irq_wake(core, MP_WAKE_OVERFLOW, 0, now);
	} else if (flags && core->info.irq == MINIPMU_IRQ_UNTESTED) {
		/* mp_probe_test() is waiting for this. */
		mp_core_disarm(core, core->armed);
		WRITE_ONCE(core->info.irq, MINIPMU_IRQ_WORKS);
	}
	mp_tamper_stick(core);
	if (!flags)
		return mp_irq_barren(core);
	core->barren_irqs -= !!core->barren_irqs;
	return IRQ_HANDLED;
}

/* On @core. */
irqreturn_t mp_irq_overflow(struct mp_core *core)
{
	u64 now = mp_core_now();
	u32 flags = mp_core_overflow_flags();

	mp_core_clear_overflow_flags(flags);
	flags &= core->armed;
	if (core->usable && mp_fault_drop())
		return IRQ_HANDLED;
	if (likely(flags && !core->barren_irqs &&
		   mp_sched_repeat_overflow(core, flags, get_irq_regs(), now)))
		return IRQ_HANDLED;
	return mp_irq_service(core, flags, now);
}

/* A line that reaches the wrong core cannot be served there. */
irqreturn_t mp_irq_handle(int irq, void *core)
{
	if (unlikely(core != this_cpu_ptr(&mp_cores)))
		return mp_irq_barren(core);
	return mp_irq_overflow(core);
}

/*
 * A handler runs with interrupts off, so a sample that falls due in it would be
 * taken afterwards, and given to the code that it interrupted. Instead, ask at both
 * ends: what is due by now fell due in @handler, or outside any if that is zero.
 */
noinline void mp_irq_bracket(struct mp_core *core, unsigned long handler)
{
	bool overflowed = mp_core_any_overflowed(core);
	u64 now;

	if (!overflowed && core->sampled == core->armed)
		return;
	now = mp_core_now();
	/* A timer that waits for the tick is overdue at any device's interrupt. */
	if (now >= core->timer_ns && mp_irq_timer_is_fine())
		mp_irq_timer_expired(core, handler, now);
	else if (overflowed)
		mp_irq_wake(core, MP_WAKE_BRACKET, handler, now);
}

static noinline void mp_irq_enter_foreign_timer(struct mp_core *core, struct hrtimer *timer)
{
	core->innermost->foreign = core->innermost != core->handlers;
	mp_irq_enter(core, (unsigned long)ACCESS_PRIVATE(timer, function), 0, true);
}

/* Of any timer, ours too. The kernel read @began_ns before it ran the first. */
void mp_irq_enter_timer(struct mp_core *core, struct hrtimer *timer, u64 began_ns)
{
	if (!core->sampled)
		return;
	if (!core->armed && !core->innermost->foreign && began_ns >= core->timer_ns)
		mp_irq_timer_expired(core, 0, began_ns);
	if (timer != &core->timer)
		mp_irq_enter_foreign_timer(core, timer);
}

/* On that core. If it is borrowed, @lent_irq is the line that leads to mp_irq_overflow(). */
void mp_irq_enable(struct mp_core *core, int lent_irq)
{
	if (core->info.irq != MINIPMU_IRQ_WORKS && core->info.irq != MINIPMU_IRQ_UNTESTED)
		return;

	if (core->info.flags & MINIPMU_CORE_BORROWED) {
		/* Without a guard there is no telling. */
		if (core->guard && lent_irq != core->irq)
			goto unavailable;
		return;
	}
	if (!core->irq_is_ours)
		goto unavailable;

	if (irq_is_percpu_devid(core->irq)) {
		atomic_set(&core->irq_enabled, 1);
		enable_percpu_irq(core->irq, IRQ_TYPE_NONE);
		return;
	}
	/* A uniprocessor's controller may not route at all, and has no need to. */
	if (irq_set_affinity(core->irq, cpumask_of(core->info.cpu)) && num_possible_cpus() > 1)
		goto unavailable;
	atomic_set(&core->irq_enabled, 1);
	enable_irq(core->irq);
	return;

unavailable:
	core->info.irq = MINIPMU_IRQ_UNAVAILABLE;
}

/* One core's own line: it stays on that core, in hard context, and off for now. */
int mp_irq_request(int irq, struct mp_core *core)
{
	return request_irq(irq, mp_irq_handle,
			   IRQF_PERCPU | IRQF_NOBALANCING | IRQF_NO_THREAD | mp_irqf_no_autoen(irq),
			   KBUILD_MODNAME, core);
}

void mp_irq_free(int irq, struct mp_core *core)
{
	free_irq(irq, core);
}
