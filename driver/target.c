// SPDX-License-Identifier: GPL-2.0
/*
 * Which meters measure which threads and CPUs.
 *
 * An entry found here is used only with interrupts off, or from a seat. So once
 * it is out of the tables, reseating every CPU leaves nobody holding it.
 */
#include <linux/cred.h>
#include <linux/hash.h>
#include <linux/sched/coredump.h>
#include <linux/user_namespace.h>

#include "seat.h"

/* So sparse that a switch between other tasks usually finds an empty bucket. */
#define MP_HASH_BITS 14

/* Covers both tables, and each meter's pool. */
static DEFINE_RAW_SPINLOCK(mp_targets_lock);
/* A task's entries, and the CPU meters, are in order of age: the newest first. */
static struct hlist_head mp_tasks[1 << MP_HASH_BITS];
static LIST_HEAD(mp_cpu_meters);
static unsigned int mp_nr_cpu_meters;

static struct hlist_head *mp_bucket(const struct task_struct *task)
{
	return &mp_tasks[hash_32((unsigned long)task, MP_HASH_BITS)];
}

/* The first entry of @task from @node on. The loop's body may remove it, hence @next. */
static __always_inline struct mp_thread *mp_thread_find(const struct task_struct *task,
							struct hlist_node *node,
							struct hlist_node **next)
{
	struct mp_thread *thread = hlist_entry_safe(node, struct mp_thread, node);

	hlist_for_each_entry_from(thread, node) {
		if (thread->task == task) {
			*next = thread->node.next;
			break;
		}
	}
	return thread;
}

#define mp_for_each_thread(thread, next, task)						\
	for (thread = mp_thread_find(task, mp_bucket(task)->first, &(next)); thread;	\
	     thread = mp_thread_find(task, next, &(next)))

size_t mp_thread_bytes(const struct mp_meter *meter)
{
	return sizeof(struct mp_thread) + (meter->spacing.events ? sizeof(struct mp_pace) : 0);
}

static struct mp_thread *mp_thread_at(const struct mp_meter *meter, u32 index)
{
	return meter->pool + index * mp_thread_bytes(meter);
}

static void mp_thread_rewind(struct mp_thread *thread)
{
	thread->weight = 0;
	if (thread->meter->spacing.events)
		mp_pace_init(thread->pace, &thread->meter->spacing);
}

static struct mp_thread *mp_thread_alloc(struct mp_meter *meter)
{
	struct mp_thread *thread;

	if (meter->nr_threads == meter->config.max_threads)
		return NULL;
	meter->nr_threads++;
	if (hlist_empty(&meter->free_threads))
		return mp_thread_at(meter, meter->pool_used++);
	thread = hlist_entry(meter->free_threads.first, struct mp_thread, node);
	hlist_del(&thread->node);
	return thread;
}

static int mp_thread_add(struct mp_meter *meter, struct task_struct *task, bool waiting,
			 bool unvetted)
{
	struct mp_thread *thread, *newer = NULL;
	struct hlist_node *next;
	unsigned int meters = 0;

	mp_for_each_thread(thread, next, task) {
		if (thread->meter == meter)
			return -EEXIST;
		if (thread->meter->serial > meter->serial)
			newer = thread;
		meters++;
	}
	if (meters == MP_MAX_METERS)
		return -EMLINK;
	thread = mp_thread_alloc(meter);
	if (!thread)
		return -ENOSPC;

	*thread = (struct mp_thread){
		.task = task,
		.meter = meter,
		.exec_id = task->self_exec_id,
		.waiting = waiting,
		.unvetted = unvetted,
	};
	mp_thread_rewind(thread);
	if (newer)
		hlist_add_behind(&thread->node, &newer->node);
	else
		hlist_add_head(&thread->node, mp_bucket(task));
	return 0;
}

/* The thread has no seat. Samples still owed to it can no longer be taken. */
static void mp_thread_retire(struct mp_thread *thread)
{
	struct mp_meter *meter = thread->meter;

	if (meter->spacing.events)
		this_cpu_ptr(meter->seats)->accounts.late +=
			mp_pace_take_period(thread->pace, meter->spacing.events);
	hlist_del(&thread->node);
	thread->task = NULL;
	hlist_add_head(&thread->node, &meter->free_threads);
	if (!--meter->nr_threads)
		irq_work_queue(&meter->wake);
}

/* In a namespace that the owner has made, and in those below it, they hold every capability. */
static bool mp_caps_within(const struct cred *cred, const struct cred *owner)
{
	const struct user_namespace *ns = cred->user_ns;

	if (ns == owner->user_ns)
		return cap_issubset(cred->cap_permitted, owner->cap_permitted);
	while (ns && ns->parent != owner->user_ns)
		ns = ns->parent;
	return ns && uid_eq(ns->owner, owner->euid);
}

