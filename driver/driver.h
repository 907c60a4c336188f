/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the driver's files share.
 *
 * A meter has a seat on each CPU. A seat is taken while the meter is started
 * and covers that CPU, or the thread running there; it holds counters if they
 * fitted. A core and its seats are touched only by that core, with interrupts
 * off, so they need no lock: other CPUs change or read them by calling there.
 *
 * Locks, outermost first: mp_meter.lock or mp_claim_lock, the CPU hotplug lock,
 * and the raw mp_targets_lock.
 */
#ifndef MP_DRIVER_H
#define MP_DRIVER_H

#undef pr_fmt
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/minipmu.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/string.h>
#include <linux/timekeeping.h>
#include <linux/wait.h>

#include "compat.h"
#include "fault.h"
#include "pace.h"
#include "regs.h"
#include "ring.h"

#define MP_MAX_SAMPLE_RATE_HZ	20000
#define MP_MAX_RING_BYTES	(64 << 20)
#define MP_MAX_STACK_BYTES	65528
#define MP_MAX_THREADS		65536
#define MP_MAX_METERS		128

#define MP_SEQ_STEP		4
#define MP_CORE_HAS_EVENTS	(MINIPMU_CORE_EVENTS_COUNT | MINIPMU_CORE_USER_EVENTS_ONLY)

struct perf_event;
struct pid_namespace;
struct vm_area_struct;

/**
 * struct mp_core - one core's PMU
 * @seats: those taken: CPU meters', then the running thread's, newest first
 * @follows: the running thread has a seat, or may read the counters
 * @online: between this core's hotplug callbacks, which also come when the
 *	    first meter opens and the last one closes
 * @usable: counters that seats may have; none unless the PMU is ours to touch
 * @reserved: the guard's counter
 * @enabled: what PMCNTENSET should hold
 * @armed: counters whose overflow interrupts
 * @pmcr: what PMCR should hold
 * @userenr: what PMUSERENR should hold
 * @userenr_on: and what it takes to allow direct reads; 0 if they cannot be
 * @guard: the perf event that keeps perf off a borrowed PMU
 * @timer_ns: when @timer expires; U64_MAX if idle
 * @rest_until_ns: when the sample rate will be back within its limit
 * @timer: guarantees a look at the counters, and paces samples if need be
 * @in_timer: its callback is running, and will restart it
 * @found_pmcr: PMCR as it was before we came
 * @found_userenr: and PMUSERENR
 * @borrowed_irq: @irq while we listen in on the kernel driver's, else 0
 * @irq: the overflow interrupt, or 0
 * @irq_is_ours: it was requested here, not by the kernel's driver
 * @irq_enabled: and is enabled
 * @barren_irqs: recent interrupts with no overflow behind them
 * @barren_ns: when the last of those came
 * @info: what user space is told
 */
struct mp_core {
	struct list_head seats;
	bool follows;
	bool online;
	u32 usable;
	u32 reserved;
	u32 enabled;
	u32 armed;
	u32 pmcr;
	u32 userenr;
	u32 userenr_on;
	struct perf_event *guard;
	u64 timer_ns;
	u64 rest_until_ns;
	struct hrtimer timer;
	bool in_timer;
	u32 found_pmcr;
	u32 found_userenr;
	int borrowed_irq;
	int irq;
	bool irq_is_ours;
	atomic_t irq_enabled;
	unsigned int barren_irqs;
	u64 barren_ns;
	struct minipmu_core info;
};

DECLARE_PER_CPU(struct mp_core, mp_cores);

/**
 * struct mp_thread - a thread that one meter follows
 * @node: in the hash of tasks, or on the meter's free list
 * @task: a key, with no reference: the entry goes before the task does
 * @meter: whose entry this is
 * @exec_id: which of the task's programs was last vetted
 * @waiting: not to be measured until its next exec
 * @unvetted: it may have gained privileges, see mp_thread_vet()
 * @barred: it has
 * @weight: events since its last sample
 * @pace: present if the meter samples by period
 */
struct mp_thread {
	struct hlist_node node;
	struct task_struct *task;
	struct mp_meter *meter;
	u32 exec_id;
	bool waiting;
	bool unvetted;
	bool barred;
	u64 weight;
	struct mp_pace pace[];
};

/* One event of a seat. Totals grow by differences, never by overflow flags. */
struct mp_counter {
	u64 total;
	u64 elsewhere;	/* the other CPUs' totals, if the meter has a page */
	u32 last;	/* the counter when it was last added to the total */
	u32 index;	/* which counter */
	u32 type;	/* its type register, as read back */
	u32 wanted;	/* and as written */
};

