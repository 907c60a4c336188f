// SPDX-License-Identifier: GPL-2.0
/*
 * Which meters measure which threads and CPUs.
 *
 * An entry found here is used only with interrupts off, or from a seat. So once
 * it is out of the tables, reseating every CPU leaves nobody holding it.
 */
#include <linux/hash.h>

#include "sched.h"
#include "target.h"

/* So sparse that a switch between other tasks usually finds an empty bucket. */
#define MP_HASH_BITS 14

/* Covers both tables, and each meter's pool. */
static DEFINE_RAW_SPINLOCK(mp_target_lock);
/* A task's entries, and the CPU meters, are in order of age: the newest first. */
static struct hlist_head mp_tasks[1 << MP_HASH_BITS];
static LIST_HEAD(mp_cpu_meters);
static unsigned int mp_nr_cpu_meters;

static struct hlist_head *mp_target_bucket(const struct task_struct *task)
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
	for (thread = mp_thread_find(task, mp_target_bucket(task)->first, &(next));	\
	     thread; thread = mp_thread_find(task, next, &(next)))

void mp_target_init(struct mp_target *target, struct irq_work *on_empty)
{
	static atomic64_t serial;

	target->serial = atomic64_inc_return(&serial);
	target->on_empty = on_empty;
	INIT_LIST_HEAD(&target->cpu_node);
}

static struct mp_target *mp_target_of(const struct mp_thread *thread)
{
	return container_of(thread->seating, struct mp_target, seating);
}

/* Where the thread sits when it runs on this CPU. */
static struct mp_seat *mp_target_seat(const struct mp_thread *thread)
{
	return this_cpu_ptr(thread->seating->seats);
}

static bool mp_target_started(const struct mp_seating *seating)
{
	/* Pairs with mp_meter_switch(), so that a seat is taken only after its reset. */
	return smp_load_acquire(&seating->started);
}

static void mp_thread_rewind(struct mp_thread *thread)
{
	thread->stride = (struct mp_stride){};
}

static struct mp_thread *mp_thread_alloc(struct mp_target *target)
{
	struct mp_thread *thread;

	if (target->nr_threads == target->seating.config->max_threads)
		return NULL;
	target->nr_threads++;
	if (hlist_empty(&target->free_threads))
		return &target->pool[target->pool_used++];
	thread = hlist_entry(target->free_threads.first, struct mp_thread, node);
	hlist_del(&thread->node);
	return thread;
}

static int mp_thread_add(struct mp_target *target, struct task_struct *task, bool waiting,
			 enum mp_verdict verdict)
{
	struct mp_thread *thread, *newer = NULL;
	struct hlist_node *next;
	unsigned int meters = 0;

	mp_for_each_thread(thread, next, task) {
		if (mp_target_of(thread) == target)
			return -EEXIST;
		if (mp_target_of(thread)->serial > target->serial)
			newer = thread;
		meters++;
	}
	if (meters == MP_TARGET_MAX_METERS)
		return -EMLINK;
	thread = mp_thread_alloc(target);
	if (!thread)
		return -ENOSPC;

	*thread = (struct mp_thread){
		.task = task,
		.seating = &target->seating,
		.waiting = waiting,
		.vetting = { task->self_exec_id, verdict },
	};
	if (newer)
		hlist_add_behind(&thread->node, &newer->node);
	else
		hlist_add_head(&thread->node, mp_target_bucket(task));
	return 0;
}

/* The thread has no seat. */
static void mp_thread_retire(struct mp_thread *thread)
{
	struct mp_target *target = mp_target_of(thread);

	if (thread->seating->samples)
		mp_sampler_retire(&mp_target_seat(thread)->sampler, &thread->stride);
	hlist_del(&thread->node);
	thread->task = NULL;
	hlist_add_head(&thread->node, &target->free_threads);
	if (!--target->nr_threads)
		irq_work_queue(target->on_empty);
}

