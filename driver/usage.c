// SPDX-License-Identifier: GPL-2.0
#include "usage.h"

/* From any CPU; each is one word, or is cut to one. */
struct mp_usage mp_usage_of(const struct task_struct *task)
{
	return (struct mp_usage){
		.switches = READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw),
		.migrations = READ_ONCE(task->se.nr_migrations),
		.faults = READ_ONCE(task->min_flt) + READ_ONCE(task->maj_flt),
	};
}

void mp_usage_add(struct minipmu_usage *total, const struct mp_usage *from,
		  const struct mp_usage *to)
{
	total->context_switches += to->switches - from->switches;
	total->cpu_migrations += to->migrations - from->migrations;
	total->page_faults += to->faults - from->faults;
}
