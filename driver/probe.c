// SPDX-License-Identifier: GPL-2.0
/* What a core's PMU is, and whether it works. All in that core's hotplug thread. */
#include <linux/bitfield.h>
#include <linux/delay.h>

#include "event.h"
#include "probe.h"

#define MP_TEST_CYCLES		256
#define MP_TEST_OVERFLOWS	3
#define MP_TEST_WAIT_US		2000
#define MP_TEST_CLOCK_US	500

/* The hotplug lock covers these. */
static u32 mp_kind_midrs[MINIPMU_MAX_KINDS];
static unsigned int mp_nr_kinds;

static int mp_probe_kind(u32 midr)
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

static u32 mp_probe_all_counters(const struct minipmu_core *info)
{
	return (BIT(info->nr_counters) - 1) | MP_CYCLES;
}

/* Returns whether the core has a PMU that we can drive. */
bool mp_probe_identify(struct mp_core *core)
{
	struct minipmu_core *info = &core->info;
	unsigned int version = mp_pmu_version();
	int kind;

	if (info->pmu_version)
		return true;
	/* PMCR may read even when there is no PMU: only the ID registers can tell. */
	if (!version || version == MP_PMU_VENDOR)
		return false;

	info->midr = read_cpuid_id();
	info->nr_counters = FIELD_GET(MP_PMCR_N, mp_read(pmcr));
	mp_fault_disguise(info);
	kind = mp_probe_kind(info->midr);
	if (kind < 0)
		return false;
	info->kind = kind;

	if (mp_has_filter(version))
		info->flags |= MINIPMU_CORE_FILTER;
	if (version >= MP_PMU_V3) {
		info->flags |= MINIPMU_CORE_COMMON_EVENTS;
		info->common_events = mp_read(pmceid0) | (u64)mp_read(pmceid1) << 32;
	}
	WRITE_ONCE(mp_core_common_counters,
		   mp_core_common_counters & mp_probe_all_counters(info));
	info->pmu_version = version;
	return true;
}

static void mp_probe_set_type(const struct minipmu_core *info, u32 index, u16 code)
{
	const struct minipmu_event event = { .code = code };
	u32 type;

	mp_event_type(&event, info, &type);
	if (index != MINIPMU_INDEX_CYCLES) {
		mp_regs_select(index);
		mp_write(pmxevtyper, type);
	} else if (info->flags & MINIPMU_CORE_FILTER) {
		mp_regs_set_cycle_filter(type & ~MP_TYPE_CODE);
	}
	isb();
}

/* Software increment is the one event that every core has. */
static bool mp_probe_counts(const struct minipmu_core *info, u32 index, u16 code)
{
	u32 before;

	mp_probe_set_type(info, index, code);
	before = mp_regs_read_counter(index);
	mp_write(pmcntenset, BIT(index));
	isb();
	mp_write(pmswinc, BIT(index) & ~MP_CYCLES);
	udelay(2);
	mp_write(pmcntenclr, BIT(index));
	isb();
	return mp_regs_read_counter(index) != before;
}

/* Where debug authentication forbids it, event counters stand still and cycles go on. */
static void mp_probe_counters(struct mp_core *core)
{
	struct minipmu_core *info = &core->info;
	u32 spare = mp_probe_all_counters(info) & ~(core->reserved | MP_CYCLES);

	if (mp_probe_counts(info, MINIPMU_INDEX_CYCLES, MINIPMU_CODE_CYCLES))
		info->flags |= MINIPMU_CORE_CYCLES_COUNT;
	if (spare && mp_probe_counts(info, __ffs(spare), MP_CODE_SW_INCR))
		info->flags |= MINIPMU_CORE_EVENTS_COUNT;
	else if (info->flags & MINIPMU_CORE_SECURE_ACCESS)
		info->flags |= MINIPMU_CORE_USER_EVENTS_ONLY;
	if (spare && mp_probe_counts(info, __ffs(spare), MINIPMU_CODE_CYCLES))
		info->flags |= MINIPMU_CORE_SPARE_CYCLES;
	info->flags |= MINIPMU_CORE_TESTED;
}

