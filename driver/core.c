// SPDX-License-Identifier: GPL-2.0
/* Taking a core's PMU and giving it back. On that core, with interrupts off unless said. */
#include "compat.h"
#include "core.h"

/* Pinned, for it serves this core; hard, for it samples the interrupted code. */
#define MP_TIMER_MODE HRTIMER_MODE_ABS_PINNED_HARD

DEFINE_PER_CPU(struct mp_core, mp_cores);
u32 mp_core_common_counters = U32_MAX;

/* At load, from any CPU. */
void mp_core_init(unsigned int cpu, enum hrtimer_restart (*on_timer)(struct hrtimer *))
{
	struct mp_core *core = per_cpu_ptr(&mp_cores, cpu);

	core->info.cpu = cpu;
	core->thread_seats = &core->seats;
	core->innermost = core->handlers;
	core->clock = MP_RATE_1GHZ;
	mp_core_forget_timer(core);
	hrtimer_setup(&core->timer, on_timer, CLOCK_MONOTONIC, MP_TIMER_MODE);
}

/* An older pinned perf event can evict the guard, and the counters are perf's then. */
bool mp_core_is_ours(const struct mp_core *core)
{
	if (core->info.flags & MINIPMU_CORE_BORROWED)
		return core->guard && mp_guard_holds(core->guard);
	return core->info.pmu_version;
}

/* Turn off every counter but the guard's. */
void mp_core_clear(struct mp_core *core)
{
	mp_write(pmcntenclr, ~core->reserved);
	mp_regs_mask_overflows(~core->reserved);
	mp_write(pmselr, 0);
	core->enabled = core->reserved;
	core->sampled = 0;
	core->armed = 0;
}

/* Write every control, assuming nothing: at first use, power-up or a disturbance. */
void mp_core_program(struct mp_core *core)
{
	mp_core_clear(core);
	if (core->info.flags & MINIPMU_CORE_SECURE_ACCESS)
		mp_regs_allow_secure_counting();
	mp_write(pmuserenr, core->userenr);
	mp_write(pmcntenset, core->reserved);
	isb();
	mp_write(pmcr, core->pmcr);
	isb();
}

/*
 * @guard is what mp_guard_create() gave, which is also how we learn that no driver
 * holds the PMU. That driver has chosen PMCR for a borrowed one.
 */
void mp_core_claim(struct mp_core *core, struct perf_event *guard)
{
	bool borrowed = guard != ERR_PTR(-ENOENT);

	core->info.flags &= ~MINIPMU_CORE_BORROWED;
	core->info.flags |= borrowed ? MINIPMU_CORE_BORROWED : 0;
	core->guard = IS_ERR(guard) ? NULL : guard;
	core->claimed = true;

	/* The PMUv3 driver, which sets LC, has a sysctl that only arm64's hooks can answer. */
	if (core->info.pmu_version < MP_PMU_V3)
		core->userenr_on = MP_USERENR_ALL;
	else if (IS_ENABLED(CONFIG_ARM) && borrowed && mp_read(pmcr) & MP_PMCR_LC)
		core->userenr_on = 0;
	else
		core->userenr_on = MP_USERENR_READ;
	if (!mp_core_is_ours(core))
		return;

	core->reserved = borrowed ? MP_GUARD_COUNTER : 0;
	core->found_pmcr = mp_read(pmcr);
	/* Access that was only the interrupted thread's, or its guest's, is not given back. */
	core->found_userenr = mp_read(pmuserenr);
	if (core->userenr || mp_core_has_guest() || !(core->found_userenr & MP_USERENR_ALL))
		core->found_userenr = 0;
	core->pmcr = borrowed ? core->found_pmcr : MP_PMCR_RUN;
	mp_core_program(core);
	core->pmcr = mp_read(pmcr);
}

/* No seat has counters. The caller releases the guard. */
void mp_core_give_back(struct mp_core *core)
{
	if (core->claimed && mp_core_is_ours(core)) {
		mp_core_clear(core);
		mp_write(pmcr, core->found_pmcr);
		mp_write(pmuserenr, core->found_userenr);
	}
	core->usable = 0;
	core->guard = NULL;
	core->claimed = false;

	/* It runs only here, and not now. */
	hrtimer_try_to_cancel(&core->timer);
	mp_core_forget_timer(core);
	core->timer_expired = false;
}

void mp_core_zero_counters(const struct mp_core *core)
{
	mp_write(pmcr, core->pmcr | MP_PMCR_ZERO_ALL);
	isb();
}

/*
 * KVM and the kernel's driver write PMUSERENR when it suits them. Undo that, unless
 * writes are allowed: then either a guest is loaded, or it is a disturbance.
 */
void mp_core_restore_access(struct mp_core *core)
{
	if (!(core->usable || core->userenr || core->kvm_has_grant) ||
	    mp_read(pmuserenr) & MP_USERENR_ALL)
		return;
	mp_write(pmuserenr, core->userenr);
	core->kvm_has_grant = false;
}

/* Whether all that differs is PMUSERENR, in a way that cannot have spoilt a count. */
bool mp_core_excuse_access(struct mp_core *core)
{
	u32 userenr = mp_read(pmuserenr);

	if (!mp_core_intact(core, userenr))
		return false;
	mp_core_restore_access(core);
	return !(userenr & MP_USERENR_ALL) || mp_core_has_guest();
}

void mp_core_start_timer(struct mp_core *core, u64 when_ns)
{
	core->timer_ns = when_ns;
	if (!core->timer_expired)
		hrtimer_start(&core->timer, ns_to_ktime(when_ns), MP_TIMER_MODE);
}