/**
 * struct mp_seat - a meter on one CPU
 * @node: in &mp_core.seats while taken
 * @meter: whose seat this is
 * @thread: who has taken it; NULL for a CPU meter
 * @counters_end: just past @counters
 * @unvetted: as @thread was when it sat down
 * @covered: this CPU was added to a CPU meter
 * @typed: @counters know what to count on this kind of core
 * @possible: and the core can
 * @held: the counters that it has
 * @placed: those that @counters name, or none if they did not fit
 * @placed_among: the ones that were free then
 * @status: MINIPMU_STATUS_*
 * @updated_ns: when the totals were last brought up to date
 * @running_ns: time taken with counters
 * @waited_ns: and without
 * @irq_trust: how well the overflow interrupt has done lately
 * @cost_ns: what a sample counts for against the rate limit
 * @until_timed: samples until that is measured again
 * @resume_ns: if throttled, when it may sample again
 * @weight: the thread's, while it is here; or the CPU's
 * @pace: likewise; but a frequency is always held by the seat, so that threads
 *	  too short-lived for a sample of their own still add up to one
 * @ring: where samples go
 * @accounts: all but the fields that can be derived
 * @counters: one for each event
 */
struct mp_seat {
	struct list_head node;
	struct mp_meter *meter;
	struct mp_thread *thread;
	struct mp_counter *counters_end;
	bool unvetted;
	bool covered;
	bool typed;
	bool possible;
	u32 held;
	u32 placed;
	u32 placed_among;
	u32 status;
	int irq_trust;
	u32 cost_ns;
	u32 until_timed;
	u64 updated_ns;
	u64 running_ns;
	u64 waited_ns;
	u64 resume_ns;
	u64 weight;
	struct mp_pace pace;
	struct mp_ring ring;
	struct minipmu_accounts accounts;
	struct mp_counter counters[];
};

/**
 * struct mp_meter - what an open file measures
 * @seats: one for each possible CPU
 * @page: for MINIPMU_SCOPE_SELF; the thread's CPU writes it
 * @last_seat: where that thread last sat
 * @seq: &minipmu_page.seq without its flag; halfway between steps, so never 0
 * @status: of all seats together
 * @started: written under @lock
 * @samples: it takes samples
 * @direct: its thread may read the hardware
 * @closing: it takes no more threads
 * @spacing: how far apart samples are
 * @sample_bytes: the most that one takes
 * @pid_ns: in which samples give ids
 * @owner: if that user is unprivileged, whose rights limit the meter
 * @self: the thread of MINIPMU_SCOPE_SELF, only to compare with
 * @serial: higher for newer meters
 * @cpu_node: in the list of CPU meters
 * @pool: room for every &struct mp_thread, as a fork hook cannot allocate
 * @pool_used: entries ever handed out
 * @free_threads: those that came back
 * @nr_threads: those that have not
 * @charged_bytes: memory held against @owner's quota
 * @owner_node: in the list of meters with an @owner
 * @lock: orders starting, stopping, resetting and adding
 * @wait: for poll()
 * @wake: wakes @wait from where that is not allowed
 * @config: as validated
 */
struct mp_meter {
	struct mp_seat __percpu *seats;
	struct minipmu_page *page;
	struct mp_seat *last_seat;
	u32 seq;
	atomic_t status;
	bool started;
	bool samples;
	bool direct;
	bool closing;
	struct mp_spacing spacing;
	u32 sample_bytes;
	struct pid_namespace *pid_ns;
	const struct cred *owner;
	struct task_struct *self;
	u64 serial;
	struct list_head cpu_node;
	void *pool;
	u32 pool_used;
	struct hlist_head free_threads;
	u32 nr_threads;
	u64 charged_bytes;
	struct list_head owner_node;
	struct mutex lock;	/* see above */
	wait_queue_head_t wait;
	struct irq_work wake;
	struct minipmu_config config;
};

#define mp_is_zero(object) (!memchr_inv(&(object), 0, sizeof(object)))

/* CLOCK_MONOTONIC, by the accessor that is also legal during suspend. */
static inline u64 mp_now(void)
{
	return mp_fault_clock(ktime_get_mono_fast_ns());
}

/* Pairs with mp_meter_switch(), so that a seat is taken only after its reset. */
#define mp_meter_started(meter) smp_load_acquire(&(meter)->started)

/* board.c */
void mp_board_init(void);
void mp_board_exit(void);
int mp_board_power_on(void);
void mp_board_power_off(void);
bool mp_board_lends_irqs(void);

/* borrow.c */
#ifdef CONFIG_PERF_EVENTS
void mp_guard_take(struct mp_core *core);
void mp_guard_release(struct mp_core *core);
#else
static inline void mp_guard_take(struct mp_core *core) { }
static inline void mp_guard_release(struct mp_core *core) { }
#endif

