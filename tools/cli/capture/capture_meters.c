// SPDX-License-Identifier: GPL-2.0
/* From what was asked for to meters, refusing what this machine cannot do. */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "capture/capture.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/text.h"

#define DEFAULT_FREQUENCY	4000
/* The first that samples at random, and drops what is excluded. */
#define LEAST_ABI_VERSION	3

/* For sizing rings: a guess at the rate that a period gives, and at a call chain's length. */
#define USUAL_PERIOD_RATE	8000
#define USUAL_CALLERS		16

/* Waits of this length are all kept, until they come too fast. */
#define SHORT_WAIT_NS		10000

#define DEFAULT_RING_MIN	(64 << 10)
#define DEFAULT_RING_MAX	(4 << 20)

static void settle_rate(struct capture_options *options, const struct minipmu_info *info)
{
	unsigned int limit = info->max_sample_rate_hz;

	if (options->frequency == HIGHEST_FREQUENCY)
		options->frequency = limit;
	else if (options->frequency > limit)
		errx(EXIT_FAILURE, "-F %" PRIu64 " is above the limit of %u samples a second",
		     options->frequency, limit);
	else if (!options->frequency && !options->period)
		options->frequency = MIN(limit, DEFAULT_FREQUENCY);
}

static void settle_stack(struct capture_options *options, const struct minipmu_info *info)
{
	if (options->stack_bytes > info->max_stack_bytes)
		errx(EXIT_FAILURE, "a stack copy of %" PRIu64 " bytes is above the limit of %u",
		     options->stack_bytes, info->max_stack_bytes);
	options->stack_bytes = (options->stack_bytes + 7) & ~7;
}

static uint64_t sample_bytes(const struct capture_options *options, unsigned int callers)
{
	unsigned int words = options->call_graph == CALL_GRAPH_NONE ? 0 :
			     options->call_graph == CALL_GRAPH_FP ? 2 * callers :
								    callers + CAPTURE_MAX_REGS;

	return sizeof(struct minipmu_sample) + words * sizeof(uint64_t) + options->stack_bytes;
}

static unsigned int nr_meters(const struct capture_options *options)
{
	return options->events.nr + options->off_cpu;
}

static uint64_t round_ring(uint64_t bytes)
{
	uint64_t ring = getpagesize();

	while (ring < bytes)
		ring *= 2;
	return ring;
}

/*
 * A second's worth of samples, as a write to an SD card can take that long; but
 * in all, no more than half of what an ordinary user may have.
 */
static uint64_t default_ring(const struct capture_options *options, const struct minipmu_info *info)
{
	uint64_t rate = options->frequency ?: USUAL_PERIOD_RATE;
	uint64_t bytes = round_ring(rate * sample_bytes(options, USUAL_CALLERS));

	while (bytes > DEFAULT_RING_MAX || bytes > info->max_ring_bytes ||
	       bytes * info->nr_cpus * nr_meters(options) > info->max_user_bytes / 2)
		bytes /= 2;
	return MAX(bytes, DEFAULT_RING_MIN);
}

static uint64_t least_ring(const struct capture_options *options)
{
	return round_ring(2 * sample_bytes(options, MINIPMU_MAX_CALLERS));
}

static void settle_ring(struct capture_options *options, const struct minipmu_info *info)
{
	uint64_t least = least_ring(options);

	if (!options->ring_bytes)
		options->ring_bytes = MAX(default_ring(options, info), least);
	if (options->ring_bytes > info->max_ring_bytes)
		errx(EXIT_FAILURE, "-m is above the limit of %uK", info->max_ring_bytes >> 10);
	options->ring_bytes = round_ring(options->ring_bytes);
	if (options->ring_bytes < least)
		errx(EXIT_FAILURE, "-m must be at least %" PRIu64 "K to hold two such samples",
		     least >> 10);
}

static struct minipmu_resolved_event resolve(const struct capture *capture,
					     const struct minipmu_named_event *named)
{
	struct minipmu_resolved_event resolved;

	minipmu_event_resolve(&capture->machine, named, &resolved);
	if (resolved.support == MINIPMU_SUPPORT_UNFILTERED &&
	    named->flags & MINIPMU_EVENT_USER_ONLY)
		resolved.event.flags &= ~MINIPMU_EVENT_USER_ONLY;
	else if (resolved.support != MINIPMU_SUPPORT_FULL)
		errx(EXIT_FAILURE, "cannot sample %s: %s", text_safe(named->name), resolved.reason);
	return resolved;
}

static void warn_of_event(const char *name, const struct minipmu_resolved_event *resolved,
			  uint64_t period)
{
	if (period && period < resolved->min_period)
		warnx("a period below %u is too short for %s; samples may be throttled",
		      resolved->min_period, name);
	for (const char *const *erratum = resolved->errata; *erratum; erratum++)
		warnx("%s: %s", name, *erratum);
}

