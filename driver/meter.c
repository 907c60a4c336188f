// SPDX-License-Identifier: GPL-2.0
/* A meter's life: made, given targets, started, read and freed. */
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "claim.h"
#include "compat.h"
#include "config.h"
#include "hooks.h"
#include "meter.h"
#include "offcpu.h"
#include "regions.h"
#include "sched.h"

/* The least that a meter is charged, which limits their number too. */
#define MP_MIN_CHARGE_BYTES (32 << 10)

static struct workqueue_struct *mp_meter_endings;

int mp_meter_init(void)
{
	if (mp_news_init())
		return -ENOMEM;
	mp_meter_endings = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND, 0);
	if (!mp_meter_endings)
		mp_news_exit();
	return mp_meter_endings ? 0 : -ENOMEM;
}

void mp_meter_exit(void)
{
	destroy_workqueue(mp_meter_endings);
	mp_news_exit();
}

static bool mp_meter_records_waits(const struct mp_meter *meter)
{
	return meter->config.sampling.flags & MINIPMU_SAMPLING_WAITS;
}

static size_t mp_meter_seat_bytes(const struct mp_meter *meter)
{
	return sizeof(struct mp_seat) + meter->config.nr_events * sizeof(struct mp_counter);
}

static u64 mp_meter_bytes(const struct mp_meter *meter)
{
	const struct minipmu_config *config = &meter->config;
	u64 per_cpu = mp_meter_seat_bytes(meter);

	if (mp_meter_samples(meter))
		per_cpu += PAGE_SIZE + config->sampling.ring_bytes;
	/* The pool comes from kmalloc() if it can, which rounds up. */
	return MP_MIN_CHARGE_BYTES + num_possible_cpus() * per_cpu +
	       (mp_meter_records_waits(meter) ? config->max_threads * MP_OFFCPU_THREAD_BYTES : 0) +
	       roundup_pow_of_two(config->max_threads * sizeof(struct mp_thread));
}

static void mp_meter_reseat_here(void *meter)
{
	mp_target_reseat(((struct mp_meter *)meter)->config.scope == MINIPMU_SCOPE_CPUS);
}

/* Have the CPUs that it concerns take in a change to @meter. Then none acts on the old state. */
static void mp_meter_reseat(struct mp_meter *meter)
{
	unsigned int cpu;

	if (meter->self == current) {
		local_irq_disable();
		mp_meter_reseat_here(meter);
		local_irq_enable();
		return;
	}
	/* A CPU on its way down may still hold a seat after it is marked offline. */
	cpus_read_lock();
	/* Pairs with mp_target_seat_task(): it sees the change, or we see its thread. */
	smp_mb();
	for_each_online_cpu(cpu)
		if (mp_target_is_on(&meter->target, cpu))
			smp_call_function_single(cpu, mp_meter_reseat_here, meter, true);
	cpus_read_unlock();
}

/* @task has just been added. If it moves after this look, that switch finds its entry. */
static void mp_meter_reseat_task(struct mp_meter *meter, const struct task_struct *task)
{
	/* Pairs with the barrier that the scheduler has before a switch. */
	smp_mb();
	if (READ_ONCE(task->on_rq))
		smp_call_function_single(task_cpu(task), mp_meter_reseat_here, meter, true);
}

static unsigned int mp_meter_hooks(const struct mp_meter *meter)
{
	if (mp_meter_records_waits(meter))
		return MP_HOOKS_SWITCHES | MP_HOOKS_WAITS;
	return (meter->config.scope == MINIPMU_SCOPE_CPUS ? 0 : MP_HOOKS_SWITCHES) |
	       (meter->config.flags & MINIPMU_CONFIG_DIRECT ? MP_HOOKS_ACCESS : 0) |
	       (mp_meter_samples(meter) ? MP_HOOKS_BRACKETS : 0);
}

static struct mp_meter *mp_meter_new(const struct minipmu_config *config,
				     const struct mp_caller *caller)
{
	struct mp_seating *seating;
	struct mp_meter *meter;

	meter = mp_fault_alloc(kzalloc(sizeof(*meter), GFP_KERNEL_ACCOUNT));
	if (!meter)
		return NULL;

	meter->config = *config;
	mutex_init(&meter->lock);
	mp_record_init(&meter->recorder, &config->sampling, caller->task);
	mp_target_init(&meter->target, &meter->recorder.wake);

	seating = &meter->target.seating;
	seating->config = &meter->config;
	seating->samples = config->sampling.period;
	seating->owner = caller->privileged ? NULL : get_cred(caller->cred);
	return meter;
}

