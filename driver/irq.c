// SPDX-License-Identifier: GPL-2.0
/* The ways to be woken: the overflow interrupt, ours or the kernel driver's, and the timer. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/interrupt.h>
#include <linux/irq.h>
#include <asm/irq_regs.h>

#include "compat.h"
#include "irq.h"
#include "sched.h"
#include "tamper.h"

/* So many interrupts with no overflow, none far from the last, is a stuck line. */
#define MP_STUCK_IRQS	1000
#define MP_STUCK_GAP_NS	(10 * NSEC_PER_MSEC)

/* On that core; or on any, if the line is not a per-CPU one. */
void mp_irq_disable(struct mp_core *core)
{
	WRITE_ONCE(core->borrowed_irq, 0);
	if (!atomic_xchg(&core->irq_enabled, 0))
		return;
	if (irq_is_percpu_devid(core->irq))
		disable_percpu_irq(core->irq);
	else
		disable_irq_nosync(core->irq);
}

/* The kernel's own check for this skips per-CPU lines, and takes 100,000 tries. */
static noinline void mp_irq_barren(struct mp_core *core)
{
	u64 now = mp_core_now();

	if (now - core->barren_ns > MP_STUCK_GAP_NS)
		core->barren_irqs = 0;
	core->barren_ns = now;
	if (++core->barren_irqs != MP_STUCK_IRQS)
		return;

	/* Samplers find this out at their backstop, and go on by the timer. */
	WRITE_ONCE(core->info.irq, MINIPMU_IRQ_STUCK);
	mp_irq_disable(core);
	pr_info("CPU%u: interrupt %d fires with no overflow; using the timer\n",
		core->info.cpu, core->irq);
}

static __always_inline bool mp_irq_wake(struct mp_core *core, enum mp_wake_cause cause)
{
	const struct mp_wake wake = { mp_core_now(), get_irq_regs(), cause };

	return mp_sched_service(core, &wake);
}

enum hrtimer_restart mp_irq_timer(struct hrtimer *timer)
{
	struct mp_core *core = container_of(timer, struct mp_core, timer);

	mp_core_expire_timer(core);
	mp_irq_wake(core, MP_WAKE_TIMER);
	return mp_core_restart_timer(core);
}

/* Returns whether there was an overflow to deal with. */
static __always_inline bool mp_irq_service(struct mp_core *core, u32 flags)
{
	if (likely(core->usable))
		return mp_fault_drop() || mp_irq_wake(core, MP_WAKE_OVERFLOW);

	/* mp_probe_test() is waiting for this. */
	if (core->info.irq != MINIPMU_IRQ_UNTESTED || !(flags & core->armed))
		return false;
	mp_core_disarm(core, core->armed);
	WRITE_ONCE(core->info.irq, MINIPMU_IRQ_WORKS);
	return true;
}

static irqreturn_t mp_irq_handle(int irq, void *data)
{
	struct mp_core *core = data;
	bool served = false;
	u32 flags;

	/* A line that reaches the wrong core cannot be served there. */
	if (likely(core == this_cpu_ptr(&mp_cores))) {
		flags = mp_core_overflow_flags();
		mp_core_clear_overflow_flags(flags);
		served = mp_irq_service(core, flags);
		mp_tamper_stick(core);
	}
	if (unlikely(!served)) {
		mp_irq_barren(core);
		return IRQ_NONE;
	}
	if (unlikely(core->barren_irqs))
		core->barren_irqs--;
	return IRQ_HANDLED;
}

/* Just before the kernel driver's handler, which must find the flags and clears them. */
void mp_irq_borrowed(void)
{
	struct mp_core *core = this_cpu_ptr(&mp_cores);

	mp_irq_service(core, mp_core_overflow_flags());
}

/* On that core, in its hotplug thread. */
void mp_irq_enable(struct mp_core *core)
{
	if (core->info.irq != MINIPMU_IRQ_WORKS && core->info.irq != MINIPMU_IRQ_UNTESTED)
		return;

	if (core->info.flags & MINIPMU_CORE_BORROWED) {
		if (!IS_ENABLED(CONFIG_TRACEPOINTS) || core->irq_is_ours)
			goto unavailable;
		WRITE_ONCE(core->borrowed_irq, core->irq);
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

int mp_irq_request_percpu(int irq, const struct cpumask *cpus)
{
	return request_percpu_irq_affinity(irq, mp_irq_handle, KBUILD_MODNAME, cpus, &mp_cores);
}

void mp_irq_free_percpu(int irq)
{
	free_percpu_irq(irq, &mp_cores);
}
