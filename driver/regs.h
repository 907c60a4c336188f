/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The PMU's registers. PMSELR is one per core, so whoever selects a counter
 * keeps interrupts off until they are done with it.
 */
#ifndef MP_REGS_H
#define MP_REGS_H

#include <linux/bits.h>
#include <linux/minipmu.h>
#include <linux/types.h>
#include <asm/barrier.h>

#include "fault.h"

#define MP_PMCR_E		BIT(0)
#define MP_PMCR_ZERO_ALL	(BIT(1) | BIT(2))
#define MP_PMCR_LC		BIT(6)
#define MP_PMCR_N		GENMASK(15, 11)

#define MP_TYPE_CODE		GENMASK(15, 0)
#define MP_TYPE_SKIP_KERNEL	BIT(31)
#define MP_TYPE_SKIP_USER	BIT(30)
#define MP_TYPE_COUNT_EL2	BIT(27)

#define MP_USERENR_ALL		BIT(0)
#define MP_USERENR_READ		(BIT(2) | BIT(3))

#define MP_CODE_SW_INCR		0x00

/* The cycle counter's bit in the enable, interrupt and overflow registers. */
#define MP_CYCLES		BIT(MINIPMU_INDEX_CYCLES)

#define MP_PMU_V1		1
#define MP_PMU_V3		3U
#define MP_PMU_V3P1		4
#define MP_PMU_VENDOR		0xf

#ifdef CONFIG_ARM64
#include "regs_arm64.h"
#else
#include "regs_arm.h"
#endif

static inline void mp_regs_select(u32 index)
{
	mp_write(pmselr, index);
	isb();
}

static inline u32 mp_regs_read_counter(u32 index)
{
	if (index == MINIPMU_INDEX_CYCLES)
		return mp_read(pmccntr);
	mp_regs_select(index);
	return mp_read(pmxevcntr);
}

/*
 * Returns the old value, read so close to the write that next to nothing goes
 * uncounted. With the upper half all ones, a 64-bit counter overflows when a
 * 32-bit one would.
 */
static inline u32 mp_regs_swap_counter(u32 index, u32 value)
{
	unsigned long wide = ~(unsigned long)~value;
	u32 old;

	if (index == MINIPMU_INDEX_CYCLES) {
		old = mp_read(pmccntr);
		mp_write(pmccntr, wide);
	} else {
		mp_regs_select(index);
		old = mp_read(pmxevcntr);
		mp_write(pmxevcntr, wide);
	}
	return old;
}

/* The same for running cycles on a Cortex-A8, where a write to those is unpredictable. */
static inline u32 mp_regs_swap_stopped_cycles(u32 value)
{
	u32 old;

	mp_write(pmcntenclr, MP_CYCLES);
	isb();
	old = mp_regs_swap_counter(MINIPMU_INDEX_CYCLES, value);
	isb();
	mp_write(pmcntenset, MP_CYCLES);
	return old;
}

/* Silence these counters' interrupts; the barriers let the line fall first. */
static inline void mp_regs_mask_overflows(u32 counters)
{
	mp_write(pmintenclr, counters);
	isb();
	mp_write(pmovsclr, counters);
	isb();
}

#endif
