// SPDX-License-Identifier: MIT
/*
 * Reading a meter, and judging what was read.
 *
 * The inline read judges nothing. It is offered only the events that are trusted,
 * so a count that could be a false zero always comes through here.
 */
#include <errno.h>
#include <sys/ioctl.h>

#include "events_table.h"
#include "meter.h"

static void trust(struct minipmu *meter, uint32_t events)
{
	uint32_t trusted = __atomic_or_fetch(&meter->trusted, events, __ATOMIC_RELAXED);

	shared_set(meter->reader.nr_events, __builtin_ctzll(~(uint64_t)trusted));
}

static void trust_what_counted(struct minipmu *meter, const uint64_t *counts, unsigned int nr)
{
	uint32_t events = 0;

	for (unsigned int i = 0; i < nr; i++)
		events |= (uint32_t)!!counts[i] << i;
	trust(meter, events);
}

/* For a new meter, which the driver has accepted. */
int minipmu_examine_events(struct minipmu *meter)
{
	struct minipmu_machine machine;
	uint32_t ordinary = 0;

	if (minipmu_ask_machine(meter->fd, &machine))
		return -1;
	for (unsigned int i = 0; i < meter->nr_events; i++) {
		meter->natures[i] = minipmu_event_identify(&machine, &meter->events[i],
							   meter->names[i]);
		ordinary |= (uint32_t)(meter->natures[i] == MINIPMU_NATURE_ORDINARY) << i;
	}
	trust(meter, ordinary);
	return 0;
}

bool minipmu_awaits_proof(const struct minipmu *meter)
{
	return shared_get(meter->reader.nr_events) < meter->nr_events;
}

static bool was_set_going(const struct minipmu *meter)
{
	return shared_get(meter->has_run) && shared_get(meter->has_target);
}

/* A start returns from the kernel to user mode, and so does an exec. */
static bool both_modes_ran(const struct minipmu *meter, const struct minipmu_result *result)
{
	if (result->cpu != MINIPMU_ALL_CPUS || result->running_ns < result->enabled_ns)
		return false;
	return meter->follows_opener ? shared_get(meter->has_run) :
				       shared_get(meter->follows_program) && !result->nr_threads;
}

static bool has_cycles_in(const struct minipmu *meter, const struct minipmu_result *result,
			  unsigned int mode)
{
	for (unsigned int i = 0; i < meter->nr_events; i++)
		if (meter->events[i].code == MINIPMU_CODE_CYCLES &&
		    (meter->events[i].flags & MINIPMU_BOTH_MODES) == mode && result->counts[i])
			return true;
	return false;
}

/* What the library has to add to the status of the first @nr counts. */
static unsigned int judge(const struct minipmu *meter, const struct minipmu_result *result,
			  unsigned int nr)
{
	unsigned int status = 0;

	/* The time tells of a start by the program's own ioctl, or by another process. */
	if (!was_set_going(meter) && !result->enabled_ns)
		return MINIPMU_STATUS_NOT_STARTED;

	for (unsigned int i = 0; i < nr; i++) {
		unsigned int mode = meter->events[i].flags & MINIPMU_BOTH_MODES;

		status |= minipmu_judge(&(struct minipmu_evidence){
			.nature = meter->natures[i],
			.count = result->counts[i],
			.running_ns = result->running_ns,
			.filtered = mode,
			.mode_ran = both_modes_ran(meter, result) ||
				    has_cycles_in(meter, result, mode),
			.has_counted = shared_get(meter->trusted) >> i & 1,
		});
	}
	return status;
}

static int read_result(struct minipmu *meter, unsigned int cpu, struct minipmu_result *result)
{
	*result = (struct minipmu_result){ .cpu = cpu };
	if (ioctl(meter->fd, MINIPMU_IOC_READ, result))
		return minipmu_fail(errno, "cannot read the meter on CPU %u (%m): "
				    "name one that exists", cpu);
	/* A forked child may have added one, or the program's own ioctl. */
	if (result->enabled_ns || result->nr_threads)
		shared_set(meter->has_target, true);
	trust_what_counted(meter, (const uint64_t *)result->counts, meter->nr_events);
	return 0;
}

