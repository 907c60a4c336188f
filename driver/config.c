// SPDX-License-Identifier: GPL-2.0
/* Whether a requested meter makes sense, is allowed, and can run here. */
#include <linux/cpu.h>
#include <linux/log2.h>
#include <linux/mm.h>

#include "config.h"
#include "direct.h"
#include "event.h"
#include "hooks.h"
#include "offcpu.h"
#include "regions.h"
#include "stack.h"
#include "target.h"

#define MP_SAMPLING_FLAGS (MINIPMU_SAMPLING_FREQUENCY | MINIPMU_SAMPLING_USER_IP | \
			   MINIPMU_SAMPLING_KERNEL_CHAIN | MINIPMU_SAMPLING_USER_CHAIN | \
			   MINIPMU_SAMPLING_JITTER | MINIPMU_SAMPLING_DROP_KERNEL | \
			   MINIPMU_SAMPLING_NEWS | MINIPMU_SAMPLING_FULL_CHAIN | \
			   MINIPMU_SAMPLING_WAITS)

static int mp_config_check_event(const struct minipmu_event *event)
{
	if (event->flags & ~(MP_EVENT_MODES | MINIPMU_EVENT_PER_KIND) || event->reserved ||
	    (event->flags & MP_EVENT_MODES) == MP_EVENT_MODES)
		return -EINVAL;
	if (event->flags & MINIPMU_EVENT_PER_KIND ? event->code :
						    !mp_config_is_zero(event->kind_code))
		return -EINVAL;
	return 0;
}

static int mp_config_check_sampling(const struct minipmu_sampling *sampling)
{
	bool frequency = sampling->flags & MINIPMU_SAMPLING_FREQUENCY;

	if (!sampling->period)
		return mp_config_is_zero(*sampling) ? 0 : -EINVAL;
	if (sampling->flags & ~MP_SAMPLING_FLAGS || !mp_config_is_zero(sampling->reserved))
		return -EINVAL;
	if (sampling->period > (frequency ? MP_SAMPLER_MAX_RATE_HZ : BIT_ULL(63)) ||
	    sampling->ring_bytes > MP_RING_MAX_BYTES ||
	    sampling->stack_bytes > MP_STACK_MAX_BYTES)
		return -ERANGE;
	if (!is_power_of_2(sampling->ring_bytes) || sampling->ring_bytes < PAGE_SIZE ||
	    sampling->ring_bytes < 2 * mp_record_max_bytes(sampling) ||
	    sampling->wakeup_bytes > sampling->ring_bytes / 2 ||
	    sampling->stack_bytes % sizeof(u64))
		return -EINVAL;
	return 0;
}

static int mp_config_check_waits(const struct minipmu_config *config)
{
	const struct minipmu_sampling *sampling = &config->sampling;

	if (!(sampling->flags & MINIPMU_SAMPLING_WAITS))
		return 0;
	if (config->scope != MINIPMU_SCOPE_THREADS || !mp_config_is_zero(config->events[0]) ||
	    config->nr_events != 1 ||
	    sampling->flags & (MINIPMU_SAMPLING_FREQUENCY | MINIPMU_SAMPLING_JITTER |
			       MINIPMU_SAMPLING_DROP_KERNEL))
		return -EINVAL;
	return sampling->period > MP_OFFCPU_MAX_PERIOD_NS ? -ERANGE : 0;
}

static int mp_config_check_scope(const struct minipmu_config *config)
{
	switch (config->scope) {
	case MINIPMU_SCOPE_SELF:
		return config->flags & ~MINIPMU_CONFIG_DIRECT || config->max_threads ? -EINVAL : 0;
	case MINIPMU_SCOPE_THREADS:
		if (config->flags & ~MINIPMU_CONFIG_INHERIT)
			return -EINVAL;
		return config->max_threads > MP_TARGET_MAX_THREADS ? -ERANGE : 0;
	case MINIPMU_SCOPE_CPUS:
		return config->flags & ~MP_REGIONS_FLAG || config->max_threads ? -EINVAL : 0;
	}
	return -EINVAL;
}

/* Nobody can tell how many a program will start. The kernel gives their stacks an eighth. */
static u32 mp_config_default_threads(const struct minipmu_config *config)
{
	if (config->scope == MINIPMU_SCOPE_SELF)
		return 1;
	if (!(config->flags & MINIPMU_CONFIG_INHERIT))
		return MINIPMU_DEFAULT_THREADS;
	return clamp_t(u64, (u64)totalram_pages() * PAGE_SIZE / (8 * THREAD_SIZE),
		       MINIPMU_DEFAULT_THREADS, MP_TARGET_MAX_THREADS);
}

