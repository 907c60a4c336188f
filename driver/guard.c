// SPDX-License-Identifier: GPL-2.0
/* Asking perf for a core's PMU, without harm to those who were there first. */
#include <linux/cred.h>
#include <linux/sched/signal.h>

#include "compat.h"
#include "guard.h"
#include "regs.h"

static bool mp_guard_would_end(struct perf_event *event)
{
	return !is_software_event(event) && event->group_leader->attr.pinned &&
	       READ_ONCE(event->state) >= PERF_EVENT_STATE_OFF;
}

/*
 * Perf puts a CPU's events before a task's, and a pinned event that once finds no
 * counter stays off. If that befalls a child's copy, the total is wrong unmarked.
 * An event that is made under the guard fails at once, and gives no number.
 */
static bool mp_guard_must_yield(void)
{
	struct task_struct *process, *thread;
	struct perf_event_context *context;
	struct perf_event *event;
	bool pinned = false;

	rcu_read_lock();
	for_each_process_thread(process, thread) {
		context = READ_ONCE(mp_perf_context(thread));
		if (context)
			list_for_each_entry_rcu(event, &context->event_list, event_entry)
				pinned |= mp_guard_would_end(event);
	}
	rcu_read_unlock();
	return pinned;
}

/*
 * ENOENT means that no driver holds the PMU. Otherwise see mp_guard_holds().
 * Called under the hotplug lock, which rules out any event but a plain per-CPU one.
 */
struct perf_event *mp_guard_create(unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_RAW,
		.size = sizeof(attr),
		.config = MP_CODE_SW_INCR,	/* never counts, so never interrupts */
		.pinned = 1,
		.exclusive = 1,
		.disabled = mp_guard_must_yield(),
	};
	const struct cred *kernel = get_task_cred(&init_task), *own;
	struct perf_event *guard;

	/* Without SMP, a hotplug callback runs as whoever opened the meter. */
	own = override_creds(kernel);
	guard = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	revert_creds(own);
	put_cred(kernel);
	return guard;
}