/* Meters that cannot all be on a core would starve one another; one with every event shows it. */
static void check_room(const struct minipmu_machine *machine, const struct minipmu_config *all)
{
	unsigned int most = 0;
	struct minipmu *meter;

	if (all->nr_events == 1)
		return;
	for (unsigned int kind = 0; kind < MINIPMU_MAX_KINDS; kind++)
		most = MAX(most, machine->kinds[kind].nr_usable);
	meter = minipmu_create(all);
	if (!meter && errno == ENOSPC)
		errx(EXIT_FAILURE, "the core has too few counters for these events together: "
		     "it can sample cycles and %u others", most);
	if (!meter)
		library_error();
	minipmu_close(meter);
}

static struct minipmu_sampling choose_sampling(const struct capture_options *options, bool user_ip)
{
	struct minipmu_sampling sampling = {
		.period = options->frequency ?: options->period,
		.ring_bytes = options->ring_bytes,
		.stack_bytes = options->stack_bytes,
	};

	if (options->frequency)
		sampling.flags |= MINIPMU_SAMPLING_FREQUENCY;
	if (options->frequency || options->jitter)
		sampling.flags |= MINIPMU_SAMPLING_JITTER;
	if (options->call_graph == CALL_GRAPH_FP)
		sampling.flags |= MINIPMU_SAMPLING_USER_CHAIN | MINIPMU_SAMPLING_FULL_CHAIN;
	if (user_ip)
		sampling.flags |= MINIPMU_SAMPLING_USER_IP;
	else if (options->call_graph != CALL_GRAPH_NONE)
		sampling.flags |= MINIPMU_SAMPLING_KERNEL_CHAIN;
	return sampling;
}

/* perf.data has room for one @code, even where the kinds of core differ. */
static void describe_event(struct stream_event *described, const struct minipmu_config *config,
			   unsigned int code)
{
	const struct minipmu_event *event = &config->events[0];
	bool user_ip = config->sampling.flags & MINIPMU_SAMPLING_USER_IP;
	bool kernel_only = event->flags & MINIPMU_EVENT_KERNEL_ONLY;
	bool user_only = event->flags & MINIPMU_EVENT_USER_ONLY ||
			 config->sampling.flags & MINIPMU_SAMPLING_DROP_KERNEL;

	described->attr = (struct perf_event_attr){
		.type = PERF_TYPE_RAW,
		.config = code,
		.sample_period = config->sampling.period,
		.freq = !!(config->sampling.flags & MINIPMU_SAMPLING_FREQUENCY),
		.inherit = !!(config->flags & MINIPMU_CONFIG_INHERIT),
		.exclude_kernel = user_ip,
		.exclude_user = !user_ip && kernel_only,
		.sample_stack_user = config->sampling.stack_bytes,
	};
	if (code == MINIPMU_CODE_CYCLES) {
		described->attr.type = PERF_TYPE_HARDWARE;
		described->attr.config = PERF_COUNT_HW_CPU_CYCLES;
		described->totals.flags |= PERF_FILE_EVENT_CYCLES;
	}
	if (user_ip && !user_only)
		described->totals.flags |= PERF_FILE_EVENT_KERNEL_IN_PERIOD;
	if (config->sampling.flags & MINIPMU_SAMPLING_JITTER)
		described->totals.flags |= PERF_FILE_EVENT_JITTER;
	if (config->scope == MINIPMU_SCOPE_CPUS && !user_only && !kernel_only)
		described->totals.flags |= PERF_FILE_EVENT_DROPS_IDLE;
}

static void complete_config(struct capture *capture, struct minipmu_config *config)
{
	if (capture->tracker.by_driver)
		config->sampling.flags |= MINIPMU_SAMPLING_NEWS;
	target_configure(&capture->options.target, config);
}

/* Fails as the library does. */
static struct minipmu *create_meter(struct capture *capture, unsigned int index,
				    const struct minipmu_resolved_event *resolved)
{
	struct capture_options *options = &capture->options;
	const struct minipmu_named_event *named = &options->events.events[index];
	bool user_ip = named->flags & MINIPMU_EVENT_USER_ONLY ||
		       !(options->target.info.flags & MINIPMU_INFO_KERNEL_ADDRESSES);
	struct minipmu_config config = {
		.nr_events = 1,
		.events = { resolved->event },
		.sampling = choose_sampling(options, user_ip),
	};

	if (resolved->support == MINIPMU_SUPPORT_UNFILTERED)
		config.sampling.flags |= MINIPMU_SAMPLING_DROP_KERNEL;
	complete_config(capture, &config);
	capture->events[index].name = named->name;
	describe_event(&capture->events[index], &config, resolved->code);
	capture_describe_samples(capture, &capture->events[index]);
	return target_create_meter(&options->target, &config);
}

