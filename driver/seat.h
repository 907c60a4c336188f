/* SPDX-License-Identifier: GPL-2.0 */
/* A meter's counters on one core. All on that core, with interrupts off. */
#ifndef MP_SEAT_H
#define MP_SEAT_H

#include "driver.h"

/* A look comes every MP_LOOK_NS; one this late may have missed a wrap. */
#define MP_LOOK_NS	(100 * NSEC_PER_MSEC)
#define MP_OVERDUE_NS	(1500 * NSEC_PER_MSEC)

void mp_seat_mark(struct mp_seat *seat, u32 status);
void mp_seat_load(struct mp_cpu *cpu, struct mp_seat *seat, u64 now);
void mp_seat_program(struct mp_cpu *cpu, struct mp_seat *seat);
void mp_seat_fold(struct mp_cpu *cpu, struct mp_seat *seat, u64 now);
void mp_seat_publish(struct mp_seat *seat);
void mp_seat_release(struct mp_cpu *cpu, struct mp_seat *seat);

/* Read a slot's counter. Fails if someone has set it to count something else. */
static __always_inline bool mp_slot_read(const struct mp_cpu *cpu, const struct mp_slot *slot,
					 u32 *value)
{
	if (slot->index == MINIPMU_INDEX_CYCLES) {
		*value = mp_read(pmccntr);
		return !(cpu->info.flags & MINIPMU_CORE_FILTER) ||
		       mp_read_cycle_filter() == slot->type;
	}
	mp_select(slot->index);
	*value = mp_read(pmxevcntr);
	return mp_read(pmxevtyper) == slot->type;
}

#endif