int minipmu_get_result(struct minipmu *meter, unsigned int cpu, struct minipmu_result *result)
{
	if (minipmu_fd(meter) < 0 || read_result(meter, cpu, result))
		return -1;
	result->status |= judge(meter, result, meter->nr_events);
	return 0;
}

int minipmu_get_usage(struct minipmu *meter, struct minipmu_usage *usage)
{
	if (minipmu_fd(meter) < 0)
		return -1;
	if (!ioctl(meter->fd, MINIPMU_IOC_USAGE, usage))
		return 0;
	return minipmu_fail(errno, "cannot read the threads' usage (%m): reload the module");
}

/* Fails unless there is a meter, with at least @nr events. */
int minipmu_check_nr(const struct minipmu *meter, unsigned int nr)
{
	if (minipmu_fd(meter) < 0)
		return -1;
	if (!nr || nr > meter->nr_events)
		return minipmu_fail(EINVAL, "cannot read %u counts: ask for 1 to %u", nr,
				    meter->nr_events);
	return 0;
}

static __attribute__((__cold__, __noinline__)) int read_failed(const struct minipmu *meter,
							       unsigned int nr)
{
	if (minipmu_check_nr(meter, nr))
		return -1;
	return minipmu_fail(errno, "cannot read the meter (%m): "
			    "leave its file open, and give room for the counts");
}

static bool needs_no_judging(const struct minipmu *meter, unsigned int nr)
{
	return nr <= shared_get(meter->reader.nr_events) && was_set_going(meter);
}

/* Status bits to add, or -1. It takes the times, and so a second call, to judge a zero. */
static __attribute__((__cold__, __noinline__)) int question(struct minipmu *meter,
							    const uint64_t *counts, unsigned int nr)
{
	struct minipmu_result result;

	if (minipmu_owner_check_end(meter))
		return -1;
	trust_what_counted(meter, counts, nr);
	if (needs_no_judging(meter, nr))
		return 0;
	return read_result(meter, MINIPMU_ALL_CPUS, &result) ?: (int)judge(meter, &result, nr);
}

int minipmu_read_ioctl(struct minipmu *meter, uint64_t *counts, unsigned int nr)
{
	int status;

	if (!meter || nr > MINIPMU_MAX_EVENTS)
		return read_failed(meter, nr);
	status = ioctl(meter->fd, MINIPMU_IOC_COUNTS(nr), counts);
	if (status < 0)
		return read_failed(meter, nr);
	if (!needs_no_judging(meter, nr) || shared_get(meter->misused))
		status |= question(meter, counts, nr);
	return status;
}

const char *minipmu_why_not_direct(struct minipmu *meter)
{
	if (!meter)
		return "there is no meter";
	if (!meter->reader.page)
		return "only a meter on the calling thread can be read directly";

	switch (meter->reader.page->direct) {
	case MINIPMU_DIRECT_ON:
		break;
	case MINIPMU_DIRECT_NEEDS_PARAMETER:
		return "on ARMv7 direct reads also allow writes, so they need CAP_PERFMON, "
		       "or the module parameter user_access=1";
	case MINIPMU_DIRECT_BORROWED:
		return "a 32-bit kernel's PMUv3 driver may take user access away: "
		       "hand the PMU to minipmu";
	case MINIPMU_DIRECT_TOO_MANY_EVENTS:
		return "one kind of core has too few counters for it: ask for fewer events";
	default:
		return "the meter was made without MINIPMU_CONFIG_DIRECT";
	}
	if (!minipmu_owner_is_caller(meter))
		return "the meter belongs to another thread, "
		       "or to the process that this one was forked from";
	if (!meter->reader.token_offset)
		return "this C library's threads cannot be told apart cheaply: use glibc or musl";
	if (!shared_get(meter->reader.page->seq))
		return "the meter is stopped, or its counts are in doubt";
	if (minipmu_awaits_proof(meter))
		return "one of the events has yet to show that it counts";
	return NULL;
}
