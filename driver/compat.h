/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between the kernels from 5.10 on. The rest is written for the newest. */
#ifndef MP_COMPAT_H
#define MP_COMPAT_H

#include <linux/version.h>

#define MP_BEFORE(major, minor) (LINUX_VERSION_CODE < KERNEL_VERSION(major, minor, 0))

#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/platform_device.h>
#include <linux/sched/coredump.h>
#include <linux/security.h>
#include <asm/cputype.h>

/* Distributions backport these, so Kbuild looks for them in the headers. */
#ifndef MP_HAVE_vm_flags_mod
#define vm_flags_mod(vma, set, clear) ((vma)->vm_flags = ((vma)->vm_flags | (set)) & ~(clear))
#endif

#ifndef MP_HAVE_file_user_path
#define file_user_path(file) (&(file)->f_path)
#endif

#ifndef MP_HAVE_inode_get_mtime
#define inode_get_mtime(inode) ((inode)->i_mtime)
#endif

#ifndef MP_HAVE_WQ_PERCPU
#define WQ_PERCPU 0
#endif

#ifndef MP_HAVE_system_dfl_wq
#define system_dfl_wq system_unbound_wq
#endif

#ifndef MP_HAVE_hrtimer_setup
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifdef MP_HAVE_request_percpu_irq_affinity
static inline const struct cpumask *mp_percpu_irq_cpus(struct platform_device *pdev, int irq)
{
	const struct cpumask *cpus = cpu_possible_mask;

	platform_get_irq_affinity(pdev, 0, &cpus);
	return cpus;
}
#else
#define request_percpu_irq_affinity(irq, handler, name, cpus, data) \
	request_percpu_irq(irq, handler, name, data)

/* Only for use at load: the answer lasts until the next call. */
static inline const struct cpumask *mp_percpu_irq_cpus(struct platform_device *pdev, int irq)
{
	static struct cpumask cpus;

	return irq_get_percpu_devid_partition(irq, &cpus) ? cpu_possible_mask : &cpus;
}
#endif

#ifdef MP_HAVE_irqstat
#define mp_irq_count(desc) ((desc)->kstat_irqs->cnt)
#else
#define mp_irq_count(desc) (*(desc)->kstat_irqs)
#endif

/*
 * Whether irq_work_sync() may wait for a grace period. It does on a uniprocessor too, but
 * is_smp() is not for modules. That goes by MPIDR, and on the Cortex-A9 by the count of cores.
 */
static inline bool mp_irq_work_sync_is_slow(void)
{
#ifdef CONFIG_ARM
	if (num_online_cpus() == 1 &&
	    (!IS_ENABLED(CONFIG_SMP) || read_cpuid_part() == ARM_CPU_PART_CORTEX_A9 ||
	     (read_cpuid_mpidr() & MPIDR_SMP_BITMASK) != MPIDR_SMP_VALUE))
		return true;
#endif
	return IS_ENABLED(CONFIG_PREEMPT_RT);
}

#ifndef __flatten
#define __flatten __attribute__((__flatten__))
#endif

#ifdef IRQF_NO_AUTOEN
#define mp_irqf_no_autoen(irq) IRQF_NO_AUTOEN
#else
#define mp_irqf_no_autoen(irq) (irq_set_status_flags(irq, IRQ_NOAUTOEN), 0)
#endif

/* Not exported before 5.14, but setting a hint does the same. */
#if MP_BEFORE(5, 14)
static inline int mp_irq_set_affinity(unsigned int irq, const struct cpumask *cpus)
{
	return irq_set_affinity_hint(irq, cpus) ?: irq_set_affinity_hint(irq, NULL);
}

#define irq_set_affinity mp_irq_set_affinity
#endif

#if defined(CONFIG_ARM64) && !defined(MP_HAVE_ptrauth_strip_user_insn_pac)
#define ptrauth_strip_user_insn_pac ptrauth_strip_insn_pac
#define ptrauth_strip_kernel_insn_pac ptrauth_strip_insn_pac
#endif

