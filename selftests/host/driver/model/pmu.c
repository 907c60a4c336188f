// SPDX-License-Identifier: GPL-2.0
/* The model's PMU. It wakes up full of rubbish, and every access to it takes time. */
#include <math.h>

#include "pmu.h"
#include "regs.h"

#define EVENT_COUNTERS	4
#define ALL_COUNTERS	(MP_CYCLES | (BIT(EVENT_COUNTERS) - 1))
#define ACCESS_NS	50
#define WRAP		4294967296.0

struct pmu_world world;
bool model_is_a8;

static struct {
	u32 pmcr, enabled, interrupts, flags, selected, userenr;
	u32 types[32];
	double values[32];
	u64 line_rises_ns;
} pmu;

#define for_each_counter(index, bits) \
	for (u32 left = (bits), index; left && (index = __ffs(left), true); left &= left - 1)

/* A linear congruential generator, unlike the driver's. */
u32 get_random_u32(void)
{
	world.random = world.random * 1664525 + 1013904223;
	return world.random ^ world.random >> 16;
}

void pmu_power_up(void)
{
	pmu.pmcr = get_random_u32() & MP_PMCR_E;
	pmu.enabled = get_random_u32() & ALL_COUNTERS;
	pmu.interrupts = get_random_u32() & ALL_COUNTERS;
	pmu.flags = get_random_u32() & ALL_COUNTERS;
	pmu.userenr = get_random_u32() & MP_USERENR_ALL;
	pmu.line_rises_ns = 0;
	for_each_counter(index, ALL_COUNTERS) {
		pmu.types[index] = get_random_u32();
		pmu.values[index] = get_random_u32();
	}
	if (model_is_a8)
		pmu.types[MINIPMU_INDEX_CYCLES] = 0;
	/* A borrowed PMU is running, and its guard counts software increments. */
	pmu.types[0] = MP_CODE_SW_INCR;
}

static double pmu_rate(u32 index, const struct pmu_load *load)
{
	u32 type = pmu.types[index];

	if (!(pmu.pmcr & MP_PMCR_E) ||
	    type & (load->user ? MP_TYPE_SKIP_USER : MP_TYPE_SKIP_KERNEL))
		return 0;
	if (index == MINIPMU_INDEX_CYCLES || (u16)type == MINIPMU_CODE_CYCLES)
		return load->cycles_per_ns;
	return (u16)type == MODEL_MISSES ? load->misses_per_ns : 0;
}

/* The events of the last @ns. */
static void pmu_count(u32 index, double events, u64 ns)
{
	pmu.values[index] += events;
	if (pmu.values[index] < WRAP)
		return;
	pmu.values[index] = fmod(pmu.values[index], WRAP);
	if (world.flags_lost < world.loses_first ||
	    (world.loses_one_in && !(get_random_u32() % world.loses_one_in))) {
		world.flags_lost++;
		return;
	}
	if (!(pmu.flags & pmu.interrupts))
		pmu.line_rises_ns = world.now - (u64)(ns * pmu.values[index] / events) +
				    get_random_u32() % world.line_delay_ns;
	pmu.flags |= BIT(index);
}

/* Let time pass. Returns what was counted. */
double pmu_run(u64 ns, const struct pmu_load *load)
{
	double all = 0;

	world.now += ns;
	for_each_counter(index, pmu.enabled) {
		double events = ns * pmu_rate(index, load);

		pmu_count(index, events, ns);
		all += events;
	}
	world.events += all;
	return all;
}

/* When the line is high; or else just when a counter overflows, after which ask again. */
u64 pmu_next_interrupt(const struct pmu_load *load)
{
	double soonest_ns = 1e18;

	if (pmu.flags & pmu.interrupts)
		return pmu.line_rises_ns;
	for_each_counter(index, pmu.enabled & pmu.interrupts)
		if (pmu_rate(index, load))
			soonest_ns = fmin(soonest_ns,
					  (WRAP - pmu.values[index]) / pmu_rate(index, load));
	return world.now + 1 + (u64)soonest_ns;
}

u32 model_read(enum model_register name)
{
	pmu_run(ACCESS_NS, &world.in_kernel);
	switch (name) {
	case MODEL_pmcr:
		return pmu.pmcr | EVENT_COUNTERS << __ffs(MP_PMCR_N);
	case MODEL_pmcntenset:
		return pmu.enabled;
	case MODEL_pmovsclr:
		return pmu.flags;
	case MODEL_pmuserenr:
		return pmu.userenr;
	case MODEL_pmccntr:
		return pmu.values[MINIPMU_INDEX_CYCLES];
	case MODEL_pmccfiltr:
		return pmu.types[MINIPMU_INDEX_CYCLES];
	case MODEL_pmxevcntr:
		return pmu.values[pmu.selected];
	case MODEL_pmxevtyper:
		return pmu.types[pmu.selected];
	default:
		__builtin_trap();
	}
}

/* An event that is under way still counts. */
static void pmu_set(u32 index, u32 value)
{
	pmu.values[index] = value + fmod(pmu.values[index], 1);
}

void model_write(enum model_register name, u32 value)
{
	pmu_run(ACCESS_NS, &world.in_kernel);
	switch (name) {
	case MODEL_pmcr:
		pmu.pmcr = value & MP_PMCR_E;
		break;
	case MODEL_pmcntenset:
		pmu.enabled |= value & ALL_COUNTERS;
		break;
	case MODEL_pmcntenclr:
		pmu.enabled &= ~value;
		break;
	case MODEL_pmintenset:
		pmu.interrupts |= value & ALL_COUNTERS;
		break;
	case MODEL_pmintenclr:
		pmu.interrupts &= ~value;
		break;
	case MODEL_pmovsclr:
		pmu.flags &= ~value;
		break;
	case MODEL_pmswinc:
		for_each_counter(index, value & pmu.enabled)
			pmu_count(index, (u16)pmu.types[index] == MP_CODE_SW_INCR, 0);
		break;
	case MODEL_pmselr:
		pmu.selected = value;
		break;
	case MODEL_pmuserenr:
		pmu.userenr = value;
		break;
	case MODEL_pmccntr:
		/* Its manual calls a write to the running counter unpredictable. */
		if (!(model_is_a8 && pmu.enabled & MP_CYCLES))
			pmu_set(MINIPMU_INDEX_CYCLES, value);
		break;
	case MODEL_pmccfiltr:
		pmu.types[MINIPMU_INDEX_CYCLES] = value;
		break;
	case MODEL_pmxevcntr:
		pmu_set(pmu.selected, value);
		break;
	case MODEL_pmxevtyper:
		pmu.types[pmu.selected] = value;
		break;
	default:
		__builtin_trap();
	}
}
