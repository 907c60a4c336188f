// SPDX-License-Identifier: GPL-2.0
/*
 * Living beside the kernel's PMU driver. A pinned, exclusive perf event, the
 * guard, keeps every other perf event off a core, and leaves us the counters
 * that it does not use itself.
 */
#include <linux/perf_event.h>

#include "driver.h"

/* In that core's hotplug thread, which rules out any event but a plain per-CPU one. */
void mp_guard_take(struct mp_core *core)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.config = MP_CODE_SW_INCR,	/* never counts, so never interrupts */
		.pinned = 1,
		.exclusive = 1,
	};
	struct perf_event *guard;

	guard = perf_event_create_kernel_counter(&attr, core->info.cpu, NULL, NULL, NULL);

	/* This is also how we learn that no driver holds the PMU. */
	if (guard == ERR_PTR(-ENOENT))
		core->info.flags &= ~MINIPMU_CORE_BORROWED;
	else
		core->info.flags |= MINIPMU_CORE_BORROWED;
	core->guard = IS_ERR(guard) ? NULL : guard;
}

/* Once no seat can have counters. */
void mp_guard_release(struct mp_core *core)
{
	struct perf_event *guard = core->guard;

	WRITE_ONCE(core->guard, NULL);
	if (guard)
		perf_event_release_kernel(guard);
}
