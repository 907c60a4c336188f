// SPDX-License-Identifier: GPL-2.0
/*
 * KVM writes PMUSERENR as it unloads a guest. In a switch it does so from a preempt
 * notifier, after our hook has written the next thread's value. So for that one
 * switch, a notifier of ours goes behind it.
 */
#include <linux/preempt.h>

#include "kvm.h"

static void mp_kvm_unloaded(struct preempt_notifier *notifier, struct task_struct *next)
{
	/* The scheduler is walking this list, and will still follow our link. */
	__hlist_del(&notifier->link);
	mp_core_restore_access(this_cpu_ptr(&mp_cores));
}

static struct preempt_ops mp_kvm_ops = { .sched_out = mp_kvm_unloaded };
static DEFINE_PER_CPU(struct preempt_notifier, mp_kvm_notifier);

void mp_kvm_follow_unload(void)
{
	struct preempt_notifier *notifier = this_cpu_ptr(&mp_kvm_notifier);

	/* Not once for all: the loader does not relocate pointers in a module's per-CPU data. */
	preempt_notifier_init(notifier, &mp_kvm_ops);
	hlist_add_behind(&notifier->link, current->preempt_notifiers.first);
}