static bool mp_creds_within(const struct task_struct *task, const struct cred *owner)
{
	const struct cred *cred;
	bool within;

	rcu_read_lock();
	cred = __task_cred(task);
	within = uid_eq(owner->uid, cred->uid) && uid_eq(owner->uid, cred->euid) &&
		 uid_eq(owner->uid, cred->suid) && gid_eq(owner->gid, cred->gid) &&
		 gid_eq(owner->gid, cred->egid) && gid_eq(owner->gid, cred->sgid) &&
		 mp_caps_within(cred, owner);
	rcu_read_unlock();
	return within;
}

/*
 * Whether @task has no rights that @owner lacks, as far as can be told while it
 * may be in an exec. Its mm must stay put.
 */
bool mp_task_seems_within(const struct task_struct *task, const struct cred *owner)
{
	return mp_creds_within(task, owner) &&
	       (mp_exec_hides_dumpable(task) || mp_task_dumpable(task));
}

static bool mp_thread_within(const struct mp_thread *thread)
{
	return mp_creds_within(thread->task, thread->meter->owner) &&
	       mp_task_dumpable(thread->task);
}

static void mp_thread_judge(struct mp_thread *thread, bool within)
{
	struct mp_seat *seat = this_cpu_ptr(thread->meter->seats);

	thread->unvetted = false;
	thread->exec_id = thread->task->self_exec_id;
	thread->barred |= !within;
	/* If it is barred, the next fold must ask again and drop what it finds. */
	seat->unvetted = thread->barred;
	if (thread->barred)
		mp_seat_mark(seat, MINIPMU_STATUS_SETUID);
}

/*
 * Whether an unprivileged meter may go on measuring the running thread. An exec
 * may be seen before it has changed the credentials, or be under way when the
 * thread is added; so this is asked again before anything more is counted.
 */
bool mp_thread_vet(struct mp_thread *thread)
{
	if (thread->unvetted && !thread->task->in_execve)
		mp_thread_judge(thread, mp_thread_within(thread));
	return !thread->barred;
}

/* The caller has reseated nothing yet, and holds a reference to @task. */
int mp_targets_add_task(struct mp_meter *meter, struct task_struct *task, bool waiting)
{
	bool unvetted = meter->owner && !same_thread_group(task, current);
	int err = -ESRCH;

	/* The flag is set before the exit hook takes this lock. */
	raw_spin_lock_irq(&mp_targets_lock);
	if (!(READ_ONCE(task->flags) & PF_EXITING))
		err = mp_thread_add(meter, task, waiting, unvetted);
	raw_spin_unlock_irq(&mp_targets_lock);
	return err;
}

int mp_targets_add_cpus(struct mp_meter *meter)
{
	int err = -EMLINK;

	raw_spin_lock_irq(&mp_targets_lock);
	if (mp_nr_cpu_meters < MP_MAX_METERS) {
		mp_nr_cpu_meters++;
		list_add(&meter->cpu_node, &mp_cpu_meters);
		err = 0;
	}
	raw_spin_unlock_irq(&mp_targets_lock);
	return err;
}

/* One thread at a time, to keep interrupts off only briefly. */
static void mp_meter_visit(struct mp_meter *meter, void (*visit)(struct mp_thread *))
{
	bool more = true;
	u32 i;

	for (i = 0; more; i++) {
		raw_spin_lock_irq(&mp_targets_lock);
		more = i < meter->pool_used;
		if (more && mp_thread_at(meter, i)->task)
			visit(mp_thread_at(meter, i));
		raw_spin_unlock_irq(&mp_targets_lock);
	}
}

/* The meter is stopped, so only forks and exits still write to its seats. */
void mp_targets_reset(struct mp_meter *meter)
{
	unsigned int cpu;

	mp_meter_visit(meter, mp_thread_rewind);
	raw_spin_lock_irq(&mp_targets_lock);
	for_each_possible_cpu(cpu)
		mp_seat_reset(per_cpu_ptr(meter->seats, cpu));
	atomic_and(MP_LASTING_STATUS, &meter->status);
	raw_spin_unlock_irq(&mp_targets_lock);
}

static void mp_thread_unhash(struct mp_thread *thread)
{
	hlist_del(&thread->node);
}

/* The caller must reseat every CPU before it frees the meter. */
void mp_targets_remove(struct mp_meter *meter)
{
	raw_spin_lock_irq(&mp_targets_lock);
	meter->closing = true;
	if (!list_empty(&meter->cpu_node)) {
		list_del(&meter->cpu_node);
		mp_nr_cpu_meters--;
	}
	raw_spin_unlock_irq(&mp_targets_lock);
	mp_meter_visit(meter, mp_thread_unhash);
}

/*
 * Let the running thread read the counters. This holds even on a core that is
 * no longer ours, for the thread may be in the middle of a read.
 */
static void mp_core_grant_access(struct mp_core *core)
{
	core->userenr = core->userenr_on;
	if (!core->userenr)
		return;
	mp_write(pmselr, 0);
	mp_write(pmuserenr, core->userenr);
}

static void mp_seat_cpu_meters(struct mp_core *core)
{
	struct mp_meter *meter;

	raw_spin_lock(&mp_targets_lock);
	list_for_each_entry(meter, &mp_cpu_meters, cpu_node) {
		struct mp_seat *seat = this_cpu_ptr(meter->seats);

		/* Pairs with mp_meter_add_cpu(): the ring is ready. */
		if (smp_load_acquire(&seat->covered) && mp_meter_started(meter))
			list_add_tail(&seat->node, &core->seats);
	}
	raw_spin_unlock(&mp_targets_lock);
	mp_sched_in(core, &core->seats);
}

