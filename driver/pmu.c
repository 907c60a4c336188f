// SPDX-License-Identifier: GPL-2.0
/*
 * Holding all cores' PMUs while any meter is open, through hotplug and
 * power-down. With no meter open, nothing of ours runs and perf has them back.
 */
#include <linux/cpu.h>
#include <linux/cpu_pm.h>

#include "driver.h"

/* Perf gives an event the lowest free counter, and the guard is alone on its core. */
#define MP_GUARD_COUNTER BIT(0)

static DEFINE_MUTEX(mp_pmu_lock);
static unsigned int mp_pmu_users;
static enum cpuhp_state mp_hotplug_state;

/* Interrupts are off. The kernel's driver has chosen PMCR for a borrowed PMU. */
static void mp_cpu_claim(struct mp_cpu *cpu)
{
	bool borrowed = cpu->info.flags & MINIPMU_CORE_BORROWED;

	/* The kernel's ARMv7 driver, which leaves LC clear, leaves PMUSERENR alone too. */
	if (cpu->info.pmu_version < MP_PMU_V3)
		cpu->userenr_on = MP_USERENR_ALL;
	else
		cpu->userenr_on = borrowed && mp_read(pmcr) & MP_PMCR_LC ? 0 : MP_USERENR_READ;
	if (!mp_cpu_is_ours(cpu))
		return;

	cpu->reserved = borrowed ? MP_GUARD_COUNTER : 0;
	cpu->found_pmcr = mp_read(pmcr);
	cpu->found_userenr = mp_read(pmuserenr);
	cpu->pmcr = borrowed ? cpu->found_pmcr : MP_PMCR_RUN;
	mp_cpu_program(cpu);
	cpu->pmcr = mp_read(pmcr);
}

/* Never fails: a PMU that we cannot have must not keep its CPU offline. */
static int mp_cpu_online(unsigned int id)
{
	struct mp_cpu *cpu = per_cpu_ptr(&mp_cpus, id);

	if (mp_probe_identify(cpu)) {
		mp_guard_take(cpu);
		local_irq_disable();
		mp_cpu_claim(cpu);
		local_irq_enable();
		mp_irq_enable(cpu);
		mp_probe_test(cpu);
		if (cpu->info.irq != MINIPMU_IRQ_WORKS)
			mp_irq_disable(cpu);
	}

	local_irq_disable();
	if (mp_cpu_is_ours(cpu))
		cpu->usable = mp_probe_usable(cpu);
	cpu->online = true;
	mp_targets_reseat(true);
	local_irq_enable();
	return 0;
}

/* A guard would stay off for good once its CPU had been offline, so it goes too. */
static int mp_cpu_offline(unsigned int id)
{
	struct mp_cpu *cpu = per_cpu_ptr(&mp_cpus, id);

	local_irq_disable();
	mp_cpu_vacate(cpu, true);
	if (mp_cpu_is_ours(cpu)) {
		mp_cpu_clear(cpu);
		mp_write(pmcr, cpu->found_pmcr);
		mp_write(pmuserenr, cpu->found_userenr);
	}
	cpu->usable = 0;
	cpu->online = false;
	mp_targets_reseat(true);
	local_irq_enable();

	mp_irq_disable(cpu);
	mp_timer_cancel(cpu);
	mp_guard_release(cpu);
	return 0;
}

/* The counters are left running, so a power-down that is called off needs nothing. */
static int mp_before_power_down(struct notifier_block *block, unsigned long what, void *unused)
{
	struct mp_cpu *cpu = this_cpu_ptr(&mp_cpus);

	if (what == CPU_PM_ENTER && cpu->usable)
		mp_cpu_look(cpu);
	return NOTIFY_OK;
}

