// SPDX-License-Identifier: GPL-2.0
/*
 * What the device tree says: how the interrupts are wired, and what to power.
 *
 * The driver does not bind to the PMU's device. When borrowing it cannot, and
 * under ACPI or an old tree there is none, so it never depends on having.
 */
#include <linux/irq.h>
#include <linux/of.h>
#include <linux/of_platform.h>
#include <linux/platform_device.h>
#include <linux/pm_qos.h>
#include <linux/pm_runtime.h>

#include "board.h"
#include "compat.h"
#include "flow.h"
#include "irq.h"

/* There is a node for each kind of core, or sometimes for each cluster. */
#define MP_MAX_NODES (2 * MINIPMU_MAX_KINDS)

static struct mp_node {
	struct platform_device *pdev;
	int percpu_irq;		/* if we have requested one */
	bool enabled_pm;	/* it was we who turned runtime PM on */
} mp_nodes[MP_MAX_NODES];
static unsigned int mp_nr_nodes;
static struct pm_qos_request mp_latency;

/* Ours, and the likes of "arm,cortex-a9-pmu", "arm,armv8-pmuv3" and "qcom,krait-pmu". */
static bool mp_is_pmu_node(struct device_node *np)
{
	static const char * const prefixes[] = {
		"minipmu,", "arm,cortex-", "arm,neoverse-", "arm,armv8-", "arm,c1-",
		"qcom,krait-", "qcom,scorpion-", "brcm,vulcan-", "cavium,thunder-",
		"nvidia,denver-", "nvidia,carmel-", "samsung,mongoose-",
	};
	struct property *property;
	const char *name;
	unsigned int i;

	of_property_for_each_string(np, "compatible", property, name)
		for (i = 0; i < ARRAY_SIZE(prefixes); i++)
			if (strstarts(name, prefixes[i]) && strstr(name, "pmu"))
				return of_device_is_available(np);
	return false;
}

/* Cores keep the first line that they are given. */
static bool mp_is_wired(unsigned int cpu)
{
	return per_cpu(mp_cores, cpu).irq;
}

static void mp_wire(unsigned int id, int irq, enum minipmu_irq state, bool ours)
{
	struct mp_core *core = per_cpu_ptr(&mp_cores, id);

	core->irq = irq;
	core->irq_is_ours = ours;
	core->info.irq = state;
}

static void mp_wire_rest(enum minipmu_irq state)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (!mp_is_wired(cpu))
			mp_wire(cpu, 0, state, false);
}

static void mp_wire_percpu(struct mp_node *node, int irq)
{
	const struct cpumask *cpus = mp_percpu_irq_cpus(node->pdev, irq);
	bool bound = node->pdev->dev.driver;
	unsigned int cpu;

	for_each_cpu_and(cpu, cpus, cpu_possible_mask) {
		if (mp_is_wired(cpu))
			continue;
		if (!bound && !node->percpu_irq && !mp_flow_request(irq, cpus))
			node->percpu_irq = irq;
		mp_wire(cpu, irq, MINIPMU_IRQ_UNTESTED, node->percpu_irq);
	}
}

/* The CPU that a node's @index'th interrupt is for; negative if it is absent. */
static int mp_irq_cpu(struct device_node *np, int index)
{
	struct device_node *cpu_node;
	int cpu;

	if (!of_find_property(np, "interrupt-affinity", NULL))
		return index < nr_cpu_ids && cpu_possible(index) ? index : -ENODEV;
	cpu_node = of_parse_phandle(np, "interrupt-affinity", index);
	cpu = cpu_node ? of_cpu_node_to_id(cpu_node) : -ENODEV;
	of_node_put(cpu_node);
	return cpu;
}

/* An overflow on another core would hold such a line high for ever. */
static bool mp_irqs_are_shared(struct platform_device *pdev, int nr_irqs)
{
	int i, j;

	if (num_possible_cpus() == 1)
		return false;
	if (nr_irqs == 1)
		return of_count_phandle_with_args(pdev->dev.of_node, "interrupt-affinity",
						  NULL) != 1;
	for (i = 0; i < nr_irqs; i++)
		for (j = 0; j < i; j++)
			if (platform_get_irq_optional(pdev, i) ==
			    platform_get_irq_optional(pdev, j))
				return true;
	return false;
}

