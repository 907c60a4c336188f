// SPDX-License-Identifier: GPL-2.0
/* Learn of switches, forks, execs, exits and interrupts from tracepoints. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/binfmts.h>
#include <linux/interrupt.h>
#include <linux/tracepoint.h>
#include <trace/events/ipi.h>
#include <trace/events/irq.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>
#include <trace/events/timer.h>
#ifdef CONFIG_KVM
#include <linux/kvm_host.h>
#include <trace/events/kvm.h>
#endif

#include "compat.h"
#include "hooks.h"
#include "irq.h"
#include "kvm.h"
#include "offcpu.h"
#include "target.h"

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

/*
 * Soft timers run with interrupts on, and are sampled like any code. A pseudo-NMI
 * would break into our own work.
 */
static __always_inline bool mp_hooks_in_handler(void)
{
	return (preempt_count() & (HARDIRQ_MASK | NMI_MASK)) == HARDIRQ_OFFSET;
}

static void mp_on_irq(void *data, int irq, struct irqaction *action)
{
	struct mp_core *core = raw_cpu_ptr(&mp_cores);

	if (irq != core->irq && mp_hooks_in_handler())
		mp_irq_enter_handler(core, irq, action);
}

static void mp_on_irq_done(void *data, int irq, struct irqaction *action, int ret)
{
	struct mp_core *core = raw_cpu_ptr(&mp_cores);

	if (irq != core->irq && mp_hooks_in_handler())
		mp_irq_leave(core);
}

/* @now is by the clock of @timer. */
static void mp_on_timer(void *data, struct hrtimer *timer, mp_expiry_time_t now)
{
	struct mp_core *core = raw_cpu_ptr(&mp_cores);
	ktime_t began = mp_expiry_time(now);

	if (unlikely(timer != &core->timer))
		began = ktime_sub(began, timer->base->offset);
	if (mp_hooks_in_handler())
		mp_irq_enter_timer(core, timer, mp_fault_clock(ktime_to_ns(began)));
}

/* The handler may have freed @timer. */
static void mp_on_timer_done(void *data, struct hrtimer *timer)
{
	struct mp_core *core = raw_cpu_ptr(&mp_cores);

	if (timer != &core->timer && mp_hooks_in_handler())
		mp_irq_leave(core);
}

#ifdef CONFIG_ARM64
static void mp_on_switch(void *data, bool preempt, struct task_struct *prev,
			 struct task_struct *next MP_SWITCH_MORE_ARGS)
{
	mp_kvm_switch();
	mp_target_switch(next);
}

static void mp_on_switch_for_waits(void *data, bool preempt, struct task_struct *prev,
				   struct task_struct *next MP_SWITCH_MORE_ARGS)
{
	mp_offcpu_switch(next);
}

/* Writing 0 to kernel.perf_user_access clears PMUSERENR on every other core, by IPI. */
static void mp_on_ipi_done(void *data, const char *reason)
{
	mp_core_restore_access(this_cpu_ptr(&mp_cores));
}
#endif

#ifdef CONFIG_KVM
/* KVM has unloaded the guest, and may have cleared PMUSERENR. */
static void mp_on_kvm_return(void *data, u32 reason, int err)
{
	unsigned long flags;

	local_irq_save(flags);
	mp_core_restore_access(this_cpu_ptr(&mp_cores));
	local_irq_restore(flags);
}
#endif

/*
 * These are not exported, so they are found by name. The call is never made, but
 * fails to compile if the probe has another type than this kernel's tracepoint.
 */
#define MP_PROBE(point, probe) #point, sizeof(register_trace_##point(probe, NULL)) ? probe : NULL

static struct mp_hook {
	const char *name;
	void *probe;
	unsigned int serves;	/* MP_HOOKS_* */
	struct tracepoint *point;
	bool attached;
} mp_hooks[] = {
	{ MP_PROBE(task_newtask, mp_on_newtask), MP_HOOKS_LIVES },
	{ MP_PROBE(sched_process_exec, mp_on_exec), MP_HOOKS_LIVES },
	{ MP_PROBE(sched_process_exit, mp_on_exit), MP_HOOKS_LIVES },
#ifdef CONFIG_ARM64
	{ MP_PROBE(sched_switch, mp_on_switch), MP_HOOKS_SWITCHES },
	{ MP_PROBE(sched_switch, mp_on_switch_for_waits), MP_HOOKS_WAITS },
	{ MP_PROBE(ipi_exit, mp_on_ipi_done), MP_HOOKS_ACCESS },
#endif
#ifdef CONFIG_KVM
	{ MP_PROBE(kvm_userspace_exit, mp_on_kvm_return), MP_HOOKS_ACCESS },
#endif
	{ MP_PROBE(irq_handler_exit, mp_on_irq_done), MP_HOOKS_BRACKETS },
	{ MP_PROBE(irq_handler_entry, mp_on_irq), MP_HOOKS_BRACKETS },
	{ MP_PROBE(hrtimer_expire_exit, mp_on_timer_done), MP_HOOKS_BRACKETS },
	{ MP_PROBE(hrtimer_expire_entry, mp_on_timer), MP_HOOKS_BRACKETS },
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

	if (!hook->point) {
		pr_err_once("this kernel has no tracepoint %s\n", hook->name);
		return -ENOENT;
	}
	err = mp_fault_error() ?: tracepoint_probe_register(hook->point, hook->probe, NULL);
	hook->attached = !err;
	return err;
}

/* A probe may still be running after it is detached, but it finds nothing to do. */
int mp_hooks_set_tracepoints(unsigned int hooks)
{
	struct mp_hook *hook;
	int err = 0;

	if (!mp_hooks[0].point)
		for_each_kernel_tracepoint(mp_hook_match, NULL);
	for (hook = mp_hooks; hook < mp_hooks + ARRAY_SIZE(mp_hooks) && !err; hook++) {
		if (hook->serves & hooks && !hook->attached) {
			err = mp_hook_attach(hook);
		} else if (!(hook->serves & hooks) && hook->attached) {
			tracepoint_probe_unregister(hook->point, hook->probe, NULL);
			hook->attached = false;
		}
	}
	return err;
}
