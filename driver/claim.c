// SPDX-License-Identifier: GPL-2.0
/*
 * Holding all cores' PMUs while any meter is open, through hotplug and power-down.
 * With no meter open, perf has them back. Other cores are reached by IPI alone, for
 * an ordinary thread there may never get to run.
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
#include "standin.h"
#include "target.h"

static DEFINE_MUTEX(mp_claim_lock);
/* Changed under the hotplug lock too, for the sake of the hotplug callbacks. */
static unsigned int mp_claim_users;
static enum cpuhp_state mp_hotplug_state;

/* What a core is handed as it is claimed. */
struct mp_loan {
	struct perf_event *guard;
	int irq;
};

static void mp_claim_open_here(void *unused)
{
	struct mp_core *core = this_cpu_ptr(&mp_cores);

	if (core->info.irq != MINIPMU_IRQ_WORKS)
		mp_irq_disable(core);
	if (mp_core_is_ours(core))
		core->usable = mp_probe_usable(core);
	core->online = true;
	mp_target_reseat(true);
}

static void mp_claim_take_here(void *data)
{
	struct mp_core *core = this_cpu_ptr(&mp_cores);
	const struct mp_loan *loan = data;

	mp_core_claim(core, loan->guard);
	mp_irq_enable(core, loan->irq);
	if (core->info.flags & MINIPMU_CORE_TESTED)
		mp_claim_open_here(NULL);
}

static void mp_claim_drop_here(void *unused)
{
	struct mp_core *core = this_cpu_ptr(&mp_cores);

	mp_sched_out_all(core);
	mp_core_give_back(core);
	core->online = false;
	mp_target_reseat(true);
	mp_irq_disable(core);
}

/* Under the hotplug lock, from any CPU. Even if it fails, the core is to be dropped. */
static int mp_claim_core(struct mp_core *core)
{
	unsigned int cpu = core->info.cpu;
	struct mp_loan loan = {};

	if (mp_probe_identify(core)) {
		loan.guard = mp_guard_create(cpu);
		if (!IS_ERR(loan.guard))
			loan.irq = mp_standin_begin(loan.guard);
		smp_call_function_single(cpu, mp_claim_take_here, &loan, true);
		if (!core->online)
			mp_probe_test(core);
	}
	if (!core->online)
		smp_call_function_single(cpu, mp_claim_open_here, NULL, true);

	if (!core->info.pmu_version || mp_core_is_ours(core))
		return 0;
	return loan.guard == ERR_PTR(-ENOMEM) ? -ENOMEM : -EBUSY;
}

/* A guard would stay off for good once its CPU had been offline, so it goes too. */
static void mp_claim_drop_core(struct mp_core *core)
{
	struct perf_event *guard = core->guard;

	smp_call_function_single(core->info.cpu, mp_claim_drop_here, NULL, true);
	if (guard)
		mp_guard_release(guard);
}

/* Never fails: a PMU that we cannot have must not keep its CPU offline. */
static int mp_after_online(unsigned int cpu)
{
	if (mp_claim_users)
		mp_claim_core(per_cpu_ptr(&mp_cores, cpu));
	return 0;
}

static int mp_before_offline(unsigned int cpu)
{
	if (mp_claim_users)
		mp_claim_drop_core(per_cpu_ptr(&mp_cores, cpu));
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

	if (what == CPU_PM_EXIT && core->claimed && mp_core_is_ours(core))
		mp_sched_program(core);
	return NOTIFY_OK;
}

/* On either side of the kernel driver's, which stops the guard and later resets the PMU. */
static struct notifier_block mp_power_down_notifier = {
	.notifier_call = mp_before_power_down,
	.priority = 1,
};

static struct notifier_block mp_power_up_notifier = {
	.notifier_call = mp_after_power_up,
	.priority = -1,
};

