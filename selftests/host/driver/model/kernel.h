/* SPDX-License-Identifier: GPL-2.0 */
/*
 * As much of a one-CPU kernel as the driver's lower layers ask for. The build puts
 * this before each of their files, and makes the kernel's own headers empty.
 */
#ifndef MODEL_KERNEL_H
#define MODEL_KERNEL_H

#include <errno.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* These are replaced by what follows. */
#define MP_COMPAT_H
#define MP_STACK_H
#define MP_REGS_ARM_H

#define u16			__u16
#define u32			__u32
#define u64			__u64
#define s32			__s32
#define s64			__s64
#define atomic_t		int
#define kuid_t			int
#define irqreturn_t		int
#define wait_queue_head_t	int
#define __percpu
#define __user
#define noinline

#define U32_MAX			(~0U)
#define U64_MAX			(~0ULL)
#define NSEC_PER_USEC		1000L
#define NSEC_PER_MSEC		1000000L
#define NSEC_PER_SEC		1000000000L
#define PAGE_SIZE		4096
#define KBUILD_MODNAME		"minipmu"
#define IS_ENABLED(option)	true
#define ERR_PTR(error)		((void *)(error))
#define IS_ERR(pointer)		((long)(pointer) < 0)

#define BIT(n)			(1U << (n))
#define BIT_ULL(n)		(1ULL << (n))
#define GENMASK(high, low)	((2U << (high)) - (1U << (low)))
#define FIELD_GET(mask, value)	(((value) & (mask)) >> __ffs(mask))
#define __ffs(bits)		__builtin_ctz(bits)
#define fls64(bits)		((bits) ? 64 - __builtin_clzll(bits) : 0)
#define hweight32(bits)		__builtin_popcount(bits)
#define int_sqrt(n)		((u64)__builtin_sqrt(n))
#define div_u64(n, by)		((u64)(n) / (u32)(by))
#define div64_u64(n, by)	((u64)(n) / (u64)(by))
#define mul_u32_u32(a, b)	((u64)(u32)(a) * (u32)(b))
#define mul_u64_u32_shr(a, b, shift) ((u64)((unsigned __int128)(a) * (u32)(b) >> (shift)))

#define min(a, b)		((a) < (b) ? (a) : (b))
#define max(a, b)		((a) > (b) ? (a) : (b))
#define min_t(type, a, b)	min((type)(a), (type)(b))
#define max_t(type, a, b)	max((type)(a), (type)(b))
#define clamp_t(type, n, low, high) ({ type n_ = (n); min_t(type, max_t(type, n_, low), high); })
#define clamp(n, low, high)	clamp_t(typeof(n), n, low, high)

#define likely(condition)	(condition)
#define unlikely(condition)	(condition)
#define container_of(part, type, member) ((type *)((char *)(part) - offsetof(type, member)))
#define ACCESS_PRIVATE(object, member)	((object)->member)
#define READ_ONCE(place)		(place)
#define WRITE_ONCE(place, value)	((place) = (value))
#define smp_load_acquire(place)		(*(place))
#define smp_store_release(place, value)	(*(place) = (value))
#define atomic_read(place)		(*(place))
#define atomic_set(place, value)	(*(place) = (value))
#define atomic_or(bits, place)		(*(place) |= (bits))
#define atomic_xchg(place, value)	__atomic_exchange_n(place, value, __ATOMIC_RELAXED)
#define access_ok(place, bytes)		true
#define __put_user(value, place)	(*(place) = (value), 0)
#define pr_info				printf

#define DECLARE_PER_CPU(type, name)	extern type name
#define DEFINE_PER_CPU(type, name)	type name
#define per_cpu_ptr(place, cpu)		(place)
#define this_cpu_ptr(place)		(place)
#define __this_cpu_read(place)		(place)
#define num_possible_cpus()		1

struct list_head {
};

struct hlist_node {
};

struct irq_work {
};

struct cred;
struct perf_event;

struct task_struct {
	bool idle, in_execve;
	u32 self_exec_id;
};

