// SPDX-License-Identifier: GPL-2.0
/* A meter's life: made, given targets, started, read and freed. */
#include <linux/cpu.h>
#include <linux/cred.h>
#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/poll.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "seat.h"

/* Each unprivileged user's meters; the least charge limits their number too. */
#define MP_QUOTA_BYTES		(256 << 20)
#define MP_MIN_CHARGE_BYTES	(32 << 10)

static DEFINE_MUTEX(mp_quota_lock);
static LIST_HEAD(mp_charged_meters);

/* A small board has less memory than the quota, and a 32-bit kernel less room to map it. */
u32 mp_meter_quota(void)
{
	u64 room = min_t(u64, (u64)totalram_pages() * PAGE_SIZE, VMALLOC_END - VMALLOC_START);

	return min_t(u64, room / 8, MP_QUOTA_BYTES);
}

static size_t mp_seat_bytes(const struct mp_meter *meter)
{
	return sizeof(struct mp_seat) + meter->config.nr_events * sizeof(struct mp_counter);
}

static u64 mp_meter_bytes(const struct mp_meter *meter)
{
	const struct minipmu_config *config = &meter->config;
	u64 per_cpu = mp_seat_bytes(meter);

	if (meter->samples)
		per_cpu += PAGE_SIZE + config->sampling.ring_bytes;
	/* The pool comes from kmalloc() if it can, which rounds up. */
	return MP_MIN_CHARGE_BYTES + num_possible_cpus() * per_cpu +
	       roundup_pow_of_two(config->max_threads * mp_thread_bytes(meter));
}

static int mp_meter_charge(struct mp_meter *meter)
{
	u32 quota = mp_meter_quota();
	struct mp_meter *other;
	u64 bytes, all_bytes;
	bool fits;

	if (!meter->owner)
		return 0;
	meter->charged_bytes = mp_meter_bytes(meter);
	bytes = meter->charged_bytes;
	all_bytes = bytes;

	mutex_lock(&mp_quota_lock);
	list_for_each_entry(other, &mp_charged_meters, owner_node) {
		all_bytes += other->charged_bytes;
		if (uid_eq(other->owner->uid, meter->owner->uid))
			bytes += other->charged_bytes;
	}
	/* One person may have many user ids, so all of them together have two quotas. */
	fits = bytes <= quota && all_bytes <= 2 * quota;
	if (fits)
		list_add(&meter->owner_node, &mp_charged_meters);
	mutex_unlock(&mp_quota_lock);
	return fits ? 0 : -EDQUOT;
}

static void mp_reseat_here(void *meter)
{
	mp_targets_reseat(((struct mp_meter *)meter)->config.scope == MINIPMU_SCOPE_CPUS);
}

/* Have the CPUs take in a change to @meter. Afterwards none acts on the old state. */
static void mp_meter_reseat(struct mp_meter *meter)
{
	if (meter->self == current) {
		local_irq_disable();
		mp_reseat_here(meter);
		local_irq_enable();
		return;
	}
	/* A CPU on its way down may still hold a seat after it is marked offline. */
	cpus_read_lock();
	on_each_cpu(mp_reseat_here, meter, true);
	cpus_read_unlock();
}

static void mp_meter_wake(struct irq_work *work)
{
	wake_up_interruptible_all(&container_of(work, struct mp_meter, wake)->wait);
}

static struct mp_meter *mp_meter_new(const struct minipmu_config *config, bool privileged)
{
	const struct minipmu_sampling *sampling = &config->sampling;
	static atomic64_t serial;
	struct mp_meter *meter;

	meter = mp_fault_alloc(kzalloc(sizeof(*meter), GFP_KERNEL_ACCOUNT));
	if (!meter)
		return NULL;

	meter->config = *config;
	meter->serial = atomic64_inc_return(&serial);
	meter->seq = MP_SEQ_STEP / 2;
	meter->pid_ns = get_pid_ns(task_active_pid_ns(current));
	meter->owner = privileged ? NULL : get_current_cred();
	INIT_LIST_HEAD(&meter->cpu_node);
	INIT_LIST_HEAD(&meter->owner_node);
	mutex_init(&meter->lock);
	init_waitqueue_head(&meter->wait);
	init_irq_work(&meter->wake, mp_meter_wake);

	meter->samples = sampling->period;
	if (sampling->flags & MINIPMU_SAMPLING_FREQUENCY)
		meter->spacing.ns = NSEC_PER_SEC / (u32)sampling->period;
	else
		meter->spacing.events = sampling->period;
	meter->sample_bytes = mp_record_max_bytes(sampling);
	return meter;
}