#if MP_BEFORE(5, 14)
#define mp_task_state(task) READ_ONCE((task)->state)
#define task_is_running(task) (mp_task_state(task) == TASK_RUNNING)
#else
#define mp_task_state(task) READ_ONCE((task)->__state)
#endif

#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(function) \
	((struct irq_work){ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = function })
#endif

#ifdef CONFIG_SMP
#define mp_task_on_cpu(task) READ_ONCE((task)->on_cpu)
#else
#define mp_task_on_cpu(task) false
#endif

/* A kernel thread's "user" accesses used to reach the kernel too. */
#if MP_BEFORE(5, 18)
#define mp_segment_t mm_segment_t
#else
#define mp_segment_t int
#define force_uaccess_begin() 0
#define force_uaccess_end(segment) ((void)(segment))
#endif

/* Before 6.2 the callback takes the whole frame, and returns nonzero to stop. */
#if defined(CONFIG_ARM) && !defined(CONFIG_ARCH_STACKWALK)
#include <asm/stacktrace.h>

struct mp_frame_visitor {
	bool (*visit)(void *data, unsigned long pc);
	void *data;
};

static inline int mp_visit_frame(struct stackframe *frame, void *data)
{
	const struct mp_frame_visitor *visitor = data;

	return !visitor->visit(visitor->data, frame->pc);
}

#define walk_stackframe(frame, visit, data) \
	walk_stackframe(frame, mp_visit_frame, &(struct mp_frame_visitor){ visit, data })
#endif

/* A probe's type must match its tracepoint's exactly under control-flow integrity. */
#if MP_BEFORE(5, 18)
#define MP_SWITCH_MORE_ARGS
#else
#define MP_SWITCH_MORE_ARGS , unsigned int prev_state
#endif

#if MP_BEFORE(6, 16)
#define MP_EXIT_MORE_ARGS
#else
#define MP_EXIT_MORE_ARGS , bool group_dead
#endif

#ifdef MP_HAVE_hrtimer_clock_base
#include <linux/hrtimer_bases.h>
#endif

#ifdef MP_HAVE_expiry_time_by_value
#define mp_expiry_time_t ktime_t
#define mp_expiry_time(now) (now)
#else
#define mp_expiry_time_t ktime_t *
#define mp_expiry_time(now) (*(now))
#endif

#if MP_BEFORE(6, 18)
#define mp_clone_flags_t unsigned long
#else
#define mp_clone_flags_t u64
#endif

/* Before 6.2 a task's hardware events have a context to themselves. */
#if MP_BEFORE(6, 2)
#define mp_perf_context(task) ((task)->perf_event_ctxp[perf_hw_context])
#else
#define mp_perf_context(task) ((task)->perf_event_ctxp)
#endif

/* A task's security label used to be one number. */
#ifdef MP_HAVE_security_task_getlsmprop_obj
#define mp_label_t struct lsm_prop
#else
#define mp_label_t u32
#ifdef MP_HAVE_security_task_getsecid_obj
#define security_task_getlsmprop_obj security_task_getsecid_obj
#else
#define security_task_getlsmprop_obj security_task_getsecid
#endif
#endif

#ifdef CONFIG_THREAD_INFO_IN_TASK
#define mp_task_of(info) container_of((struct thread_info *)(info), struct task_struct, thread_info)
#else
#define mp_task_of(info) (((struct thread_info *)(info))->task)
#endif

#ifdef MP_HAVE_task_exec_state
#include <linux/sched/exec_state.h>

/* An exec starts by calling its task undumpable, and decides later. */
#define mp_exec_hides_dumpable(task) ((task)->in_execve)

/* The kernel's own accessor is not exported. */
static inline bool mp_task_dumpable(const struct task_struct *task)
{
	guard(rcu)();
	return READ_ONCE(rcu_dereference(task->exec_state)->dumpable) == TASK_DUMPABLE_OWNER;
}
#else
#define mp_exec_hides_dumpable(task) false

/* A task that has given up its memory has nothing left to protect. */
static inline bool mp_task_dumpable(const struct task_struct *task)
{
	return !task->mm || get_dumpable(task->mm) == SUID_DUMP_USER;
}
#endif

#endif