/* Claim those that are not yet, and ask again for any guard that perf has refused or evicted. */
static int mp_claim_cores(void)
{
	unsigned int cpu;
	int err = 0;

	for_each_online_cpu(cpu) {
		struct mp_core *core = per_cpu_ptr(&mp_cores, cpu);

		if (core->online && core->info.pmu_version && !mp_core_is_ours(core))
			mp_claim_drop_core(core);
		if (!core->online)
			err = mp_claim_core(core) ?: err;
	}
	return err;
}

/* Under both locks. */
static void mp_claim_leave(void)
{
	unsigned int cpu;

	if (--mp_claim_users)
		return;
	for_each_online_cpu(cpu)
		mp_claim_drop_core(per_cpu_ptr(&mp_cores, cpu));
	mp_standin_end();
}

/* Other subsystems' numbers would mean something else in our ABI. */
static int mp_claim_error(int err)
{
	if (err == -ENOMEM)
		return err;
	pr_err_ratelimited("cannot power the PMU or hook the kernel: %pe\n", ERR_PTR(err));
	return -ENOLINK;
}

/* @hooks: the MP_HOOKS_* that this user needs. */
int mp_claim_get(unsigned int hooks)
{
	int err = mp_hooks_get(hooks);

	if (err)
		return mp_claim_error(err);

	mutex_lock(&mp_claim_lock);
	err = mp_claim_users ? 0 : mp_board_power_on();
	if (err) {
		err = mp_claim_error(err);
		goto out;
	}
	cpus_read_lock();
	mp_claim_users++;
	err = mp_claim_cores();
	if (err)
		mp_claim_leave();
	cpus_read_unlock();
	if (!mp_claim_users)
		mp_board_power_off();
out:
	mutex_unlock(&mp_claim_lock);
	if (err)
		mp_hooks_put(hooks);
	return err;
}

void mp_claim_put(unsigned int hooks)
{
	mutex_lock(&mp_claim_lock);
	cpus_read_lock();
	mp_claim_leave();
	cpus_read_unlock();
	if (!mp_claim_users)
		mp_board_power_off();
	mutex_unlock(&mp_claim_lock);
	mp_hooks_put(hooks);
}

/* Identify the online cores, and test them if perf allows. */
static int mp_claim_survey(void)
{
	int err = mp_claim_get(0);

	if (!err)
		mp_claim_put(0);
	return err == -EBUSY ? 0 : err;
}

int mp_claim_describe(struct minipmu_core *info, bool privileged)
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

	info->direct = mp_direct_state(core, privileged);
	return info->pmu_version ? 0 : -ENOENT;
}

static void mp_claim_unhook(void)
{
	cpu_pm_unregister_notifier(&mp_power_up_notifier);
	cpu_pm_unregister_notifier(&mp_power_down_notifier);
	mp_hooks_exit();
	/* For those notifiers, and the stand-ins. */
	synchronize_rcu();
	mp_board_exit();
	mp_guard_exit();
}

int mp_claim_init(void)
{
	unsigned int cpu;
	int ret;

	ret = mp_guard_init();
	if (ret)
		return ret;
	for_each_possible_cpu(cpu)
		mp_core_init(cpu, mp_irq_timer);
	mp_target_init_tables();
	mp_board_init();
	cpu_pm_register_notifier(&mp_power_down_notifier);
	cpu_pm_register_notifier(&mp_power_up_notifier);

	ret = mp_fault_error() ?:
	      cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "minipmu:online", mp_after_online,
					mp_before_offline);
	if (ret < 0)
		goto err_unhook;
	mp_hotplug_state = ret;
	ret = mp_claim_survey() ?: mp_hooks_get(MP_HOOKS_LIVES);
	if (!ret)
		return 0;

	cpuhp_remove_state_nocalls(mp_hotplug_state);
err_unhook:
	mp_claim_unhook();
	return ret;
}

void mp_claim_exit(void)
{
	mp_hooks_put(MP_HOOKS_LIVES);
	cpuhp_remove_state_nocalls(mp_hotplug_state);
	mp_claim_unhook();
}
