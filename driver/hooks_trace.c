// SPDX-License-Identifier: GPL-2.0
/* Learn of switches, forks, execs, exits and interrupts from tracepoints. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/binfmts.h>
#include <linux/interrupt.h>
#include <linux/tracepoint.h>

#include "board.h"
#include "compat.h"
#include "hooks.h"
#include "irq.h"
#include "sched.h"
#include "target.h"

static void mp_on_switch(void *data, bool preempt, struct task_struct *prev,
			 struct task_struct *next MP_SWITCH_MORE_ARGS)
{
	mp_target_switch(next);
}

static void mp_on_newtask(void *data, struct task_struct *task, mp_clone_flags_t flags)
{
	mp_target_fork(task);
}

static void mp_on_exec(void *data, struct task_struct *task, pid_t old_pid,
		       struct linux_binprm *bprm)
{
	mp_target_exec(true);
}

static void mp_on_exit(void *data, struct task_struct *task MP_EXIT_MORE_ARGS)
{
	mp_target_exit(task);
}

static void mp_on_irq(void *data, int irq, struct irqaction *action)
{
	/* A pseudo-NMI would break into our own work. The self-test then finds it silent. */
	if (irq == __this_cpu_read(mp_cores.borrowed_irq) && !in_nmi())
		mp_irq_borrowed();
}

/* KVM unloads a guest after sched_switch, and before KVM_RUN returns. */
static bool mp_kvm_interferes(void)
{
	return MP_KVM_SWAPS_USERENR && mp_kernel_at_el2();
}

static void mp_on_switched(void *data, bool is_switch MP_SWITCHED_MORE_ARGS)
{
	mp_sched_after_kvm();
}

static void mp_on_kvm_return(void *data, u32 reason, int err)
{
	mp_sched_after_kvm();
}

/* These are not exported, so they are found by name. */
static struct mp_hook {
	const char *name;
	void *probe;
	bool (*needed)(void);	/* for those that the whole system pays for, and few boards use */
	struct tracepoint *point;
	bool attached;
} mp_hooks[] = {
	{ "irq_handler_entry", mp_on_irq, mp_board_lends_irqs },
	{ "sched_switch", mp_on_switch },
	{ "task_newtask", mp_on_newtask },
	{ "sched_process_exec", mp_on_exec },
	{ "sched_process_exit", mp_on_exit },
	{ "sched_exit_tp", mp_on_switched, mp_kvm_interferes },
	{ "kvm_userspace_exit", mp_on_kvm_return, mp_kvm_interferes },
};

static void mp_hook_match(struct tracepoint *point, void *data)
{
	struct mp_hook *hook;

	for (hook = mp_hooks; hook < mp_hooks + ARRAY_SIZE(mp_hooks); hook++)
		if (!strcmp(point->name, hook->name))
			hook->point = point;
}

static int mp_hook_attach(struct mp_hook *hook)
{
	int err;

	if (hook->needed && !hook->needed())
		return 0;
	if (!hook->point) {
		pr_err_once("this kernel has no tracepoint %s\n", hook->name);
		return -ENOENT;
	}
	err = mp_fault_error() ?: tracepoint_probe_register(hook->point, hook->probe, NULL);
	hook->attached = !err;
	return err;
}

int mp_hooks_attach(void)
{
	unsigned int i;
	int err = 0;

	if (!mp_hooks[0].point)
		for_each_kernel_tracepoint(mp_hook_match, NULL);
	for (i = 0; i < ARRAY_SIZE(mp_hooks) && !err; i++)
		err = mp_hook_attach(&mp_hooks[i]);
	if (err)
		mp_hooks_detach();
	return err;
}

/* A probe may still be running after this, but it finds nothing to do. */
void mp_hooks_detach(void)
{
	struct mp_hook *hook;

	for (hook = mp_hooks; hook < mp_hooks + ARRAY_SIZE(mp_hooks); hook++) {
		if (hook->attached)
			tracepoint_probe_unregister(hook->point, hook->probe, NULL);
		hook->attached = false;
	}
}

void mp_hooks_drain(void)
{
	tracepoint_synchronize_unregister();
}
