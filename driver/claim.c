// SPDX-License-Identifier: GPL-2.0
/*
 * Holding all cores' PMUs while any meter is open, through hotplug and
 * power-down. With no meter open, nothing of ours runs and perf has them back.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cpu.h>
#include <linux/cpu_pm.h>

#include "board.h"
#include "claim.h"
#include "direct.h"
#include "hooks.h"
#include "irq.h"
#include "probe.h"
#include "sched.h"
#include "target.h"

static DEFINE_MUTEX(mp_claim_lock);
static unsigned int mp_claim_users;
static unsigned int mp_claim_samplers;
static enum cpuhp_state mp_hotplug_state;

/* Never fails: a PMU that we cannot have must not keep its CPU offline. */
static int mp_claim_core(unsigned int id)
{
	struct mp_core *core = per_cpu_ptr(&mp_cores, id);

	if (mp_probe_identify(core)) {
		mp_core_take_guard(core);
		local_irq_disable();
		mp_core_claim(core);
		local_irq_enable();
		mp_irq_enable(core);
		mp_probe_test(core);
		if (core->info.irq != MINIPMU_IRQ_WORKS)
			mp_irq_disable(core);
	}

	local_irq_disable();
	if (mp_core_is_ours(core))
		core->usable = mp_probe_usable(core);
	core->online = true;
	mp_target_reseat(true);
	local_irq_enable();
	return 0;
}

/* A guard would stay off for good once its CPU had been offline, so it goes too. */
static int mp_claim_drop_core(unsigned int id)
{
	struct mp_core *core = per_cpu_ptr(&mp_cores, id);

	local_irq_disable();
	mp_sched_out(core, true);
	mp_core_give_back(core);
	core->online = false;
	mp_target_reseat(true);
	local_irq_enable();

	mp_irq_disable(core);
	mp_core_cancel_timer(core);
	mp_core_release_guard(core);
	return 0;
}

/* The counters are left running, so a power-down that is called off needs nothing. */
static int mp_before_power_down(struct notifier_block *block, unsigned long what, void *unused)
{
	struct mp_core *core = this_cpu_ptr(&mp_cores);

	if (what == CPU_PM_ENTER && core->usable)
		mp_sched_update(core);
	return NOTIFY_OK;
}

static int mp_after_power_up(struct notifier_block *block, unsigned long what, void *unused)
{
	struct mp_core *core = this_cpu_ptr(&mp_cores);

	if (what == CPU_PM_EXIT && mp_core_is_ours(core) && core->online)
		mp_sched_program(core);
	return NOTIFY_OK;
}

/* On either side of the kernel driver's, which stops the PMU and later resets it. */
static struct notifier_block mp_power_down_notifier = {
	.notifier_call = mp_before_power_down,
	.priority = 1,
};

static struct notifier_block mp_power_up_notifier = {
	.notifier_call = mp_after_power_up,
	.priority = -1,
};

static void mp_claim_power_off(void)
{
	cpu_pm_unregister_notifier(&mp_power_up_notifier);
	cpu_pm_unregister_notifier(&mp_power_down_notifier);
	mp_board_power_off();
}

static int mp_claim_acquire(void)
{
	int ret;

	ret = mp_board_power_on();
	if (ret)
		return ret;
	cpu_pm_register_notifier(&mp_power_down_notifier);
	cpu_pm_register_notifier(&mp_power_up_notifier);

	ret = mp_fault_error() ?:
	      cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "minipmu:online", mp_claim_core,
				mp_claim_drop_core);
	if (ret < 0) {
		mp_claim_power_off();
		return ret;
	}
	mp_hotplug_state = ret;
	return 0;
}

static void mp_claim_release(void)
{
	cpuhp_remove_state(mp_hotplug_state);
	mp_claim_power_off();
}

static int mp_claim_again(void *data)
{
	struct mp_core *core = data;

	mp_claim_drop_core(core->info.cpu);
	return mp_claim_core(core->info.cpu);
}

