// SPDX-License-Identifier: GPL-2.0
/* From an event to the value of a type register. */
#include <linux/errno.h>

#include "event.h"
#include "regs.h"

/* The value of PMXEVTYPER that makes the core of @info count @event. */
int mp_event_type(const struct minipmu_event *event, const struct minipmu_core *info, u32 *type)
{
	u32 code = event->flags & MINIPMU_EVENT_PER_KIND ? event->kind_code[info->kind] :
							   event->code;
	u32 max_code = info->pmu_version >= MP_PMU_V3P1 ? MINIPMU_CODE_ABSENT - 1 :
		       info->pmu_version == MP_PMU_V3 ? 0x3ff : 0xff;
	u32 modes = event->flags & MP_EVENT_MODES;

	/* Where events count in user mode only, that takes no filter. */
	if (info->flags & MINIPMU_CORE_USER_EVENTS_ONLY && !(info->flags & MINIPMU_CORE_FILTER) &&
	    code != MINIPMU_CODE_CYCLES)
		modes &= ~MINIPMU_EVENT_USER_ONLY;

	*type = code;
	if (modes & MINIPMU_EVENT_KERNEL_ONLY)
		*type |= MP_TYPE_SKIP_USER;
	if (modes & MINIPMU_EVENT_USER_ONLY)
		*type |= MP_TYPE_SKIP_KERNEL;
	else if (mp_kernel_at_el2())
		*type |= MP_TYPE_COUNT_EL2;

	/* The hardware would ignore the excess, and count something else. */
	return code > max_code || (modes && !(info->flags & MINIPMU_CORE_FILTER)) ? -EOPNOTSUPP : 0;
}
