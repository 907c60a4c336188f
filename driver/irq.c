// SPDX-License-Identifier: GPL-2.0
/* The overflow interrupt, our own or the kernel driver's. */
#include <linux/interrupt.h>
#include <linux/irq.h>

#include "driver.h"

/* So many interrupts with no overflow, none far from the last, is a stuck line. */
#define MP_STUCK_IRQS	1000
#define MP_STUCK_GAP_NS	(10 * NSEC_PER_MSEC)

/* On that core; or on any, if the line is not a per-CPU one. */
void mp_irq_disable(struct mp_cpu *cpu)
{
	WRITE_ONCE(cpu->borrowed_irq, 0);
	if (!atomic_xchg(&cpu->irq_enabled, 0))
		return;
	if (irq_is_percpu_devid(cpu->irq))
		disable_percpu_irq(cpu->irq);
	else
		disable_irq_nosync(cpu->irq);
}

/* The kernel's own check for this skips per-CPU lines, and takes 100,000 tries. */
static noinline void mp_irq_barren(struct mp_cpu *cpu)
{
	u64 now = mp_now();

	if (now - cpu->barren_ns > MP_STUCK_GAP_NS)
		cpu->barren_irqs = 0;
	cpu->barren_ns = now;
	if (++cpu->barren_irqs != MP_STUCK_IRQS)
		return;

	/* Samplers find this out at their backstop, and go on by the timer. */
	WRITE_ONCE(cpu->info.irq, MINIPMU_IRQ_STUCK);
	mp_irq_disable(cpu);
	pr_info("CPU%u: interrupt %d fires with no overflow; using the timer\n",
		cpu->info.cpu, cpu->irq);
}

/* Returns whether there was an overflow to deal with. */
static __always_inline bool mp_irq_serve(struct mp_cpu *cpu, u32 flags)
{
	if (likely(cpu->usable))
		return mp_fault_drop(cpu) || mp_cpu_service(cpu, false);

	/* mp_probe_test() is waiting for this. */
	if (cpu->info.irq != MINIPMU_IRQ_UNTESTED || !(flags & cpu->armed))
		return false;
	mp_write(pmintenclr, cpu->armed);
	WRITE_ONCE(cpu->info.irq, MINIPMU_IRQ_WORKS);
	return true;
}

static irqreturn_t mp_irq_handle(int irq, void *data)
{
	struct mp_cpu *cpu = data;
	bool served = false;
	u32 flags;

	/* A line that reaches the wrong core cannot be served there. */
	if (likely(cpu == this_cpu_ptr(&mp_cpus))) {
		flags = mp_read(pmovsclr);
		mp_write(pmovsclr, flags);
		served = mp_irq_serve(cpu, flags);
		mp_fault_stick(cpu);
	}
	if (unlikely(!served)) {
		mp_irq_barren(cpu);
		return IRQ_NONE;
	}
	if (unlikely(cpu->barren_irqs))
		cpu->barren_irqs--;
	return IRQ_HANDLED;
}

/* Just before the kernel driver's handler, which must find the flags and clears them. */
void mp_irq_borrowed(void)
{
	struct mp_cpu *cpu = this_cpu_ptr(&mp_cpus);

	mp_irq_serve(cpu, mp_read(pmovsclr));
}

/* On that core, in its hotplug thread. */
void mp_irq_enable(struct mp_cpu *cpu)
{
	if (cpu->info.irq != MINIPMU_IRQ_WORKS && cpu->info.irq != MINIPMU_IRQ_UNTESTED)
		return;

	if (cpu->info.flags & MINIPMU_CORE_BORROWED) {
		if (!IS_ENABLED(CONFIG_TRACEPOINTS) || cpu->irq_is_ours)
			goto unavailable;
		WRITE_ONCE(cpu->borrowed_irq, cpu->irq);
		return;
	}
	if (!cpu->irq_is_ours)
		goto unavailable;

	if (irq_is_percpu_devid(cpu->irq)) {
		atomic_set(&cpu->irq_enabled, 1);
		enable_percpu_irq(cpu->irq, IRQ_TYPE_NONE);
		return;
	}
	/* A uniprocessor's controller may not route at all, and has no need to. */
	if (irq_set_affinity(cpu->irq, cpumask_of(cpu->info.cpu)) && num_possible_cpus() > 1)
		goto unavailable;
	atomic_set(&cpu->irq_enabled, 1);
	enable_irq(cpu->irq);
	return;

unavailable:
	cpu->info.irq = MINIPMU_IRQ_UNAVAILABLE;
}

/* One core's own line: it stays on that core, in hard context, and off for now. */
int mp_irq_request(int irq, struct mp_cpu *cpu)
{
	return request_irq(irq, mp_irq_handle,
			   IRQF_PERCPU | IRQF_NOBALANCING | IRQF_NO_THREAD | mp_irqf_no_autoen(irq),
			   KBUILD_MODNAME, cpu);
}

void mp_irq_free(int irq, struct mp_cpu *cpu)
{
	free_irq(irq, cpu);
}

int mp_irq_request_percpu(int irq, const struct cpumask *cpus)
{
	return request_percpu_irq_affinity(irq, mp_irq_handle, KBUILD_MODNAME, cpus, &mp_cpus);
}

void mp_irq_free_percpu(int irq)
{
	free_percpu_irq(irq, &mp_cpus);
}