/* Check a request, and fill in its defaults. */
int mp_config_check(struct minipmu_config *config, const struct mp_caller *caller)
{
	struct minipmu_sampling *sampling = &config->sampling;
	unsigned int i;
	int err;

	if (!config->nr_events || config->nr_events > MINIPMU_MAX_EVENTS ||
	    !mp_config_is_zero(config->reserved))
		return -EINVAL;
	for (i = 0; i < config->nr_events; i++)
		if (mp_config_check_event(&config->events[i]))
			return -EINVAL;
	if (memchr_inv(config->events + i, 0, (MINIPMU_MAX_EVENTS - i) * sizeof(*config->events)))
		return -EINVAL;
	if (sampling->period && !sampling->ring_bytes)
		sampling->ring_bytes = MINIPMU_DEFAULT_RING_BYTES;
	err = mp_config_check_scope(config) ?: mp_config_check_sampling(sampling) ?:
	      mp_config_check_waits(config);
	if (!err && config->flags & MP_REGIONS_FLAG)
		err = mp_regions_check(config);
	if (err)
		return err;

	if (config->scope != MINIPMU_SCOPE_CPUS && !config->max_threads)
		config->max_threads = mp_config_default_threads(config);
	if (!sampling->wakeup_bytes)
		sampling->wakeup_bytes = sampling->ring_bytes / 4;
	if (sampling->flags & MINIPMU_SAMPLING_FREQUENCY)
		sampling->flags |= MINIPMU_SAMPLING_JITTER;
	if (config->events[0].flags & MINIPMU_EVENT_USER_ONLY ||
	    sampling->flags & MINIPMU_SAMPLING_DROP_KERNEL)
		sampling->flags |= MINIPMU_SAMPLING_USER_IP;

	if (config->scope == MINIPMU_SCOPE_CPUS && !caller->privileged)
		return -EACCES;
	if (sampling->period && !(sampling->flags & MINIPMU_SAMPLING_USER_IP) &&
	    !mp_access_sees_kernel(caller))
		return -EACCES;
	return config->scope == MINIPMU_SCOPE_CPUS || MP_HOOKS_EXIST ? 0 : -ENOPROTOOPT;
}

/* Whether the meter would run on the core of @info if it had that to itself. */
static int mp_config_check_core(const struct minipmu_config *config,
				const struct minipmu_core *info)
{
	bool cycle_counter_free = info->flags & MINIPMU_CORE_CYCLES_COUNT;
	unsigned int i, needed = 0, spare_cycles = 0;
	u32 type;

	for (i = 0; i < config->nr_events; i++) {
		if (mp_event_type(&config->events[i], info, &type))
			return -EOPNOTSUPP;
		if ((u16)type == MINIPMU_CODE_CYCLES && cycle_counter_free) {
			cycle_counter_free = false;
			continue;
		}
		spare_cycles += (u16)type == MINIPMU_CODE_CYCLES;
		needed++;
	}
	if (needed && !(info->flags & MP_CORE_HAS_EVENTS))
		return -EIO;
	if (needed > info->nr_usable ||
	    (spare_cycles && !(info->flags & MINIPMU_CORE_SPARE_CYCLES)))
		return -ENOSPC;
	return 0;
}

/* A direct read uses only the counters that every core has, online or not. */
static bool mp_config_fits_everywhere(const struct minipmu_config *config)
{
	u32 common = READ_ONCE(mp_core_common_counters) & ~MP_CYCLES;
	unsigned int id;

	for_each_possible_cpu(id) {
		const struct mp_core *core = per_cpu_ptr(&mp_cores, id);
		struct minipmu_core info = core->info;

		info.nr_usable = min_t(u32, info.nr_usable, hweight32(common & ~core->reserved));
		if (mp_config_check_core(config, &info) == -ENOSPC)
			return false;
	}
	return true;
}

/*
 * One core that can run the meter is enough; on the others it will be partial.
 * Direct reads need them all. The caller holds the PMU, so they are tested.
 */
int mp_config_check_cores(const struct minipmu_config *config, const struct mp_caller *caller,
			  enum minipmu_direct *direct)
{
	int err = -EOPNOTSUPP;
	unsigned int cpu;

	*direct = config->flags & MINIPMU_CONFIG_DIRECT ? MINIPMU_DIRECT_ON :
							  MINIPMU_DIRECT_NOT_ASKED;
	if (config->sampling.flags & MINIPMU_SAMPLING_WAITS)
		return 0;
	cpus_read_lock();
	for_each_online_cpu(cpu) {
		const struct minipmu_core *info = &per_cpu(mp_cores, cpu).info;

		if (*direct == MINIPMU_DIRECT_ON)
			*direct = mp_direct_state(per_cpu_ptr(&mp_cores, cpu), caller->privileged);
		if (err && info->pmu_version)
			err = mp_config_check_core(config, info);
	}
	if (*direct == MINIPMU_DIRECT_ON && !mp_config_fits_everywhere(config))
		*direct = MINIPMU_DIRECT_TOO_MANY_EVENTS;
	cpus_read_unlock();
	return err;
}
