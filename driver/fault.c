// SPDX-License-Identifier: GPL-2.0
/* The faults of real boards, made to order. Only in a test build. */
#include <linux/cpu_pm.h>
#include <linux/math64.h>
#include <linux/moduleparam.h>

#include "driver.h"
#include "fault_ioctl.h"

#define MP_RUBBISH		0xa5a5a5a5
#define MP_LITTLE_COUNTERS	3

static unsigned int fail_step;
module_param(fail_step, uint, 0644);
MODULE_PARM_DESC(fail_step, "count down at each step that needs memory, and fail it at zero");

static unsigned int drop_one_in;
module_param(drop_one_in, uint, 0644);
MODULE_PARM_DESC(drop_one_in, "lose one overflow interrupt in this many");

static bool stuck_line;
module_param(stuck_line, bool, 0644);
MODULE_PARM_DESC(stuck_line, "keep our own interrupt high after it is served");

static unsigned int clock_step_ns;
module_param(clock_step_ns, uint, 0644);
MODULE_PARM_DESC(clock_step_ns, "make the clock tick this coarsely");

static unsigned int little_cpus;
module_param(little_cpus, uint, 0444);
MODULE_PARM_DESC(little_cpus, "mask of CPUs that pose as another, smaller kind of core");

static bool user_events_only;
module_param(user_events_only, bool, 0444);
MODULE_PARM_DESC(user_events_only, "pose as a board whose events count in user mode only");

int mp_fault_error(void)
{
	return fail_step && !--fail_step ? -ENOMEM : 0;
}

bool mp_fault_drop(struct mp_core *core)
{
	static atomic_t overflows;
	unsigned int one_in = READ_ONCE(drop_one_in);

	return one_in && (unsigned int)atomic_inc_return(&overflows) % one_in == 0;
}

/* Overflow the last event counter, which the test leaves free, with no seat on it. */
void mp_fault_stick(struct mp_core *core)
{
	u32 index = core->info.nr_counters - 1;

	if (!READ_ONCE(stuck_line) || !core->usable)
		return;
	mp_swap_counter(index, -1);
	mp_write(pmxevtyper, MP_CODE_SW_INCR);
	mp_write(pmintenset, BIT(index));
	mp_write(pmcntenset, BIT(index));
	isb();
	mp_write(pmswinc, BIT(index));
	isb();
	mp_write(pmcntenclr, BIT(index));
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
	/* A Cortex-A7 beside an A15, or an A35 beside an A53. */
	info->midr = IS_ENABLED(CONFIG_ARM64) ? 0x410fd040 : 0x410fc070;
	info->nr_counters = MP_LITTLE_COUNTERS;
}

static void mp_fault_set_types(struct mp_core *core, u32 counters, u32 type)
{
	u32 index;

	for (index = 0; index < core->info.nr_counters; index++) {
		if (counters & BIT(index)) {
			mp_swap_counter(index, MP_RUBBISH);
			mp_write(pmxevtyper, type);
		}
	}
}

static int mp_fault_power_down(struct mp_core *core)
{
	int err = cpu_pm_enter();

	if (err)
		return err;
	mp_write(pmcr, 0);
	mp_write(pmuserenr, 0);
	mp_write(pmintenclr, U32_MAX);
	mp_write(pmcntenclr, U32_MAX);
	mp_write(pmcntenset, MP_RUBBISH);
	mp_fault_set_types(core, U32_MAX, MINIPMU_CODE_CYCLES);
	mp_swap_counter(MINIPMU_INDEX_CYCLES, MP_RUBBISH);
	return cpu_pm_exit();
}

static int mp_fault_tamper(struct mp_core *core, enum mp_test_register which)
{
	switch (which) {
	case MP_TEST_PMCR:
		mp_write(pmcr, mp_read(pmcr) & ~MP_PMCR_E);
		return 0;
	case MP_TEST_ENABLES:
		mp_write(pmcntenclr, core->usable);
		return 0;
	case MP_TEST_TYPES:
		mp_fault_set_types(core, core->usable, MINIPMU_CODE_INSTRUCTIONS);
		return 0;
	case MP_TEST_USERENR:
		mp_write(pmuserenr, mp_read(pmuserenr) ^ MP_USERENR_ALL);
		return 0;
	default:
		return -EINVAL;
	}
}

/* Bit 31 is moved to bit 30, which no core here has, to stay clear of the errors. */
static int mp_fault_register(enum mp_test_register which)
{
	u32 value;

	switch (which) {
	case MP_TEST_PMCR:
		return mp_read(pmcr) & 0xffff;
	case MP_TEST_USERENR:
		return mp_read(pmuserenr);
	case MP_TEST_ENABLES:
		value = mp_read(pmcntenset);
		break;
	case MP_TEST_INTERRUPTS:
		value = mp_read(pmintenset);
		break;
	default:
		return -EINVAL;
	}
	return (value & ~MP_CYCLES) | (value & MP_CYCLES) >> 1;
}

static void mp_fault_stall(struct mp_core *core, u32 ms)
{
	struct mp_seat *seat;

	list_for_each_entry(seat, &core->seats, node)
		seat->updated_ns -= (u64)ms * NSEC_PER_MSEC;
}

static void mp_fault_increment(const struct mp_core *core, unsigned long times)
{
	/* The caller's counters may have been enabled by a switch just now. */
	isb();
	for (times = min(times, 10000UL); times; times--)
		mp_write(pmswinc, core->usable & ~MP_CYCLES);
}

long mp_fault_ioctl(unsigned int cmd, unsigned long arg)
{
	struct mp_core *core;
	long ret = 0;

	local_irq_disable();
	core = this_cpu_ptr(&mp_cores);
	if (cmd == MP_TEST_IOC_INCREMENT)
		mp_fault_increment(core, arg);
	else if (cmd == MP_TEST_IOC_POWER_DOWN)
		ret = IS_ENABLED(CONFIG_CPU_PM) ? mp_fault_power_down(core) : -EOPNOTSUPP;
	else if (cmd == MP_TEST_IOC_TAMPER)
		ret = mp_fault_tamper(core, arg);
	else if (cmd == MP_TEST_IOC_REGISTER)
		ret = mp_fault_register(arg);
	else if (cmd == MP_TEST_IOC_STALL)
		mp_fault_stall(core, arg);
	else
		ret = -ENOTTY;
	local_irq_enable();
	return ret;
}