/* chardev.c */
int mp_chardev_init(void);
void mp_chardev_exit(void);

/* config.c */
bool mp_caller_sees_kernel(void);
int mp_config_check(struct minipmu_config *config, bool privileged);
int mp_config_check_cores(const struct minipmu_config *config, enum minipmu_direct *direct);
int mp_event_type(const struct minipmu_event *event, const struct minipmu_core *info, u32 *type);

/* cpu.c: all on that CPU, with interrupts off */
bool mp_core_is_ours(const struct mp_core *core);
void mp_core_clear(struct mp_core *core);
void mp_sched_program(struct mp_core *core);
void mp_sched_after_kvm(void);
void mp_sched_update(struct mp_core *core);
bool mp_sched_service(struct mp_core *core, bool by_timer);
void mp_sched_wipe(struct mp_core *core);
void mp_sched_in(struct mp_core *core, struct list_head *after);
void mp_sched_out(struct mp_core *core, bool cpu_meters_too);
bool mp_seat_read_own(struct mp_meter *meter, u64 __user *counts, unsigned int nr);

/* hooks_trace.c or hooks_arm.c */
#define MP_HAVE_HOOKS (IS_ENABLED(CONFIG_TRACEPOINTS) || IS_ENABLED(CONFIG_ARM))
#if MP_HAVE_HOOKS
int mp_hooks_attach(void);
void mp_hooks_detach(void);
void mp_hooks_drain(void);
#else
static inline int mp_hooks_attach(void) { return 0; }
static inline void mp_hooks_detach(void) { }
static inline void mp_hooks_drain(void) { }
#endif

/* irq.c */
int mp_irq_request(int irq, struct mp_core *core);
void mp_irq_free(int irq, struct mp_core *core);
int mp_irq_request_percpu(int irq, const struct cpumask *cpus);
void mp_irq_free_percpu(int irq);
void mp_irq_enable(struct mp_core *core);
void mp_irq_disable(struct mp_core *core);
void mp_irq_borrowed(void);

/* meter.c */
u32 mp_meter_quota(void);
struct mp_meter *mp_meter_create(struct minipmu_config *config);
void mp_meter_destroy(struct mp_meter *meter);
int mp_meter_add_thread(struct mp_meter *meter, const struct minipmu_target *target);
int mp_meter_add_cpu(struct mp_meter *meter, unsigned int cpu);
void mp_meter_set_started(struct mp_meter *meter, bool started);
void mp_meter_reset(struct mp_meter *meter);
void mp_meter_read(struct mp_meter *meter, struct minipmu_result *result);

/* pmu.c */
int mp_claim_init(void);
void mp_claim_exit(void);
int mp_claim_get(void);
void mp_claim_put(void);
int mp_claim_describe(struct minipmu_core *info);

/* probe.c */
extern u32 mp_common_counters;
bool mp_probe_identify(struct mp_core *core);
void mp_probe_test(struct mp_core *core);
u32 mp_probe_usable(struct mp_core *core);
enum minipmu_direct mp_probe_direct(const struct mp_core *core);

/* record.c */
u32 mp_record_max_bytes(const struct minipmu_sampling *sampling);
bool mp_record_sample(struct mp_seat *seat, u16 flags);

/* sample.c */
void mp_sampler_arm(struct mp_core *core, struct mp_seat *seat);
void mp_sampler_set_timer(struct mp_core *core, struct mp_seat *seat);
bool mp_sampler_service(struct mp_core *core, struct mp_seat *seat, bool in_timer);

/* task.c */
size_t mp_thread_bytes(const struct mp_meter *meter);
bool mp_task_seems_within(const struct task_struct *task, const struct cred *owner);
bool mp_thread_vet(struct mp_thread *thread);
int mp_targets_add_task(struct mp_meter *meter, struct task_struct *task, bool waiting);
int mp_targets_add_cpus(struct mp_meter *meter);
void mp_targets_reset(struct mp_meter *meter);
void mp_targets_remove(struct mp_meter *meter);
void mp_targets_reseat(bool cpu_meters_too);
void mp_task_switch(struct task_struct *next);
void mp_task_fork(struct task_struct *child);
void mp_task_exec(bool creds_are_final);
void mp_task_exit(struct task_struct *task);

/* timer.c */
void mp_timer_init(struct mp_core *core);
void mp_timer_start(struct mp_core *core, u64 when_ns);
void mp_timer_cancel(struct mp_core *core);

/* Have mp_sched_service() called by then. The timer is only ever brought forward. */
static inline void mp_timer_request(struct mp_core *core, u64 when_ns)
{
	if (when_ns < core->timer_ns)
		mp_timer_start(core, when_ns);
}

#endif