/* The caller has reseated nothing yet, and holds a reference to @task. */
int mp_target_add_task(struct mp_target *target, struct task_struct *task, bool waiting)
{
	bool stranger = target->seating.owner && !same_thread_group(task, current);
	int err = -ESRCH;

	/* The flag is set before the exit hook takes this lock. */
	raw_spin_lock_irq(&mp_target_lock);
	if (!(READ_ONCE(task->flags) & PF_EXITING))
		err = mp_thread_add(target, task, waiting,
				    stranger ? MP_VERDICT_PENDING : MP_VERDICT_ALLOWED);
	raw_spin_unlock_irq(&mp_target_lock);
	return err;
}

int mp_target_add_cpus(struct mp_target *target)
{
	int err = -EMLINK;

	raw_spin_lock_irq(&mp_target_lock);
	if (mp_nr_cpu_meters < MP_TARGET_MAX_METERS) {
		mp_nr_cpu_meters++;
		list_add(&target->cpu_node, &mp_cpu_meters);
		err = 0;
	}
	raw_spin_unlock_irq(&mp_target_lock);
	return err;
}

/* One thread at a time, to keep interrupts off only briefly. */
static void mp_target_visit(struct mp_target *target, void (*visit)(struct mp_thread *))
{
	bool more = true;
	u32 i;

	for (i = 0; more; i++) {
		raw_spin_lock_irq(&mp_target_lock);
		more = i < target->pool_used;
		if (more && target->pool[i].task)
			visit(&target->pool[i]);
		raw_spin_unlock_irq(&mp_target_lock);
	}
}

/* The meter is stopped, so only forks and exits still write to its seats. */
void mp_target_reset(struct mp_target *target)
{
	unsigned int cpu;

	mp_target_visit(target, mp_thread_rewind);
	raw_spin_lock_irq(&mp_target_lock);
	for_each_possible_cpu(cpu)
		mp_seat_reset(per_cpu_ptr(target->seating.seats, cpu));
	atomic_and(MP_SEAT_LASTING_STATUS, &target->seating.status);
	raw_spin_unlock_irq(&mp_target_lock);
}

static void mp_thread_unhash(struct mp_thread *thread)
{
	hlist_del(&thread->node);
}

/* The caller must reseat every CPU before it frees the meter. */
void mp_target_remove(struct mp_target *target)
{
	raw_spin_lock_irq(&mp_target_lock);
	target->closing = true;
	if (!list_empty(&target->cpu_node)) {
		list_del(&target->cpu_node);
		mp_nr_cpu_meters--;
	}
	raw_spin_unlock_irq(&mp_target_lock);
	mp_target_visit(target, mp_thread_unhash);
}

static void mp_target_seat_cpu_meters(struct mp_core *core)
{
	struct mp_target *target;

	raw_spin_lock(&mp_target_lock);
	list_for_each_entry(target, &mp_cpu_meters, cpu_node) {
		struct mp_seat *seat = this_cpu_ptr(target->seating.seats);

		/* Pairs with mp_meter_add_cpu(): the ring is ready. */
		if (smp_load_acquire(&seat->covered) && mp_target_started(&target->seating))
			list_add_tail(&seat->node, &core->seats);
	}
	raw_spin_unlock(&mp_target_lock);
	mp_sched_in(core, &core->seats);
}

static void mp_target_seat_task(struct mp_core *core, struct task_struct *task)
{
	struct list_head *last = core->seats.prev;
	struct mp_thread *thread;
	struct hlist_node *next;
	bool direct = false, guarded = false;

	/* A CPU's last switch, out of a kernel thread, comes after its tracepoints stop. */
	if (unlikely(!core->online) && task->flags & PF_KTHREAD)
		return;

	raw_spin_lock(&mp_target_lock);
	mp_for_each_thread(thread, next, task) {
		const struct mp_seating *seating = thread->seating;
		struct mp_seat *seat = mp_target_seat(thread);

		if (seating->direct.on) {
			direct = true;
			guarded |= !!seating->owner;
		}
		if (!mp_target_started(seating) || thread->waiting ||
		    thread->vetting.verdict == MP_VERDICT_BARRED)
			continue;
		seat->thread = thread;
		seat->unvetted = thread->vetting.verdict != MP_VERDICT_ALLOWED;
		list_add_tail(&seat->node, &core->seats);
	}
	raw_spin_unlock(&mp_target_lock);

	core->follows = direct || last != core->seats.prev;
	if (guarded)
		mp_sched_wipe(core);
	if (last != core->seats.prev)
		mp_sched_in(core, last);
	if (direct)
		mp_core_grant_access(core);
}

