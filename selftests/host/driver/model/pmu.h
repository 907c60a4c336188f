/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MODEL_PMU_H
#define MODEL_PMU_H

#include "model.h"

#define NEVER U64_MAX

/* What the core is doing, as far as its counters can tell. */
struct pmu_load {
	double cycles_per_ns;
	double misses_per_ns;
	bool user;
};

/* The model's time, and the faults that are on. */
extern struct pmu_world {
	u64 now;
	u32 random;
	struct pmu_load in_kernel;	/* while the driver runs */
	u64 line_delay_ns;
	unsigned int loses_first;
	unsigned int loses_one_in;
	u64 flags_lost;
	double events;			/* counted for a meter */
} world;

void pmu_power_up(void);
double pmu_run(u64 ns, const struct pmu_load *load);
u64 pmu_next_interrupt(const struct pmu_load *load);

#endif
