// SPDX-License-Identifier: GPL-2.0
/* What a core's PMU is, and whether it works. All in that core's hotplug thread. */
#include <linux/bitfield.h>
#include <linux/delay.h>
#include <linux/moduleparam.h>

#include "driver.h"

#define MP_TEST_CYCLES		256
#define MP_TEST_WAIT_US		2000

static bool user_access;
module_param(user_access, bool, 0644);
MODULE_PARM_DESC(user_access, "allow direct reads on ARMv7, where they also allow writes");

/* The counters that every core seen so far has. */
u32 mp_common_counters = U32_MAX;

/* The hotplug lock covers these. */
static u32 mp_kind_midrs[MINIPMU_MAX_KINDS];
static unsigned int mp_nr_kinds;

static int mp_kind_of(u32 midr)
{
	unsigned int kind;

	/* Steppings of one model count the same events. */
	midr &= ~(GENMASK(23, 20) | GENMASK(3, 0));
	for (kind = 0; kind < mp_nr_kinds; kind++)
		if (mp_kind_midrs[kind] == midr)
			return kind;
	if (kind == MINIPMU_MAX_KINDS)
		return -ENOSPC;
	mp_kind_midrs[mp_nr_kinds++] = midr;
	return kind;
}

static u32 mp_all_counters(const struct minipmu_core *core)
{
	return (BIT(core->nr_counters) - 1) | MP_CYCLES;
}

/* Returns whether the core has a PMU that we can drive. */
bool mp_probe_identify(struct mp_cpu *cpu)
{
	struct minipmu_core *core = &cpu->info;
	unsigned int version = mp_pmu_version();
	int kind;

	if (core->pmu_version)
		return true;
	/* PMCR may read even when there is no PMU: only the ID registers can tell. */
	if (!version || version == MP_PMU_VENDOR)
		return false;

	core->midr = read_cpuid_id();
	core->nr_counters = FIELD_GET(MP_PMCR_N, mp_read(pmcr));
	mp_fault_disguise(core);
	kind = mp_kind_of(core->midr);
	if (kind < 0)
		return false;
	core->kind = kind;

	if (mp_has_filter(version))
		core->flags |= MINIPMU_CORE_FILTER;
	if (version >= MP_PMU_V3) {
		core->flags |= MINIPMU_CORE_COMMON_EVENTS;
		core->common_events = mp_read(pmceid0) | (u64)mp_read(pmceid1) << 32;
	}
	WRITE_ONCE(mp_common_counters, mp_common_counters & mp_all_counters(core));
	core->pmu_version = version;
	return true;
}

enum minipmu_direct mp_probe_direct(const struct mp_cpu *cpu)
{
	if (cpu->userenr_on == MP_USERENR_ALL && !READ_ONCE(user_access))
		return MINIPMU_DIRECT_NEEDS_PARAMETER;
	return cpu->userenr_on ? MINIPMU_DIRECT_ON : MINIPMU_DIRECT_BORROWED;
}

static void mp_test_set_type(const struct minipmu_core *core, u32 index, u16 code)
{
	const struct minipmu_event event = { .code = code };
	u32 type;

	mp_event_type(&event, core, &type);
	if (index != MINIPMU_INDEX_CYCLES) {
		mp_select(index);
		mp_write(pmxevtyper, type);
	} else if (core->flags & MINIPMU_CORE_FILTER) {
		mp_set_cycle_filter(type & ~MP_TYPE_CODE);
	}
	isb();
}

/* Software increment is the one event that every core has. */
static bool mp_test_counts(const struct minipmu_core *core, u32 index, u16 code)
{
	u32 before;

	mp_test_set_type(core, index, code);
	before = mp_read_counter(index);
	mp_write(pmcntenset, BIT(index));
	isb();
	mp_write(pmswinc, BIT(index) & ~MP_CYCLES);
	udelay(2);
	mp_write(pmcntenclr, BIT(index));
	isb();
	return mp_read_counter(index) != before;
}

/* Where debug authentication forbids it, event counters stand still and cycles go on. */
static void mp_test_counters(struct mp_cpu *cpu)
{
	struct minipmu_core *core = &cpu->info;
	u32 spare = mp_all_counters(core) & ~(cpu->reserved | MP_CYCLES);

	if (mp_test_counts(core, MINIPMU_INDEX_CYCLES, MINIPMU_CODE_CYCLES))
		core->flags |= MINIPMU_CORE_CYCLES_COUNT;
	if (spare && mp_test_counts(core, __ffs(spare), MP_CODE_SW_INCR))
		core->flags |= MINIPMU_CORE_EVENTS_COUNT;
	else if (core->flags & MINIPMU_CORE_SECURE_ACCESS)
		core->flags |= MINIPMU_CORE_USER_EVENTS_ONLY;
	if (spare && mp_test_counts(core, __ffs(spare), MINIPMU_CODE_CYCLES))
		core->flags |= MINIPMU_CORE_SPARE_CYCLES;
	core->flags |= MINIPMU_CORE_TESTED;
}

static void mp_test_overflow(struct mp_cpu *cpu)
{
	mp_mask_overflows(MP_CYCLES);
	mp_swap_counter(MINIPMU_INDEX_CYCLES, -MP_TEST_CYCLES);
	cpu->armed = MP_CYCLES;
	mp_write(pmintenset, MP_CYCLES);
	mp_write(pmcntenset, MP_CYCLES);
}

/* Keep the cycles coming, and look at them, until mp_irq_serve() has seen the overflow. */
static void mp_test_wait(struct mp_cpu *cpu)
{
	unsigned int us;

	for (us = 0; us < MP_TEST_WAIT_US; us++) {
		if (READ_ONCE(cpu->info.irq) != MINIPMU_IRQ_UNTESTED)
			break;
		udelay(1);
		mp_read_counter(MINIPMU_INDEX_CYCLES);
	}
}

/* The core is programmed, and has no usable counters yet. */
void mp_probe_test(struct mp_cpu *cpu)
{
	bool forced = false;

	preempt_disable();
	local_irq_disable();
	if (!(cpu->info.flags & MINIPMU_CORE_TESTED) && mp_cpu_is_ours(cpu)) {
		mp_test_counters(cpu);
		forced = cpu->info.irq == MINIPMU_IRQ_UNTESTED &&
			 cpu->info.flags & MINIPMU_CORE_CYCLES_COUNT;
	}
	if (forced) {
		mp_test_overflow(cpu);
		local_irq_enable();
		mp_test_wait(cpu);
		local_irq_disable();
	}

	if (!mp_cpu_is_ours(cpu)) {
		if (forced)
			cpu->info.flags &= ~MINIPMU_CORE_TESTED;
	} else {
		if (forced && cpu->info.irq == MINIPMU_IRQ_UNTESTED)
			cpu->info.irq = MINIPMU_IRQ_SILENT;
		mp_cpu_clear(cpu);
	}
	local_irq_enable();
	preempt_enable();
}

/* The counters that passed the test, less the guard's. */
u32 mp_probe_usable(struct mp_cpu *cpu)
{
	struct minipmu_core *core = &cpu->info;
	u32 usable = mp_all_counters(core) & ~cpu->reserved;

	if (!(core->flags & MINIPMU_CORE_CYCLES_COUNT))
		usable &= ~MP_CYCLES;
	if (!(core->flags & MP_CORE_HAS_EVENTS))
		usable &= MP_CYCLES;
	core->nr_usable = hweight32(usable & ~MP_CYCLES);
	return usable;
}