static int mp_meter_alloc_news(struct mp_meter *meter, const struct mp_caller *caller)
{
	if (!(meter->config.sampling.flags & MINIPMU_SAMPLING_NEWS))
		return 0;
	if (!caller->privileged &&
	    mp_access_charge(&meter->news_charge, caller->cred, MP_NEWS_BYTES))
		return -EDQUOT;
	if (mp_access_memory_allows(MP_NEWS_BYTES))
		meter->recorder.news = mp_news_create(&meter->recorder.wait);
	return meter->recorder.news ? 0 : -ENOMEM;
}

static int mp_meter_alloc_ring(struct mp_meter *meter, unsigned int cpu)
{
	u32 bytes = meter->config.sampling.ring_bytes;

	if (!mp_meter_samples(meter))
		return 0;
	if (!mp_access_memory_allows(bytes))
		return -ENOMEM;
	return mp_ring_init(mp_meter_ring(meter, cpu), bytes);
}

static int mp_meter_alloc_seats(struct mp_meter *meter)
{
	const struct minipmu_config *config = &meter->config;
	struct mp_seating *seating = &meter->target.seating;
	unsigned int cpu;

	seating->seats = mp_fault_alloc(__alloc_percpu(mp_meter_seat_bytes(meter),
						       __alignof__(struct mp_seat)));
	if (!seating->seats)
		return -ENOMEM;

	for_each_possible_cpu(cpu) {
		mp_seat_init(mp_meter_seat(meter, cpu), seating, &meter->recorder);
		if (config->scope != MINIPMU_SCOPE_CPUS && mp_meter_alloc_ring(meter, cpu))
			return -ENOMEM;
	}
	return 0;
}

/* The last step of making a meter: the CPUs can find it from here on. */
static int mp_meter_attach(struct mp_meter *meter, struct task_struct *caller,
			   enum minipmu_direct direct)
{
	struct mp_target *target = &meter->target;
	int err;

	if (meter->config.scope == MINIPMU_SCOPE_CPUS)
		return mp_target_add_cpus(target);

	if (!mp_access_memory_allows(meter->config.max_threads * sizeof(*target->pool)))
		return -ENOMEM;
	target->pool = mp_fault_alloc(kvmalloc_array(meter->config.max_threads,
						     sizeof(*target->pool),
						     GFP_KERNEL_ACCOUNT | __GFP_NOWARN));
	if (!target->pool)
		return -ENOMEM;
	if (meter->config.scope == MINIPMU_SCOPE_THREADS)
		return mp_meter_records_waits(meter) ? mp_offcpu_init(target) : 0;

	meter->self = caller;
	target->seating.grants = direct == MINIPMU_DIRECT_ON;
	err = mp_direct_init(&target->seating.direct, direct) ?:
	      mp_target_add_task(target, caller, false);
	if (!err)
		mp_meter_reseat(meter);
	return err;
}

static void mp_meter_end(struct work_struct *work)
{
	struct mp_meter *meter = container_of(work, struct mp_meter, ending);

	mp_record_exit(&meter->recorder);
	mp_access_uncharge(&meter->news_charge);
	kfree(meter);
}

/* Takes a meter in any state of construction that no CPU knows of. */
static void mp_meter_free(struct mp_meter *meter)
{
	struct mp_seating *seating = &meter->target.seating;
	unsigned int cpu;

	mp_regions_detach(seating);
	if (seating->seats)
		for_each_possible_cpu(cpu)
			mp_ring_free(mp_meter_ring(meter, cpu));
	free_percpu(seating->seats);
	mp_direct_free(&seating->direct);
	kvfree(meter->target.pool);
	kvfree(meter->target.offcpu);
	mp_access_uncharge(&meter->charge);
	put_cred(seating->owner);
	/* A close waits neither for the thread that gathers news, nor for a grace period. */
	INIT_WORK(&meter->ending, mp_meter_end);
	if (meter->recorder.news || mp_irq_work_sync_is_slow())
		queue_work(mp_meter_endings, &meter->ending);
	else
		mp_meter_end(&meter->ending);
}

struct mp_meter *mp_meter_create(struct minipmu_config *config, const struct mp_caller *caller)
{
	unsigned int asked_events = config->nr_events;
	enum minipmu_direct direct;
	struct mp_meter *meter;
	int err;

	err = mp_config_check(config, caller);
	if (err)
		return ERR_PTR(err);
	meter = mp_meter_new(config, caller);
	if (!meter)
		return ERR_PTR(-ENOMEM);

