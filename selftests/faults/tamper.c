// SPDX-License-Identifier: GPL-2.0
/* Someone else who writes the PMU's registers, made to order. Only in a test build. */
#include <linux/cpu_pm.h>
#include <linux/moduleparam.h>

#include "../../driver/seat.h"
#include "inject.h"
#include "tamper_ioctl.h"

#define MP_RUBBISH 0xa5a5a5a5

static bool stuck_line;
module_param(stuck_line, bool, 0644);
MODULE_PARM_DESC(stuck_line, "keep our own interrupt high after it is served");

/* Overflow the last event counter, which the test leaves free, with no seat on it. */
void mp_tamper_stick(struct mp_core *core)
{
	u32 index = core->info.nr_counters - 1;

	if (!READ_ONCE(stuck_line) || !core->usable)
		return;
	mp_regs_swap_counter(index, -1);
	mp_write(pmxevtyper, MP_CODE_SW_INCR);
	mp_write(pmintenset, BIT(index));
	mp_write(pmcntenset, BIT(index));
	isb();
	mp_write(pmswinc, BIT(index));
	isb();
	mp_write(pmcntenclr, BIT(index));
}

static void mp_tamper_set_types(struct mp_core *core, u32 counters, u32 type)
{
	u32 index;

	for (index = 0; index < core->info.nr_counters; index++) {
		if (counters & BIT(index)) {
			mp_regs_swap_counter(index, MP_RUBBISH);
			mp_write(pmxevtyper, type);
		}
	}
}

static int mp_tamper_power_down(struct mp_core *core)
{
	int err = cpu_pm_enter();

	if (err)
		return err;
	mp_write(pmcr, 0);
	mp_write(pmuserenr, 0);
	mp_write(pmintenclr, U32_MAX);
	mp_write(pmcntenclr, U32_MAX);
	mp_write(pmcntenset, MP_RUBBISH);
	mp_tamper_set_types(core, U32_MAX, MINIPMU_CODE_CYCLES);
	mp_regs_swap_counter(MINIPMU_INDEX_CYCLES, MP_RUBBISH);
	return cpu_pm_exit();
}

static int mp_tamper_with(struct mp_core *core, enum mp_test_register which)
{
	switch (which) {
	case MP_TEST_PMCR:
		mp_write(pmcr, mp_read(pmcr) & ~MP_PMCR_E);
		return 0;
	case MP_TEST_ENABLES:
		mp_write(pmcntenclr, core->usable);
		return 0;
	case MP_TEST_TYPES:
		mp_tamper_set_types(core, core->usable, MINIPMU_CODE_INSTRUCTIONS);
		return 0;
	case MP_TEST_USERENR:
		mp_write(pmuserenr, mp_read(pmuserenr) ^ MP_USERENR_ALL);
		return 0;
	default:
		return -EINVAL;
	}
}

/* Bit 31 is moved to bit 30, which no core here has, to stay clear of the errors. */
static int mp_tamper_register(enum mp_test_register which)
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

static void mp_tamper_stall(struct mp_core *core, u32 ms)
{
	struct mp_seat *seat;

	mp_seat_for_each(seat, core)
		seat->updated_ns -= (u64)ms * NSEC_PER_MSEC;
}

static void mp_tamper_increment(const struct mp_core *core, unsigned long times)
{
	/* So that a board which only poses as such a one behaves like it. */
	if (core->info.flags & MINIPMU_CORE_USER_EVENTS_ONLY)
		return;
	/* The caller's counters may have been enabled by a switch just now. */
	isb();
	for (times = min(times, 10000UL); times; times--)
		mp_write(pmswinc, core->usable & ~MP_CYCLES);
}

long mp_tamper_ioctl(unsigned int cmd, unsigned long arg)
{
	struct mp_core *core;
	long ret = 0;

	local_irq_disable();
	core = this_cpu_ptr(&mp_cores);
	if (cmd == MP_TEST_IOC_INCREMENT)
		mp_tamper_increment(core, arg);
	else if (cmd == MP_TEST_IOC_POWER_DOWN)
		ret = IS_ENABLED(CONFIG_CPU_PM) ? mp_tamper_power_down(core) : -EOPNOTSUPP;
	else if (cmd == MP_TEST_IOC_TAMPER)
		ret = mp_tamper_with(core, arg);
	else if (cmd == MP_TEST_IOC_REGISTER)
		ret = mp_tamper_register(arg);
	else if (cmd == MP_TEST_IOC_STALL)
		mp_tamper_stall(core, arg);
	else
		ret = -ENOTTY;
	local_irq_enable();
	return ret;
}
