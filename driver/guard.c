// SPDX-License-Identifier: GPL-2.0
/* Asking perf for a core's PMU, without harm to those who were there first. */
#include <linux/cred.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "compat.h"
#include "guard.h"
#include "regs.h"

/* Made with each guard, so that letting go of it cannot fail. */
struct mp_guard_ending {
	struct work_struct work;
	struct perf_event *guard;
};

static struct workqueue_struct *mp_guard_endings;

int mp_guard_init(void)
{
	mp_guard_endings = alloc_workqueue(KBUILD_MODNAME "-guard", WQ_UNBOUND, 0);
	return mp_guard_endings ? 0 : -ENOMEM;
}

void mp_guard_exit(void)
{
	destroy_workqueue(mp_guard_endings);
}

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

/* Never called, but perf keeps our pointer only along with a handler. */
static void mp_guard_overflow(struct perf_event *guard, struct perf_sample_data *data,
			      struct pt_regs *regs)
{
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
	struct mp_guard_ending *ending = kmalloc(sizeof(*ending), GFP_KERNEL);
	const struct cred *kernel, *own;
	struct perf_event *guard;

	if (!ending)
		return ERR_PTR(-ENOMEM);
	/* Without SMP, a hotplug callback runs as whoever opened the meter. */
	kernel = get_task_cred(&init_task);
	own = override_creds(kernel);
	guard = perf_event_create_kernel_counter(&attr, cpu, NULL, mp_guard_overflow, ending);
	revert_creds(own);
	put_cred(kernel);
	if (IS_ERR(guard))
		kfree(ending);
	return guard;
}

static void mp_guard_end(struct work_struct *work)
{
	struct mp_guard_ending *ending = container_of(work, struct mp_guard_ending, work);

	perf_event_release_kernel(ending->guard);
	kfree(ending);
}

/*
 * Perf has the PMU back at once. To free an event may take a grace period, which a
 * real-time loop on any core can hold up; so that is not waited for.
 */
void mp_guard_release(struct perf_event *guard)
{
	struct mp_guard_ending *ending = guard->overflow_handler_context;

	perf_event_disable(guard);
	ending->guard = guard;
	INIT_WORK(&ending->work, mp_guard_end);
	if (mp_irq_work_sync_is_slow())
		queue_work(mp_guard_endings, &ending->work);
	else
		mp_guard_end(&ending->work);
}