static int mp_meter_alloc_seats(struct mp_meter *meter)
{
	const struct minipmu_config *config = &meter->config;
	struct mp_seat *seat;
	unsigned int cpu;

	meter->seats = mp_fault_alloc(__alloc_percpu(mp_seat_bytes(meter), __alignof__(*seat)));
	if (!meter->seats)
		return -ENOMEM;

	for_each_possible_cpu(cpu) {
		seat = per_cpu_ptr(meter->seats, cpu);
		seat->meter = meter;
		seat->counters_end = seat->counters + config->nr_events;
		mp_pace_init(&seat->pace, &meter->spacing);
		meter->last_seat = seat;
		if (meter->samples && config->scope != MINIPMU_SCOPE_CPUS &&
		    mp_ring_init(&seat->ring, config->sampling.ring_bytes))
			return -ENOMEM;
	}
	return 0;
}

/* The last step of making a meter: the CPUs can find it from here on. */
static int mp_meter_attach(struct mp_meter *meter, enum minipmu_direct direct)
{
	int err;

	if (meter->config.scope == MINIPMU_SCOPE_CPUS)
		return mp_targets_add_cpus(meter);

	meter->pool = mp_fault_alloc(kvmalloc_array(meter->config.max_threads,
						    mp_thread_bytes(meter),
						    GFP_KERNEL_ACCOUNT | __GFP_NOWARN));
	if (!meter->pool)
		return -ENOMEM;
	if (meter->config.scope == MINIPMU_SCOPE_THREADS)
		return 0;

	meter->page = mp_fault_alloc(vmalloc_user(PAGE_SIZE));
	if (!meter->page)
		return -ENOMEM;
	meter->page->direct = direct;
	meter->direct = direct == MINIPMU_DIRECT_ON;
	meter->self = current;
	err = mp_targets_add_task(meter, current, false);
	if (!err)
		mp_meter_reseat(meter);
	return err;
}

/* Takes a meter in any state of construction that no CPU knows of. */
static void mp_meter_free(struct mp_meter *meter)
{
	unsigned int cpu;

	if (meter->seats)
		for_each_possible_cpu(cpu)
			mp_ring_free(&per_cpu_ptr(meter->seats, cpu)->ring);
	free_percpu(meter->seats);
	vfree(meter->page);
	kvfree(meter->pool);

	mutex_lock(&mp_quota_lock);
	list_del(&meter->owner_node);
	mutex_unlock(&mp_quota_lock);
	put_cred(meter->owner);
	put_pid_ns(meter->pid_ns);
	kfree(meter);
}

struct mp_meter *mp_meter_create(struct minipmu_config *config)
{
	bool privileged = perfmon_capable();
	enum minipmu_direct direct;
	struct mp_meter *meter;
	int err;

	err = mp_config_check(config, privileged);
	if (err)
		return ERR_PTR(err);
	meter = mp_meter_new(config, privileged);
	if (!meter)
		return ERR_PTR(-ENOMEM);

	err = mp_meter_charge(meter) ?: mp_claim_get();
	if (err)
		goto err_free;
	err = mp_config_check_cores(config, &direct) ?:
	      mp_meter_alloc_seats(meter) ?:
	      mp_meter_attach(meter, direct);
	if (err)
		goto err_put_pmu;
	return meter;

err_put_pmu:
	mp_claim_put();
err_free:
	mp_meter_free(meter);
	return ERR_PTR(err);
}

void mp_meter_destroy(struct mp_meter *meter)
{
	mp_targets_remove(meter);
	mp_meter_reseat(meter);
	irq_work_sync(&meter->wake);
	mp_claim_put();
	mp_meter_free(meter);
}

/* Without privilege: the caller's own threads, and those of its children. */
static bool mp_may_follow(struct mp_meter *meter, struct task_struct *task)
{
	bool allowed;

	if (same_thread_group(task, current) || (!meter->owner && perfmon_capable()))
		return true;
	/* Only an unprivileged meter watches for a child gaining privileges. */
	if (!meter->owner)
		return false;

	rcu_read_lock();
	allowed = pid_alive(task) && same_thread_group(rcu_dereference(task->real_parent), current);
	rcu_read_unlock();
	task_lock(task);
	allowed = allowed && mp_task_seems_within(task, meter->owner);
	task_unlock(task);
	return allowed;
}

