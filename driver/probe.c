// SPDX-License-Identifier: GPL-2.0
/*
 * What a core's PMU is, and whether it works. Under the hotplug lock, from any CPU:
 * each step is a brief call on that core, with interrupts off.
 */
#include <linux/bitfield.h>
#include <linux/delay.h>
#include <linux/smp.h>

#include "event.h"
#include "probe.h"

#define MP_TEST_CYCLES		256
#define MP_TEST_OVERFLOWS	3
#define MP_TEST_WAIT_US		2000
#define MP_TEST_CLOCK_STEPS	16
#define MP_TEST_STEP_NS		(20 * NSEC_PER_USEC)
#define MP_TEST_STEP_MAX_US	100

/* A test under way. The last four are sums over the steps that time the clock. */
struct mp_probe {
	void (*step)(struct mp_core *core, struct mp_probe *probe);
	u64 ns, cycles;
	u32 moves, looks;
};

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

static void mp_probe_identify_here(void *data)
{
	struct minipmu_core *info = data;
	unsigned int version = mp_pmu_version();
	int kind;

	/* PMCR may read even when there is no PMU: only the ID registers can tell. */
	if (!version || version == MP_PMU_VENDOR)
		return;

	info->midr = read_cpuid_id();
	info->nr_counters = FIELD_GET(MP_PMCR_N, mp_read(pmcr));
	mp_fault_disguise(info);
	kind = mp_probe_kind(info->midr);
	if (kind < 0)
		return;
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
}

/* Returns whether the core has a PMU that we can drive. */
bool mp_probe_identify(struct mp_core *core)
{
	if (!core->info.pmu_version)
		smp_call_function_single(core->info.cpu, mp_probe_identify_here, &core->info, true);
	return core->info.pmu_version;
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
static void mp_probe_counters(struct mp_core *core, struct mp_probe *probe)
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
}

/* The core may go idle after this, so the overflow must have happened. */
static void mp_probe_overflow(struct mp_core *core, struct mp_probe *probe)
{
	unsigned int us;

	mp_regs_swap_counter(MINIPMU_INDEX_CYCLES, -MP_TEST_CYCLES);
	isb();
	core->armed = MP_CYCLES;
	mp_write(pmintenset, MP_CYCLES);
	mp_write(pmcntenset, MP_CYCLES);
	for (us = 0; us < MP_TEST_STEP_MAX_US && !mp_core_has_overflowed(mp_read(pmccntr)); us++)
		udelay(1);
}

/* The cycles and the time are read together as the clock moves, so that a 32 kHz one will do. */
static void mp_probe_clock(struct mp_core *core, struct mp_probe *probe)
{
	u64 first_ns = 0, last_ns = mp_core_now(), now;
	u32 first = 0, last = 0, cycles, moves = 0;
	unsigned int us;

	mp_write(pmcntenset, MP_CYCLES);
	for (us = 0; us < MP_TEST_STEP_MAX_US; us++) {
		udelay(1);
		now = mp_core_now();
		cycles = mp_read(pmccntr);
		if (now == last_ns)
			continue;
		last_ns = now;
		last = cycles;
		if (!moves++) {
			first_ns = now;
			first = cycles;
		} else if (now - first_ns >= MP_TEST_STEP_NS) {
			break;
		}
	}
	probe->looks += us;
	if (moves < 2)
		return;
	probe->ns += last_ns - first_ns;
	probe->cycles += last - first;
	probe->moves += moves - 1;
}

static void mp_probe_conclude(struct mp_core *core, struct mp_probe *probe)
{
	struct minipmu_core *info = &core->info;

	if (info->flags & MINIPMU_CORE_CYCLES_COUNT && info->irq == MINIPMU_IRQ_UNTESTED)
		info->irq = MINIPMU_IRQ_SILENT;
	info->flags |= MINIPMU_CORE_TESTED;
	if (!probe->moves)
		return;
	core->clock = mp_rate_scale(probe->cycles, MP_RATE_1GHZ, probe->ns) ?: core->clock;
	/* A timer on a coarse clock fires a step late, and no sooner than a few steps on. */
	if (probe->moves < probe->looks / 2)
		core->timer_grain_ns = mp_rate_scale(probe->ns, 4, probe->moves);
}

/* A guard that is evicted stays so, and then the test never concludes. */
static void mp_probe_step_here(void *data)
{
	struct mp_core *core = this_cpu_ptr(&mp_cores);
	struct mp_probe *probe = data;

	if (!mp_core_is_ours(core))
		return;
	mp_core_clear(core);
	probe->step(core, probe);
}

static void mp_probe_step(const struct mp_core *core, struct mp_probe *probe,
			  void (*step)(struct mp_core *core, struct mp_probe *probe))
{
	probe->step = step;
	smp_call_function_single(core->info.cpu, mp_probe_step_here, probe, true);
}

/* Until mp_irq_overflow() has seen the overflow. */
static bool mp_probe_irq_is_in_doubt(const struct mp_core *core)
{
	return READ_ONCE(core->info.irq) == MINIPMU_IRQ_UNTESTED && mp_core_is_ours(core);
}

/* The core is programmed, and has no usable counters yet. */
void mp_probe_test(struct mp_core *core)
{
	struct mp_probe probe = {};
	unsigned int i, us;

	mp_probe_step(core, &probe, mp_probe_counters);
	if (core->info.flags & MINIPMU_CORE_CYCLES_COUNT) {
		/* The Cortex-A8 loses an overflow now and then, so one silence proves nothing. */
		for (i = 0; i < MP_TEST_OVERFLOWS && mp_probe_irq_is_in_doubt(core); i++) {
			mp_probe_step(core, &probe, mp_probe_overflow);
			for (us = 0; us < MP_TEST_WAIT_US && mp_probe_irq_is_in_doubt(core); us++)
				udelay(1);
		}
		for (i = 0; i < MP_TEST_CLOCK_STEPS; i++)
			mp_probe_step(core, &probe, mp_probe_clock);
	}
	mp_probe_step(core, &probe, mp_probe_conclude);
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