/* Likewise. With no callers, a kernel address would only ever name the scheduler. */
static struct minipmu *create_wait_meter(struct capture *capture, struct stream_event *event)
{
	struct capture_options *options = &capture->options;
	bool user_ip = !options->call_graph ||
		       !(options->target.info.flags & MINIPMU_INFO_KERNEL_ADDRESSES);
	struct minipmu_config config = {
		.nr_events = 1,
		.sampling = choose_sampling(options, user_ip),
	};

	config.sampling.period = SHORT_WAIT_NS;
	config.sampling.flags &= ~(MINIPMU_SAMPLING_FREQUENCY | MINIPMU_SAMPLING_JITTER);
	config.sampling.flags |= MINIPMU_SAMPLING_WAITS;
	complete_config(capture, &config);
	describe_event(event, &config, PERF_COUNT_SW_CONTEXT_SWITCHES);
	event->name = "off-cpu";
	event->attr.type = PERF_TYPE_SOFTWARE;
	event->totals.flags = PERF_FILE_EVENT_WAITS | PERF_FILE_EVENT_JITTER;
	capture_describe_samples(capture, event);
	return target_create_meter(&options->target, &config);
}

static char *format_size(uint64_t bytes)
{
	return bytes % (1 << 20) ? xasprintf("%" PRIu64 "K", bytes >> 10) :
				   xasprintf("%" PRIu64 "M", bytes >> 20);
}

static _Noreturn void refuse_rings(const struct capture_options *options, int error)
{
	unsigned int nr_cpus = options->target.cpus.nr ?: options->target.info.nr_cpus;

	errx(EXIT_FAILURE, "%s for rings of %s in all, which is %s for each CPU and event: %s",
	     error == ENOMEM ? "there is not enough memory" :
			       "an ordinary user's meters are not allowed the memory",
	     format_size(options->ring_bytes * nr_cpus * nr_meters(options)),
	     format_size(options->ring_bytes),
	     options->ring_bytes > least_ring(options) ? "give a smaller -m" :
							 "-m can be no smaller, so free some");
}

/* The first @nr meters have been tried, and are closed. */
static void halve_rings(struct capture *capture, unsigned int nr)
{
	while (nr)
		minipmu_close(capture->meters[--nr]);
	capture->options.ring_bytes /= 2;
}

/* Rings whose size was left to us shrink to the memory that there is. */
static void create_meters(struct capture *capture, const struct minipmu_resolved_event *resolved,
			  bool may_shrink)
{
	struct capture_options *options = &capture->options;
	bool memory_is_short = false;
	unsigned int nr = 0;

	while (nr < nr_meters(options)) {
		capture->meters[nr] = nr < options->events.nr ?
				      create_meter(capture, nr, &resolved[nr]) :
				      create_wait_meter(capture, &capture->events[nr]);
		if (capture->meters[nr++])
			continue;
		if (errno != ENOMEM && errno != EDQUOT)
			library_error();
		if (!may_shrink || options->ring_bytes <= least_ring(options))
			refuse_rings(options, errno);
		memory_is_short = errno == ENOMEM;
		halve_rings(capture, nr);
		nr = 0;
	}
	/* The largest that fit may leave nothing for the samples that are read from them. */
	if (memory_is_short && options->ring_bytes > least_ring(options)) {
		halve_rings(capture, nr);
		create_meters(capture, resolved, false);
	}
}

void capture_create_meters(struct capture *capture)
{
	struct capture_options *options = &capture->options;
	const struct minipmu_info *info = &options->target.info;
	struct minipmu_config all = { .nr_events = options->events.nr };
	struct minipmu_resolved_event resolved[MINIPMU_MAX_EVENTS];
	bool ring_is_default = !options->ring_bytes;

	if (info->abi_version < LEAST_ABI_VERSION)
		errx(EXIT_FAILURE, "the loaded module has ABI version %u, and sampling needs %d: "
		     "run 'rmmod minipmu' and load the module of this release",
		     info->abi_version, LEAST_ABI_VERSION);
	if (minipmu_probe_machine(&capture->machine))
		library_error();
	settle_rate(options, info);
	settle_stack(options, info);
	settle_ring(options, info);

	for (unsigned int i = 0; i < all.nr_events; i++) {
		resolved[i] = resolve(capture, &options->events.events[i]);
		all.events[i] = resolved[i].event;
	}
	target_configure(&options->target, &all);
	check_room(&capture->machine, &all);
	for (unsigned int i = 0; i < all.nr_events; i++)
		warn_of_event(text_safe(options->events.events[i].name), &resolved[i],
			      options->period);
	create_meters(capture, resolved, ring_is_default);
}