int mp_meter_add_thread(struct mp_meter *meter, const struct minipmu_target *target)
{
	struct task_struct *task;
	struct pid *pid;
	int err = -EACCES;

	pid = target->id ? find_get_pid(target->id) : get_task_pid(current, PIDTYPE_PID);
	task = get_pid_task(pid, PIDTYPE_PID);
	put_pid(pid);
	if (!task)
		return -ESRCH;

	mutex_lock(&meter->lock);
	if (mp_may_follow(meter, task))
		err = mp_targets_add_task(meter, task, target->flags & MINIPMU_TARGET_ON_EXEC);
	if (!err && meter->started)
		mp_meter_reseat(meter);
	mutex_unlock(&meter->lock);
	put_task_struct(task);
	return err;
}

int mp_meter_add_cpu(struct mp_meter *meter, unsigned int cpu)
{
	struct mp_seat *seat = per_cpu_ptr(meter->seats, cpu);
	int err = 0;

	mutex_lock(&meter->lock);
	if (seat->covered)
		err = -EEXIST;
	else if (meter->samples)
		err = mp_ring_init(&seat->ring, meter->config.sampling.ring_bytes);
	if (!err) {
		/* Pairs with mp_seat_cpu_meters(). */
		smp_store_release(&seat->covered, true);
		if (meter->started)
			mp_meter_reseat(meter);
	}
	mutex_unlock(&meter->lock);
	return err;
}

static void mp_meter_switch(struct mp_meter *meter, bool started)
{
	if (meter->started == started)
		return;
	/* Pairs with mp_meter_started(). */
	smp_store_release(&meter->started, started);
	mp_meter_reseat(meter);
}

void mp_meter_set_started(struct mp_meter *meter, bool started)
{
	mutex_lock(&meter->lock);
	mp_meter_switch(meter, started);
	mutex_unlock(&meter->lock);
}

void mp_meter_reset(struct mp_meter *meter)
{
	bool started;

	mutex_lock(&meter->lock);
	started = meter->started;
	mp_meter_switch(meter, false);
	mp_targets_reset(meter);
	mp_meter_switch(meter, started);
	mutex_unlock(&meter->lock);
}

struct mp_reading {
	const struct mp_seat *seat;
	struct minipmu_result *result;
};

static void mp_reading_add(const struct mp_reading *reading)
{
	const struct minipmu_accounts *from = &reading->seat->accounts;
	struct minipmu_result *result = reading->result;
	struct minipmu_accounts *to = &result->accounts;
	const struct mp_seat *seat = reading->seat;
	unsigned int i;

	for (i = 0; i < seat->meter->config.nr_events; i++)
		result->counts[i] += seat->counters[i].total;
	result->status |= seat->status;
	result->running_ns += seat->running_ns;
	result->enabled_ns += seat->running_ns + seat->waited_ns;

	to->expected += from->delivered + from->lost + from->throttled + from->late;
	to->delivered += from->delivered;
	to->lost += from->lost;
	to->throttled += from->throttled;
	to->late += from->late;
	to->by_timer += from->by_timer;
	to->missed_irqs += from->missed_irqs;
	to->delivered_weight += from->delivered_weight;
	to->lost_weight += from->lost_weight;
}

static void mp_reading_take(void *reading)
{
	mp_sched_update(this_cpu_ptr(&mp_cores));
	mp_reading_add(reading);
}

/* Adds to a zeroed @result. Each seat's totals only grow, so their sum does too. */
void mp_meter_read(struct mp_meter *meter, struct minipmu_result *result)
{
	struct minipmu_accounts *accounts = &result->accounts;
	struct mp_reading reading = { .result = result };
	unsigned int cpu;

	mutex_lock(&meter->lock);
	cpus_read_lock();
	for_each_possible_cpu(cpu) {
		if (result->cpu != MINIPMU_ALL_CPUS && result->cpu != cpu)
			continue;
		reading.seat = per_cpu_ptr(meter->seats, cpu);
		/* The seat of a stopped meter or an offline CPU stands still. */
		if (!meter->started ||
		    smp_call_function_single(cpu, mp_reading_take, &reading, true))
			mp_reading_add(&reading);
	}
	cpus_read_unlock();

	result->status |= atomic_read(&meter->status) & MP_LASTING_STATUS;
	result->nr_threads = READ_ONCE(meter->nr_threads);
	if (meter->samples && result->cpu == MINIPMU_ALL_CPUS) {
		u64 sampled = accounts->delivered_weight + accounts->lost_weight;

		/* A thread that moved between two calls above was sampled for events unseen. */
		if (meter->started)
			result->counts[0] = max(result->counts[0], sampled);
		accounts->unsampled_weight = result->counts[0] - sampled;
	}
	mutex_unlock(&meter->lock);
}