struct pt_regs {
	unsigned int phase;
	bool user;
};

enum hrtimer_restart { HRTIMER_NORESTART, HRTIMER_RESTART };

struct hrtimer {
	enum hrtimer_restart (*function)(struct hrtimer *timer);
	u64 expires_ns;
	bool queued;
};

struct irqaction {
	irqreturn_t (*handler)(int irq, void *data);
};

enum { IRQ_NONE, IRQ_HANDLED };

extern struct task_struct model_task;
extern struct pt_regs model_regs;
extern struct irqaction model_pmu_action;
extern unsigned int hrtimer_resolution;
extern bool model_irqs_on;

#define current				(&model_task)
#define current_cred()			NULL
#define perfmon_capable()		true
#define is_idle_task(task)		((task)->idle)
#define in_serving_softirq()		false
#define get_irq_regs()			(&model_regs)
#define user_mode(regs)			((regs)->user)
#define instruction_pointer(regs)	0
#define mp_stack_is_32bit(regs)		true
#define mp_stack_is_thumb(regs)		false
#define mp_stack_user_lr(regs)		0
#define task_tgid_nr(task)		1
#define task_pid_nr(task)		1
#define local_irq_disable()		(model_irqs_on = false)
#define local_irq_enable()		(model_irqs_on = true)
#define local_irq_save(flags)		((flags) = model_irqs_on, local_irq_disable())
#define local_irq_restore(flags)	(model_irqs_on = (flags))
#define smp_call_function_single(cpu, call, data, wait) \
	(local_irq_disable(), call(data), local_irq_enable())
#define smp_wmb()
#define smp_rmb()

#define ns_to_ktime(ns)				(ns)
#define hrtimer_setup(timer, call, ...)		((timer)->function = (call))
#define hrtimer_set_expires(timer, ns)		((timer)->expires_ns = (ns))
#define hrtimer_start(timer, ns, mode)		model_start_timer(timer, ns)
#define hrtimer_try_to_cancel(timer)		((timer)->queued = false)

/* The PMU's line is the core's own, and needs no routing. */
#define irq_is_percpu_devid(irq)		true
#define request_irq(irq, call, ...)		(model_pmu_action.handler = (call), 0)
#define irq_set_affinity(...)			0
#define enable_irq(...)				((void)0)
#define disable_irq_nosync			enable_irq
#define enable_percpu_irq			enable_irq
#define disable_percpu_irq			enable_irq
#define free_irq				enable_irq

void model_start_timer(struct hrtimer *timer, u64 expires_ns);
u64 ktime_get_mono_fast_ns(void);
u32 get_random_u32(void);
void udelay(unsigned int us);

enum model_register {
	MODEL_pmcr, MODEL_pmcntenset, MODEL_pmcntenclr, MODEL_pmovsclr, MODEL_pmswinc,
	MODEL_pmselr, MODEL_pmceid0, MODEL_pmceid1, MODEL_pmccntr, MODEL_pmxevtyper,
	MODEL_pmxevcntr, MODEL_pmuserenr, MODEL_pmintenset, MODEL_pmintenclr, MODEL_pmccfiltr,
};

u32 model_read(enum model_register name);
void model_write(enum model_register name, u32 value);

/* A Cortex-A7, or else an A8. */
extern bool model_is_a8;

#define mp_read(name)			model_read(MODEL_##name)
#define mp_write(name, value)		model_write(MODEL_##name, value)
#define isb() ((void)0)
#define read_cpuid_id()			(model_is_a8 ? 0x413fc082 : 0x410fc075)
#define mp_pmu_version()		(model_is_a8 ? 1 : 2)
#define mp_has_filter(version)		((version) > 1)
#define mp_kernel_at_el2()		false
#define mp_regs_get_cycle_filter()	mp_read(pmccfiltr)
#define mp_regs_set_cycle_filter(type)	(mp_write(pmccfiltr, type), mp_read(pmccfiltr))
#define mp_regs_allow_secure_counting()	((void)0)
#define MP_PMCR_RUN			MP_PMCR_E

#endif
