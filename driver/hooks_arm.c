// SPDX-License-Identifier: GPL-2.0
/* Without tracepoints, 32-bit ARM still tells of switches, forks, execs and exits. */
#include <linux/notifier.h>
#include <asm/thread_notify.h>

#include "compat.h"
#include "hooks.h"
#include "target.h"

static int mp_on_thread(struct notifier_block *block, unsigned long what, void *info)
{
	struct task_struct *task = mp_task_of(info);

	switch (what) {
	case THREAD_NOTIFY_SWITCH:
		mp_target_switch(task);
		break;
	case THREAD_NOTIFY_COPY:
		mp_target_fork(task);
		break;
	case THREAD_NOTIFY_FLUSH:
		mp_target_exec(false);
		break;
	case THREAD_NOTIFY_EXIT:
		mp_target_exit(task);
		break;
	}
	return NOTIFY_DONE;
}

static struct notifier_block mp_thread_notifier = {
	.notifier_call = mp_on_thread,
};

/* There are none for interrupts. */
int mp_hooks_set(unsigned int hooks)
{
	static bool attached;
	bool wanted = hooks & MP_HOOKS_TASKS;
	int err = 0;

	if (wanted && !attached)
		err = thread_register_notifier(&mp_thread_notifier);
	else if (attached && !wanted)
		thread_unregister_notifier(&mp_thread_notifier);
	if (!err)
		attached = wanted;
	return err;
}

/* Unregistering has already waited for calls in progress. */
void mp_hooks_drain(void)
{
}