/* Make this CPU agree with the tables. Interrupts are off. */
void mp_target_reseat(bool cpu_meters_too)
{
	struct mp_core *core = this_cpu_ptr(&mp_cores);

	mp_sched_out(core, cpu_meters_too);
	if (cpu_meters_too && core->online)
		mp_target_seat_cpu_meters(core);
	mp_target_seat_task(core, current);
}

/*
 * Interrupts stay off until @next is current. Whoever adds an entry reseats the
 * CPUs afterwards, which makes up for a bucket that looked empty just too soon.
 */
void mp_target_switch(struct task_struct *next)
{
	struct mp_core *core = this_cpu_ptr(&mp_cores);

	if (core->follows)
		mp_sched_out(core, false);
	if (!hlist_empty(mp_target_bucket(next)))
		mp_target_seat_task(core, next);
}

/* In the parent, before @child first runs. */
void mp_target_fork(struct task_struct *child)
{
	struct mp_thread *thread;
	struct hlist_node *next;
	unsigned long flags;

	raw_spin_lock_irqsave(&mp_target_lock, flags);
	mp_for_each_thread(thread, next, current) {
		struct mp_target *target = mp_target_of(thread);
		int err;

		if (!(target->seating.config->flags & MINIPMU_CONFIG_INHERIT) || target->closing ||
		    thread->vetting.verdict == MP_VERDICT_BARRED)
			continue;
		err = mp_thread_add(target, child, thread->waiting, thread->vetting.verdict);
		if (err && err != -EEXIST)
			mp_seat_mark(mp_target_seat(thread), MINIPMU_STATUS_THREADS_LOST);
	}
	raw_spin_unlock_irqrestore(&mp_target_lock, flags);
}

static void mp_thread_exec(struct mp_thread *thread, bool creds_are_final)
{
	const struct cred *owner = thread->seating->owner;

	if (thread->seating->config->scope == MINIPMU_SCOPE_SELF) {
		mp_thread_retire(thread);
		return;
	}
	thread->waiting = false;
	if (owner)
		mp_seat_heed(mp_target_seat(thread),
			     mp_access_after_exec(&thread->vetting, owner, creds_are_final));
}

void mp_target_exec(bool creds_are_final)
{
	struct mp_thread *thread;
	struct hlist_node *next;
	unsigned long flags;
	struct mp_core *core;

	/* The old program needs a verdict before its counts are added. */
	raw_spin_lock_irqsave(&mp_target_lock, flags);
	mp_for_each_thread(thread, next, current)
		mp_seat_heed(mp_target_seat(thread),
			     mp_access_before_exec(&thread->vetting, thread->seating->owner));
	raw_spin_unlock(&mp_target_lock);

	core = this_cpu_ptr(&mp_cores);
	if (core->follows)
		mp_sched_out(core, false);
	raw_spin_lock(&mp_target_lock);
	mp_for_each_thread(thread, next, current)
		mp_thread_exec(thread, creds_are_final);
	raw_spin_unlock(&mp_target_lock);
	mp_target_seat_task(core, current);
	local_irq_restore(flags);
}

/* @task is current, unless it is a child whose fork has failed. */
void mp_target_exit(struct task_struct *task)
{
	struct mp_thread *thread;
	struct hlist_node *next;
	unsigned long flags;

	local_irq_save(flags);
	if (task == current && __this_cpu_read(mp_cores.follows))
		mp_sched_out(this_cpu_ptr(&mp_cores), false);
	raw_spin_lock(&mp_target_lock);
	mp_for_each_thread(thread, next, task)
		mp_thread_retire(thread);
	raw_spin_unlock(&mp_target_lock);
	local_irq_restore(flags);
}
