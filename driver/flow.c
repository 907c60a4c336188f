// SPDX-License-Identifier: GPL-2.0
/*
 * A per-CPU line of our own. The kernel's way to its handler passes two tracepoints,
 * which the brackets keep switched on, and which would be a sixth of a sample's cost.
 * So the line has a shorter way, on which it is still counted, but not traced.
 */
#include <linux/irq.h>
#include <linux/kernel_stat.h>

#include "compat.h"
#include "flow.h"
#include "irq.h"

/* All per-CPU lines have the same. */
static irq_flow_handler_t mp_kernel_flow;

static void mp_flow(struct irq_desc *desc)
{
	struct irq_data *data = irq_desc_get_irq_data(desc);
	struct mp_core *core = raw_cpu_ptr(&mp_cores);

	/* On another kind of core, another driver may have the line. */
	if (unlikely(core->irq != data->irq || !core->irq_is_ours)) {
		/* Pairs with mp_flow_request(). */
		smp_rmb();
		mp_kernel_flow(desc);
		return;
	}
	__this_cpu_inc(mp_irq_count(desc));
	__this_cpu_inc(kstat.irqs_sum);
	if (data->chip->irq_ack)
		data->chip->irq_ack(data);
	mp_irq_overflow(core);
	if (data->chip->irq_eoi)
		data->chip->irq_eoi(data);
}

int mp_flow_request(int irq, const struct cpumask *cpus)
{
	int err = request_percpu_irq_affinity(irq, mp_irq_handle, KBUILD_MODNAME, cpus, &mp_cores);
	irq_flow_handler_t found = irq_data_to_desc(irq_get_irq_data(irq))->handle_irq;

	if (err || found == mp_flow)
		return err;
	mp_kernel_flow = found;
	/* Pairs with mp_flow(). */
	smp_wmb();
	irq_set_handler(irq, mp_flow);
	return 0;
}

void mp_flow_free(int irq)
{
	irq_set_handler(irq, mp_kernel_flow);
	/* Another driver's interrupt may be passing through, with interrupts off. */
	synchronize_rcu();
	free_percpu_irq(irq, &mp_cores);
}