/* Ask again for any guard that perf has refused or evicted. */
static int mp_claim_retake_guards(void)
{
	unsigned int id;
	int err = 0;

	cpus_read_lock();
	for_each_online_cpu(id) {
		struct mp_core *core = per_cpu_ptr(&mp_cores, id);

		if (!core->info.pmu_version || mp_core_is_ours(core))
			continue;
		smp_call_on_cpu(id, mp_claim_again, core, false);
		if (!mp_core_is_ours(core))
			err = -EBUSY;
	}
	cpus_read_unlock();
	return err;
}

/*
 * A core is tested when it first comes online, under the hotplug lock, where no
 * hook can be attached. So the hook that its test needs must be there already.
 */
static bool mp_claim_may_test_borrowed_irq(void)
{
	unsigned int id;

	for_each_possible_cpu(id) {
		const struct mp_core *core = per_cpu_ptr(&mp_cores, id);

		if (READ_ONCE(core->info.irq) == MINIPMU_IRQ_UNTESTED && !core->irq_is_ours)
			return true;
	}
	return false;
}

/* Have the hooks that the users need, and no more. */
static int mp_claim_set_hooks(void)
{
	if (!mp_claim_users)
		return mp_hooks_set(0);
	return mp_hooks_set(MP_HOOKS_TASKS | (mp_claim_samplers ? MP_HOOKS_BRACKETS : 0) |
			    (mp_claim_may_test_borrowed_irq() ? MP_HOOKS_BORROWED_IRQ : 0));
}

int mp_claim_get(bool samples)
{
	bool first;
	int err;

	mutex_lock(&mp_claim_lock);
	first = !mp_claim_users++;
	mp_claim_samplers += samples;
	err = mp_claim_set_hooks() ?: first ? mp_claim_acquire() : 0;
	/* Other subsystems' numbers would mean something else in our ABI. */
	if (err && err != -ENOMEM) {
		pr_err_ratelimited("cannot power the PMU or hook the kernel: %pe\n", ERR_PTR(err));
		err = -ENOLINK;
	}
	if (!err) {
		err = mp_claim_retake_guards();
		if (err && first)
			mp_claim_release();
	}
	if (err) {
		mp_claim_users--;
		mp_claim_samplers -= samples;
	}
	mp_claim_set_hooks();
	mutex_unlock(&mp_claim_lock);
	return err;
}

void mp_claim_put(bool samples)
{
	mutex_lock(&mp_claim_lock);
	mp_claim_samplers -= samples;
	if (!--mp_claim_users)
		mp_claim_release();
	mp_claim_set_hooks();
	mutex_unlock(&mp_claim_lock);
}

/* Identify the online cores, and test them if perf allows. */
static int mp_claim_survey(void)
{
	int err = mp_claim_get(false);

	if (!err)
		mp_claim_put(false);
	return err == -EBUSY ? 0 : err;
}

int mp_claim_describe(struct minipmu_core *info)
{
	const struct mp_core *core = per_cpu_ptr(&mp_cores, info->cpu);
	int err;

	if (!cpu_online(info->cpu))
		return -ENODEV;

	if (!(READ_ONCE(core->info.flags) & MINIPMU_CORE_TESTED)) {
		err = mp_claim_survey();
		if (err)
			return err;
	}

	/* Whoever else is testing a core holds one of these. */
	mutex_lock(&mp_claim_lock);
	cpus_read_lock();
	*info = core->info;
	cpus_read_unlock();
	mutex_unlock(&mp_claim_lock);

	info->direct = mp_direct_state(core);
	return info->pmu_version ? 0 : -ENOENT;
}

int mp_claim_init(void)
{
	unsigned int id;
	int err;

	for_each_possible_cpu(id)
		mp_core_init(id, mp_irq_timer);
	mp_board_init();

	err = mp_claim_survey();
	if (err)
		mp_claim_exit();
	return err;
}

void mp_claim_exit(void)
{
	mp_hooks_drain();
	mp_board_exit();
}