static void mp_wire_node(struct mp_node *node)
{
	struct platform_device *pdev = node->pdev;
	int nr_irqs = platform_irq_count(pdev);
	int i, irq, cpu;

	if (nr_irqs <= 0) {
		mp_wire_rest(nr_irqs ? MINIPMU_IRQ_UNAVAILABLE : MINIPMU_IRQ_NONE);
		return;
	}
	irq = platform_get_irq_optional(pdev, 0);
	if (irq > 0 && irq_is_percpu_devid(irq)) {
		mp_wire_rest(MINIPMU_IRQ_NONE);
		mp_wire_percpu(node, irq);
		return;
	}
	if (mp_irqs_are_shared(pdev, nr_irqs)) {
		mp_wire_rest(MINIPMU_IRQ_SHARED);
		return;
	}

	mp_wire_rest(MINIPMU_IRQ_NONE);
	for (i = 0; i < nr_irqs; i++) {
		irq = platform_get_irq_optional(pdev, i);
		cpu = mp_irq_cpu(pdev->dev.of_node, i);
		if (irq <= 0 || irq_is_percpu_devid(irq) || cpu < 0 || mp_is_wired(cpu))
			continue;
		mp_wire(cpu, irq, MINIPMU_IRQ_UNTESTED,
			!pdev->dev.driver && !mp_irq_request(irq, per_cpu_ptr(&mp_cores, cpu)));
	}
}

static void mp_add_node(struct device_node *np)
{
	struct mp_node *node = &mp_nodes[mp_nr_nodes];
	unsigned int cpu;

	if (IS_ENABLED(CONFIG_ARM) && of_property_read_bool(np, "secure-reg-access"))
		for_each_possible_cpu(cpu)
			per_cpu(mp_cores, cpu).info.flags |= MINIPMU_CORE_SECURE_ACCESS;

	/* There is no device if its parent bus has no driver. */
	node->pdev = of_find_device_by_node(np);
	if (!node->pdev) {
		mp_wire_rest(MINIPMU_IRQ_UNAVAILABLE);
		return;
	}
	mp_nr_nodes++;
	mp_wire_node(node);

	node->enabled_pm = !pm_runtime_enabled(&node->pdev->dev);
	if (node->enabled_pm)
		pm_runtime_enable(&node->pdev->dev);
}

void mp_board_init(void)
{
	struct device_node *np;

	mp_wire_rest(MINIPMU_IRQ_NO_NODE);
	for_each_node_with_property(np, "compatible")
		if (mp_nr_nodes < MP_MAX_NODES && mp_is_pmu_node(np))
			mp_add_node(np);
}

void mp_board_exit(void)
{
	struct mp_node *node;
	unsigned int id;

	for_each_possible_cpu(id) {
		struct mp_core *core = per_cpu_ptr(&mp_cores, id);

		if (core->irq_is_ours && !irq_is_percpu_devid(core->irq))
			mp_irq_free(core->irq, core);
	}
	for (node = mp_nodes; node < mp_nodes + mp_nr_nodes; node++) {
		if (node->percpu_irq)
			mp_flow_free(node->percpu_irq);
		if (node->enabled_pm)
			pm_runtime_disable(&node->pdev->dev);
		put_device(&node->pdev->dev);
	}
}

static void mp_power_off_nodes(unsigned int nr)
{
	while (nr--)
		pm_runtime_put_sync(&mp_nodes[nr].pdev->dev);
}

/* On TI's chips the PMU works only while its parent, the debug domain, is awake. */
int mp_board_power_on(void)
{
	unsigned int i;
	int err;

	for (i = 0; i < mp_nr_nodes; i++) {
		err = mp_fault_error() ?: pm_runtime_resume_and_get(&mp_nodes[i].pdev->dev);
		if (err) {
			mp_power_off_nodes(i);
			return err;
		}
	}
	/* Some of their idle states take the core's power, with no notifier to say so. */
	if (of_machine_is_compatible("ti,omap3") || of_machine_is_compatible("ti,am33xx") ||
	    of_machine_is_compatible("ti,omap4"))
		cpu_latency_qos_add_request(&mp_latency, 0);
	return 0;
}

void mp_board_power_off(void)
{
	if (cpu_latency_qos_request_active(&mp_latency))
		cpu_latency_qos_remove_request(&mp_latency);
	mp_power_off_nodes(mp_nr_nodes);
}
