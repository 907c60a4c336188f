// SPDX-License-Identifier: GPL-2.0
#include "usage.h"

/* From any CPU; each is one word, or is cut to one. */
struct mp_usage mp_usage_of(const struct task_struct *task)
{
	return (struct mp_usage){
		.switches = data_race(task->nvcsw + task->nivcsw),
		.migrations = data_race(task->se.nr_migrations),
		.faults = data_race(task->min_flt + task->maj_flt),
	};
}

void mp_usage_add(struct minipmu_usage *total, const struct mp_usage *from,
		  const struct mp_usage *to)
{
	total->context_switches += to->switches - from->switches;
	total->cpu_migrations += to->migrations - from->migrations;
	total->page_faults += to->faults - from->faults;
}