/* Start the cycle counter, just short of an overflow if the interrupt is yet to be seen. */
static void mp_probe_run_cycles(struct mp_core *core)
{
	if (core->info.irq == MINIPMU_IRQ_UNTESTED) {
		mp_write(pmcntenclr, MP_CYCLES);
		mp_regs_mask_overflows(MP_CYCLES);
		mp_regs_swap_counter(MINIPMU_INDEX_CYCLES, -MP_TEST_CYCLES);
		isb();
		core->armed = MP_CYCLES;
		mp_write(pmintenset, MP_CYCLES);
	}
	mp_write(pmcntenset, MP_CYCLES);
}

/* Keep the cycles coming, and look at them, until mp_irq_service() has seen the overflow. */
static bool mp_probe_wait(struct mp_core *core)
{
	unsigned int us;

	for (us = 0; us < MP_TEST_WAIT_US; us++) {
		if (READ_ONCE(core->info.irq) != MINIPMU_IRQ_UNTESTED)
			return true;
		udelay(1);
		mp_regs_read_counter(MINIPMU_INDEX_CYCLES);
	}
	return false;
}

/* The Cortex-A8 loses an overflow now and then, so one silence proves nothing. */
static void mp_probe_interrupt(struct mp_core *core)
{
	unsigned int tries = MP_TEST_OVERFLOWS;
	bool decided = false;

	while (!decided && tries-- && mp_core_is_ours(core)) {
		mp_probe_run_cycles(core);
		local_irq_enable();
		decided = mp_probe_wait(core);
		local_irq_disable();
	}
}

/*
 * The rate of the running cycle counter, and the size of the clock's steps. The
 * two are read together as the clock moves, so that a 32 kHz one will do.
 */
static void mp_probe_clock(struct mp_core *core)
{
	u64 first_ns = 0, last_ns = mp_core_now(), now;
	u32 first = 0, last = 0, cycles, moves = 0;
	unsigned int us;

	for (us = 0; us < MP_TEST_CLOCK_US; us++) {
		udelay(1);
		local_irq_disable();
		now = mp_core_now();
		cycles = mp_read(pmccntr);
		local_irq_enable();
		if (now == last_ns)
			continue;
		last_ns = now;
		last = cycles;
		if (!moves++) {
			first_ns = now;
			first = cycles;
		}
	}
	if (moves < 2)
		return;
	core->clock = mp_rate_scale(last - first, MP_RATE_1GHZ, last_ns - first_ns) ?: core->clock;
	/* A timer on a coarse clock fires a step late, and no sooner than a few steps on. */
	if (moves < us / 2)
		core->timer_grain_ns = mp_rate_scale(last_ns - first_ns, 4, moves - 1);
}

/* The core is programmed, and has no usable counters yet. */
void mp_probe_test(struct mp_core *core)
{
	struct minipmu_core *info = &core->info;
	bool running = false;

	preempt_disable();
	local_irq_disable();
	if (!(info->flags & MINIPMU_CORE_TESTED) && mp_core_is_ours(core)) {
		mp_probe_counters(core);
		running = info->flags & MINIPMU_CORE_CYCLES_COUNT;
	}
	if (running) {
		mp_probe_interrupt(core);
		local_irq_enable();
		mp_probe_clock(core);
		local_irq_disable();
	}

	if (!mp_core_is_ours(core)) {
		if (running)
			info->flags &= ~MINIPMU_CORE_TESTED;
	} else {
		if (running && info->irq == MINIPMU_IRQ_UNTESTED)
			info->irq = MINIPMU_IRQ_SILENT;
		mp_core_clear(core);
	}
	local_irq_enable();
	preempt_enable();
}

/* The counters that passed the test, less the guard's. */
u32 mp_probe_usable(struct mp_core *core)
{
	struct minipmu_core *info = &core->info;
	u32 usable = mp_probe_all_counters(info) & ~core->reserved;

	if (!(info->flags & MINIPMU_CORE_CYCLES_COUNT))
		usable &= ~MP_CYCLES;
	if (!(info->flags & MP_CORE_HAS_EVENTS))
		usable &= MP_CYCLES;
	info->nr_usable = hweight32(usable & ~MP_CYCLES);
	return usable;
}