static int mp_after_power_up(struct notifier_block *block, unsigned long what, void *unused)
{
	struct mp_cpu *cpu = this_cpu_ptr(&mp_cpus);

	if (what == CPU_PM_EXIT && mp_cpu_is_ours(cpu) && cpu->online)
		mp_cpu_program(cpu);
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

static void mp_pmu_unhook(void)
{
	cpu_pm_unregister_notifier(&mp_power_up_notifier);
	cpu_pm_unregister_notifier(&mp_power_down_notifier);
	mp_hooks_detach();
	mp_board_power_off();
}

static int mp_pmu_acquire(void)
{
	int ret;

	ret = mp_board_power_on();
	if (ret)
		return ret;
	ret = mp_hooks_attach();
	if (ret) {
		mp_board_power_off();
		return ret;
	}
	cpu_pm_register_notifier(&mp_power_down_notifier);
	cpu_pm_register_notifier(&mp_power_up_notifier);

	ret = mp_fault_error() ?:
	      cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "minipmu:online", mp_cpu_online,
				mp_cpu_offline);
	if (ret < 0) {
		mp_pmu_unhook();
		return ret;
	}
	mp_hotplug_state = ret;
	return 0;
}

static void mp_pmu_release(void)
{
	cpuhp_remove_state(mp_hotplug_state);
	mp_pmu_unhook();
}

static int mp_cpu_retake(void *data)
{
	struct mp_cpu *cpu = data;

	mp_cpu_offline(cpu->info.cpu);
	return mp_cpu_online(cpu->info.cpu);
}

/* Ask again for any guard that perf has refused or evicted. */
static int mp_pmu_check_guards(void)
{
	unsigned int id;
	int err = 0;

	cpus_read_lock();
	for_each_online_cpu(id) {
		struct mp_cpu *cpu = per_cpu_ptr(&mp_cpus, id);

		if (!cpu->info.pmu_version || mp_cpu_is_ours(cpu))
			continue;
		smp_call_on_cpu(id, mp_cpu_retake, cpu, false);
		if (!mp_cpu_is_ours(cpu))
			err = -EBUSY;
	}
	cpus_read_unlock();
	return err;
}

int mp_pmu_get(void)
{
	int err = 0;

	mutex_lock(&mp_pmu_lock);
	if (!mp_pmu_users)
		err = mp_pmu_acquire();
	/* Other subsystems' numbers would mean something else in our ABI. */
	if (err && err != -ENOMEM) {
		pr_err_ratelimited("cannot power the PMU or hook the kernel: %pe\n", ERR_PTR(err));
		err = -ENOLINK;
	}
	if (!err) {
		err = mp_pmu_check_guards();
		if (!err)
			mp_pmu_users++;
		else if (!mp_pmu_users)
			mp_pmu_release();
	}
	mutex_unlock(&mp_pmu_lock);
	return err;
}

void mp_pmu_put(void)
{
	mutex_lock(&mp_pmu_lock);
	if (!--mp_pmu_users)
		mp_pmu_release();
	mutex_unlock(&mp_pmu_lock);
}

/* Identify the online cores, and test them if perf allows. */
static int mp_pmu_survey(void)
{
	int err = mp_pmu_get();

	if (!err)
		mp_pmu_put();
	return err == -EBUSY ? 0 : err;
}

int mp_pmu_describe(struct minipmu_core *core)
{
	const struct minipmu_core *info;
	int err;

	if (!cpu_online(core->cpu))
		return -ENODEV;

	info = &per_cpu(mp_cpus, core->cpu).info;
	if (!(READ_ONCE(info->flags) & MINIPMU_CORE_TESTED)) {
		err = mp_pmu_survey();
		if (err)
			return err;
	}

	/* Whoever else is testing a core holds one of these. */
	mutex_lock(&mp_pmu_lock);
	cpus_read_lock();
	*core = *info;
	cpus_read_unlock();
	mutex_unlock(&mp_pmu_lock);

	core->direct = mp_probe_direct(per_cpu_ptr(&mp_cpus, core->cpu));
	return core->pmu_version ? 0 : -ENOENT;
}

int mp_pmu_init(void)
{
	unsigned int id;
	int err;

	for_each_possible_cpu(id) {
		struct mp_cpu *cpu = per_cpu_ptr(&mp_cpus, id);

		cpu->info.cpu = id;
		INIT_LIST_HEAD(&cpu->seats);
		mp_timer_init(cpu);
	}
	mp_board_init();

	err = mp_pmu_survey();
	if (err)
		mp_pmu_exit();
	return err;
}

void mp_pmu_exit(void)
{
	mp_hooks_drain();
	mp_board_exit();
}
