// SPDX-License-Identifier: GPL-2.0
/* The faults of real boards, made to order. Only in a test build. */
#include <linux/atomic.h>
#include <linux/errno.h>
#include <linux/math64.h>
#include <linux/moduleparam.h>

#include "inject.h"

#define MP_LITTLE_COUNTERS 3

static unsigned int fail_step;
module_param(fail_step, uint, 0644);
MODULE_PARM_DESC(fail_step, "count down at each step that needs memory, and fail it at zero");

static unsigned int drop_one_in;
module_param(drop_one_in, uint, 0644);
MODULE_PARM_DESC(drop_one_in, "lose one overflow interrupt in this many");

static unsigned int clock_step_ns;
module_param(clock_step_ns, uint, 0644);
MODULE_PARM_DESC(clock_step_ns, "make the clock tick this coarsely");

static unsigned int little_cpus;
module_param(little_cpus, uint, 0444);
MODULE_PARM_DESC(little_cpus, "mask of CPUs that pose as another, smaller kind of core");

static bool user_events_only;
module_param(user_events_only, bool, 0444);
MODULE_PARM_DESC(user_events_only, "pose as a board whose events count in user mode only");

/* No fault, but the bench wants it. It is exact while only one core measures. */
unsigned int mp_fault_accesses;
module_param_named(accesses, mp_fault_accesses, uint, 0644);
MODULE_PARM_DESC(accesses, "reads and writes of the PMU's registers so far");

int mp_fault_error(void)
{
	return fail_step && !--fail_step ? -ENOMEM : 0;
}

/* Whether to ignore this overflow interrupt. */
bool mp_fault_drop(void)
{
	static atomic_t overflows;
	unsigned int one_in = READ_ONCE(drop_one_in);

	return one_in && (unsigned int)atomic_inc_return(&overflows) % one_in == 0;
}

u64 mp_fault_clock(u64 ns)
{
	u32 step = READ_ONCE(clock_step_ns);

	return step ? div_u64(ns, step) * step : ns;
}

void mp_fault_disguise(struct minipmu_core *info)
{
	if (user_events_only)
		info->flags |= MINIPMU_CORE_USER_EVENTS_ONLY;
	if (info->cpu >= 32 || !(little_cpus & BIT(info->cpu)))
		return;
	/* A Cortex-A8 never has a sibling, so it differs from every core that does. */
	info->midr = 0x410fc080;
	info->nr_counters = min_t(u32, info->nr_counters - 1, MP_LITTLE_COUNTERS);
}
