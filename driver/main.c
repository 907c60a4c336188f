// SPDX-License-Identifier: GPL-2.0
/* minipmu: a minimal driver for the performance counters of ARMv7 and ARMv8. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

#include "chardev.h"
#include "claim.h"
#include "core.h"

/* Say what was found, once for each kind of core. Returns whether there is any. */
static bool __init mp_announce(void)
{
	unsigned long kinds = 0;
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		const struct minipmu_core *info = &per_cpu(mp_cores, cpu).info;

		if (!info->pmu_version || __test_and_set_bit(info->kind, &kinds))
			continue;
		pr_info("CPU%u: MIDR %08x, PMUv%u, %u event counters, %s; samples by %s\n",
			cpu, info->midr, min(info->pmu_version, MP_PMU_V3), info->nr_counters,
			info->flags & MINIPMU_CORE_BORROWED ? "borrowed" : "owned",
			info->irq == MINIPMU_IRQ_WORKS ? "interrupt" : "timer");
	}
	return kinds;
}

static int __init mp_init(void)
{
	int err;

	err = mp_claim_init();
	if (err)
		return err;

	if (mp_announce()) {
		err = mp_chardev_init();
	} else {
		pr_err("no PMU: the ID registers show none; a hypervisor may be hiding it\n");
		err = -ENODEV;
	}
	if (err)
		mp_claim_exit();
	return err;
}
module_init(mp_init);

static void __exit mp_exit(void)
{
	mp_chardev_exit();
	mp_claim_exit();
}
module_exit(mp_exit);

MODULE_DESCRIPTION("Minimal ARMv7 and ARMv8 performance counter driver");
MODULE_LICENSE("GPL");