	if (!caller->privileged)
		err = mp_access_charge(&meter->charge, caller->cred, mp_meter_bytes(meter));
	err = err ?: mp_meter_alloc_news(meter, caller) ?: mp_claim_get(mp_meter_hooks(meter));
	if (err)
		goto err_free;
	err = mp_config_check_cores(config, caller, &direct) ?:
	      mp_meter_alloc_seats(meter) ?:
	      mp_regions_attach(&meter->target.seating, asked_events) ?:
	      mp_meter_attach(meter, caller->task, direct);
	if (err)
		goto err_put_claim;
	return meter;

err_put_claim:
	mp_claim_put(mp_meter_hooks(meter));
err_free:
	mp_meter_free(meter);
	return ERR_PTR(err);
}

void mp_meter_destroy(struct mp_meter *meter)
{
	mp_target_close(&meter->target);
	mp_meter_reseat(meter);
	mp_target_remove(&meter->target);
	mp_claim_put(mp_meter_hooks(meter));
	mp_meter_free(meter);
}

int mp_meter_add_thread(struct mp_meter *meter, const struct minipmu_target *thread)
{
	struct task_struct *task;
	struct pid *pid;
	int err = -EACCES;

	pid = thread->id ? find_get_pid(thread->id) : get_task_pid(current, PIDTYPE_PID);
	task = get_pid_task(pid, PIDTYPE_PID);
	put_pid(pid);
	if (!task)
		return -ESRCH;

	mutex_lock(&meter->lock);
	if (mp_access_may_follow(meter->target.seating.owner, task))
		err = mp_target_add_task(&meter->target, task,
					 thread->flags & MINIPMU_TARGET_ON_EXEC);
	if (!err)
		mp_meter_reseat_task(meter, task);
	mutex_unlock(&meter->lock);
	put_task_struct(task);
	return err;
}

int mp_meter_add_cpu(struct mp_meter *meter, unsigned int cpu)
{
	struct mp_seat *seat = mp_meter_seat(meter, cpu);
	int err;

	mutex_lock(&meter->lock);
	cpus_read_lock();
	err = seat->covered ? -EEXIST : mp_meter_alloc_ring(meter, cpu);
	if (!err) {
		/* Pairs with mp_target_seat_cpu_meters(). */
		smp_store_release(&seat->covered, true);
		if (meter->started)
			smp_call_function_single(cpu, mp_meter_reseat_here, meter, true);
	}
	cpus_read_unlock();
	mutex_unlock(&meter->lock);
	return err;
}

static void mp_meter_switch(struct mp_meter *meter, bool started)
{
	if (meter->started == started)
		return;
	meter->started = started;
	if (meter->target.offcpu) {
		mp_offcpu_set_started(&meter->target, started);
		return;
	}
	/* Pairs with mp_target_started(). */
	smp_store_release(&meter->target.seating.started, started);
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
	mp_target_reset(&meter->target);
	mp_meter_switch(meter, started);
	mutex_unlock(&meter->lock);
}

struct mp_reading {
	const struct mp_seat *seat;
	struct minipmu_result *result;
};

static void mp_meter_read_here(void *data)
{
	const struct mp_reading *reading = data;

	mp_sched_update(this_cpu_ptr(&mp_cores));
	mp_seat_add_to(reading->seat, reading->result);
}

/* Adds to a zeroed @result. Each seat's totals only grow, so their sum does too. */
void mp_meter_read(struct mp_meter *meter, struct minipmu_result *result)
{
	struct mp_reading reading = { .result = result };
	unsigned int cpu;

	mutex_lock(&meter->lock);
	cpus_read_lock();
	for_each_possible_cpu(cpu) {
		if (result->cpu != MINIPMU_ALL_CPUS && result->cpu != cpu)
			continue;
		reading.seat = mp_meter_seat(meter, cpu);
		/* An offline CPU's seat stands still. */
		if (!mp_seat_add_if_still(reading.seat, result))
			smp_call_function_single(cpu, mp_meter_read_here, &reading, true);
	}
	cpus_read_unlock();

	result->status |= atomic_read(&meter->target.seating.status) & MP_SEAT_LASTING_STATUS;
	result->nr_threads = READ_ONCE(meter->target.nr_threads);
	/* A CPU may have sampled what a thread had left over on another. */
	if ((s64)result->accounts.unsampled_weight < 0)
		result->accounts.unsampled_weight = 0;
	if (meter->target.offcpu)
		result->accounts.expected = result->accounts.delivered + result->accounts.lost;
	mutex_unlock(&meter->lock);
}
