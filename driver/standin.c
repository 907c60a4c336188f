// SPDX-License-Identifier: GPL-2.0
/*
 * Standing in for the kernel's driver on a borrowed PMU. Even with no event but the
 * guard, that driver would pause the counters and clear PMUSERENR whenever perf does
 * anything, and take our interrupts. So three of its functions lead here while a
 * meter is open, and go on to the originals on any core whose guard does not hold.
 *
 * All three run with interrupts off, so a grace period sees the last of them out.
 */
#include <linux/irq.h>
#include <linux/perf/arm_pmu.h>

#include "irq.h"
#include "sched.h"
#include "standin.h"

/* Each kind of core has its own arm_pmu, but that driver gives all the same functions. */
static struct {
	void (*start)(struct arm_pmu *pmu);
	void (*stop)(struct arm_pmu *pmu);
	irq_handler_t handler;
} mp_original;

/* That driver is built in and never lets go, so these stay valid. */
static DEFINE_PER_CPU(struct arm_pmu *, mp_borrowed_from);

static bool mp_standin_acts(const struct mp_core *core)
{
	return core->guard && mp_guard_holds(core->guard);
}

/* Before 6.2, a second kind of core is stopped with the guard off, and started with it on. */
static void mp_standin_stop(struct arm_pmu *pmu)
{
	const struct perf_event *guard = __this_cpu_read(mp_cores.guard);

	if (guard && mp_guard_is_wanted(guard))
		return;
	/* Pairs with the cmpxchg() that led here, in mp_standin_swap(). */
	smp_rmb();
	mp_original.stop(pmu);
}

/* Perf comes here straight after it has evicted a guard, so no reader sees its counts. */
static void mp_standin_start(struct arm_pmu *pmu)
{
	struct mp_core *core = this_cpu_ptr(&mp_cores);

	if (mp_standin_acts(core))
		return;
	/* An NMI evicts nothing. */
	if (!in_nmi())
		mp_sched_check(core);
	/* As in mp_standin_stop(). */
	smp_rmb();
	mp_original.start(pmu);
	mp_core_restore_access(core);
}

static noinline irqreturn_t mp_standin_pass_on(int irq, void *data)
{
	irqreturn_t handled;

	/* As in mp_standin_stop(). */
	smp_rmb();
	handled = mp_original.handler(irq, data);
	mp_core_restore_access(this_cpu_ptr(&mp_cores));
	return handled;
}

/*
 * This replaces the line's handler, not arm_pmu.handle_irq: perf times that, and
 * would lower its own rate limit for good. A pseudo-NMI would break into our work,
 * so the self-test is left to find the interrupt silent.
 */
static irqreturn_t mp_standin_handle(int irq, void *data)
{
	struct mp_core *core = this_cpu_ptr(&mp_cores);

	if (likely(mp_standin_acts(core) && !in_nmi()))
		return mp_irq_overflow(core);
	return mp_standin_pass_on(irq, data);
}

static int mp_standin_irq(unsigned int cpu)
{
	return per_cpu_ptr(per_cpu(mp_borrowed_from, cpu)->hw_events, cpu)->irq;
}

/* A per-CPU line may have one for each kind of core. */
static struct irqaction *mp_standin_actions(unsigned int cpu)
{
	int irq = mp_standin_irq(cpu);

	return irq > 0 ? irq_data_to_desc(irq_get_irq_data(irq))->action : NULL;
}

#define mp_standin_swap(place, original, ours, begin) \
	cmpxchg(&(place), (begin) ? (original) : (ours), (begin) ? (ours) : (original))

static void mp_standin_swap_all(unsigned int cpu, bool begin)
{
	struct arm_pmu *pmu = per_cpu(mp_borrowed_from, cpu);
	struct irqaction *action;

	mp_standin_swap(pmu->start, mp_original.start, mp_standin_start, begin);
	mp_standin_swap(pmu->stop, mp_original.stop, mp_standin_stop, begin);
	for (action = mp_standin_actions(cpu); action; action = action->next)
		mp_standin_swap(action->handler, mp_original.handler, mp_standin_handle, begin);
}

/* Under the hotplug lock. Returns the line on which the guard's core will interrupt us, or 0. */
int mp_standin_begin(struct perf_event *guard)
{
	struct arm_pmu *pmu = to_arm_pmu(guard->pmu);
	const struct irqaction *action;

	per_cpu(mp_borrowed_from, guard->cpu) = pmu;
	action = mp_standin_actions(guard->cpu);
	if (!mp_original.start) {
		mp_original.start = pmu->start;
		mp_original.stop = pmu->stop;
	}
	if (action && !mp_original.handler)
		mp_original.handler = action->handler;
	mp_standin_swap_all(guard->cpu, true);
	return action ? mp_standin_irq(guard->cpu) : 0;
}

/* Under the hotplug lock, once no core has a guard. */
void mp_standin_end(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (per_cpu(mp_borrowed_from, cpu))
			mp_standin_swap_all(cpu, false);
}