static void mp_seat_task(struct mp_core *core, struct task_struct *task)
{
	struct list_head *last = core->seats.prev;
	struct mp_thread *thread;
	struct hlist_node *next;
	bool direct = false, guarded = false;

	/* A CPU's last switch, out of a kernel thread, comes after its tracepoints stop. */
	if (unlikely(!core->online) && task->flags & PF_KTHREAD)
		return;

	raw_spin_lock(&mp_targets_lock);
	mp_for_each_thread(thread, next, task) {
		struct mp_meter *meter = thread->meter;
		struct mp_seat *seat = this_cpu_ptr(meter->seats);

		if (meter->direct) {
			direct = true;
			guarded |= !!meter->owner;
		}
		if (!mp_meter_started(meter) || thread->waiting || thread->barred)
			continue;
		seat->thread = thread;
		seat->unvetted = thread->unvetted;
		list_add_tail(&seat->node, &core->seats);
	}
	raw_spin_unlock(&mp_targets_lock);

	core->follows = direct || last != core->seats.prev;
	if (guarded)
		mp_sched_wipe(core);
	if (last != core->seats.prev)
		mp_sched_in(core, last);
	if (direct)
		mp_core_grant_access(core);
}

/* Make this CPU agree with the tables. Interrupts are off. */
void mp_targets_reseat(bool cpu_meters_too)
{
	struct mp_core *core = this_cpu_ptr(&mp_cores);

	mp_sched_out(core, cpu_meters_too);
	if (cpu_meters_too && core->online)
		mp_seat_cpu_meters(core);
	mp_seat_task(core, current);
}

/*
 * Interrupts stay off until @next is current. Whoever adds an entry reseats the
 * CPUs afterwards, which makes up for a bucket that looked empty just too soon.
 */
void mp_task_switch(struct task_struct *next)
{
	struct mp_core *core = this_cpu_ptr(&mp_cores);

	if (core->follows)
		mp_sched_out(core, false);
	if (!hlist_empty(mp_bucket(next)))
		mp_seat_task(core, next);
}

/* In the parent, before @child first runs. */
void mp_task_fork(struct task_struct *child)
{
	struct mp_thread *thread;
	struct hlist_node *next;
	unsigned long flags;

	raw_spin_lock_irqsave(&mp_targets_lock, flags);
	mp_for_each_thread(thread, next, current) {
		struct mp_meter *meter = thread->meter;
		int err;

		if (!(meter->config.flags & MINIPMU_CONFIG_INHERIT) || meter->closing ||
		    thread->barred)
			continue;
		err = mp_thread_add(meter, child, thread->waiting, thread->unvetted);
		if (err && err != -EEXIST)
			mp_seat_mark(this_cpu_ptr(meter->seats), MINIPMU_STATUS_THREADS_LOST);
	}
	raw_spin_unlock_irqrestore(&mp_targets_lock, flags);
}

static void mp_thread_exec(struct mp_thread *thread, bool creds_are_final)
{
	if (thread->meter->config.scope == MINIPMU_SCOPE_SELF) {
		mp_thread_retire(thread);
		return;
	}
	thread->waiting = false;
	if (!thread->meter->owner)
		return;
	if (creds_are_final)
		mp_thread_judge(thread, mp_thread_within(thread));
	else
		thread->unvetted = true;
}

void mp_task_exec(bool creds_are_final)
{
	struct mp_thread *thread;
	struct hlist_node *next;
	unsigned long flags;
	struct mp_core *core;

	/* The last chance for a verdict on the old program, before its counts are added. */
	raw_spin_lock_irqsave(&mp_targets_lock, flags);
	mp_for_each_thread(thread, next, current)
		if (thread->unvetted)
			mp_thread_judge(thread,
					mp_task_seems_within(current, thread->meter->owner));
	raw_spin_unlock(&mp_targets_lock);

	core = this_cpu_ptr(&mp_cores);
	if (core->follows)
		mp_sched_out(core, false);
	raw_spin_lock(&mp_targets_lock);
	mp_for_each_thread(thread, next, current)
		mp_thread_exec(thread, creds_are_final);
	raw_spin_unlock(&mp_targets_lock);
	mp_seat_task(core, current);
	local_irq_restore(flags);
}

/* @task is current, unless it is a child whose fork has failed. */
void mp_task_exit(struct task_struct *task)
{
	struct mp_thread *thread;
	struct hlist_node *next;
	unsigned long flags;

	local_irq_save(flags);
	if (task == current && __this_cpu_read(mp_cores.follows))
		mp_sched_out(this_cpu_ptr(&mp_cores), false);
	raw_spin_lock(&mp_targets_lock);
	mp_for_each_thread(thread, next, task)
		mp_thread_retire(thread);
	raw_spin_unlock(&mp_targets_lock);
	local_irq_restore(flags);
}
