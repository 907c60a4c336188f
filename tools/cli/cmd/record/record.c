// SPDX-License-Identifier: GPL-2.0
/* `minipmu record`: move samples from the meters to the file while the target runs. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/record/record.h"
#include "util/cli.h"
#include "util/text.h"

/* The most that kill -9 can take from the file. */
#define FLUSH_NS	(500 * NSEC_PER_MSEC)
/* /proc forgets a process when it exits, so it must be asked soon after a sample. */
#define POLLING_MS	10

static void describe_cpus(struct writer *writer, const struct minipmu_machine *machine)
{
	static char text[MINIPMU_MAX_KINDS * MINIPMU_NAME_BYTES];
	size_t length = 0;

	for (unsigned int kind = 0; kind < MINIPMU_MAX_KINDS; kind++) {
		uint32_t midr = machine->kinds[kind].midr;

		if (!midr)
			continue;
		length += snprintf(text + length, sizeof(text) - length, "%s%s", length ? ", " : "",
				   minipmu_core_name(midr));
		writer->midr = writer->midr ?: midr;
	}
	writer->cpu_description = text;
}

static bool has_kernel_addresses(const struct writer *writer)
{
	for (unsigned int i = 0; i < writer->nr_events; i++)
		if (!writer->events[i].attr.exclude_kernel)
			return true;
	return false;
}

static void open_file(struct recording *recording, char **command_line)
{
	const struct record_options *options = &recording->options;
	struct writer *writer = &recording->writer;

	writer->path = options->output;
	writer->command_line = command_line;
	writer->call_graph = options->call_graph;
	writer->nr_cpus = options->target.nr_cpus;
	writer->nr_online_cpus = writer->nr_cpus - options->target.offline.nr;
	describe_cpus(writer, &recording->machine);
	tracker_open(&recording->tracker, writer, &options->target, recording->info.nr_cpus);
	writer_open(writer);

	if (has_kernel_addresses(writer) && !tracker_add_kernel(writer))
		warnx("kernel samples will lack names: /proc/kallsyms is missing or hidden "
		      "(see kernel.kptr_restrict)");
	tracker_add_running(&recording->tracker, &options->target, 0);
}

static bool start(struct recording *recording)
{
	recording->start_ns = monotonic_ns();
	for (unsigned int i = 0; i < recording->writer.nr_events; i++) {
		if (minipmu_start(recording->meters[i])) {
			writer_close(&recording->writer);
			library_error();
		}
	}
	return target_release(&recording->options.target);
}

static void stop(struct recording *recording)
{
	for (unsigned int i = 0; i < recording->writer.nr_events; i++)
		if (minipmu_stop(recording->meters[i]))
			library_error();
}

/* The deadline ends the round even if samples come as fast as they go. */
static void drain_meter(struct recording *recording, unsigned int event, uint64_t until_ns)
{
	const struct minipmu_sample *sample;

	while ((sample = minipmu_next_sample(recording->meters[event]))) {
		tracker_take_sample(&recording->tracker, sample);
		writer_add_sample(&recording->writer, event, sample);
		sample_sums_add(&recording->sums[event], sample->weight,
				sample->record.flags & MINIPMU_SAMPLE_BY_TIMER,
				sample->record.flags & MINIPMU_SAMPLE_THROTTLED);
		if (sample->time_ns > until_ns)
			break;
	}
}

/* Mappings go first, so that a file that ends anywhere has those that its samples need. */
static void drain(struct recording *recording, uint64_t until_ns)
{
	tracker_drain(&recording->tracker);
	for (unsigned int i = 0; i < recording->writer.nr_events; i++)
		drain_meter(recording, i, until_ns);
	tracker_catch_up(&recording->tracker, &recording->options.target);
	writer_end_round(&recording->writer);
}

static bool wait_for_work(struct recording *recording, struct pollfd *fds, uint64_t flush_ns)
{
	unsigned int nr_meters = recording->writer.nr_events;
	uint64_t now_ns = monotonic_ns();
	int timeout_ms = flush_ns > now_ns ? (flush_ns - now_ns) / NSEC_PER_MSEC + 1 : 0;

	if (recording->tracker.polling && timeout_ms > POLLING_MS)
		timeout_ms = POLLING_MS;
	if (!target_wait(&recording->options.target, fds, nr_meters + 1, timeout_ms))
		return false;
	/* A command can outlast the threads that are followed. */
	for (unsigned int i = 0; i < nr_meters; i++)
		if (fds[i].revents & POLLHUP)
			fds[i].fd = -1;
	return true;
}

static void run(struct recording *recording)
{
	const struct target *target = &recording->options.target;
	struct writer *writer = &recording->writer;
	uint64_t flush_ns = recording->start_ns + FLUSH_NS;
	struct pollfd fds[MINIPMU_MAX_EVENTS + 1];

	for (unsigned int i = 0; i < writer->nr_events; i++)
		fds[i] = (struct pollfd){ minipmu_fd(recording->meters[i]), .events = POLLIN };
	fds[writer->nr_events] = (struct pollfd){ recording->tracker.fd, .events = POLLIN };

	while (!writer->error && wait_for_work(recording, fds, flush_ns)) {
		bool flush = monotonic_ns() >= flush_ns;
		uint64_t now_ns;

		tracker_follow_cpus(&recording->tracker, target);
		if (flush)
			tracker_check_cpus(&recording->tracker, target);
		now_ns = monotonic_ns();
		drain(recording, now_ns);
		if (flush) {
			writer_flush(writer);
			record_show_progress(recording);
			flush_ns = now_ns + FLUSH_NS;
		}
	}
}

static void take_totals(struct minipmu *meter, struct perf_file_totals *totals)
{
	struct minipmu_result result;

	if (minipmu_get_result(meter, MINIPMU_ALL_CPUS, &result))
		library_error();
	totals->status = result.status;
	totals->count = result.counts[0];
	totals->enabled_ns = result.enabled_ns;
	totals->running_ns = result.running_ns;
	totals->accounts = result.accounts;
	totals->dropped = result.dropped;
	totals->dropped_weight = result.dropped_weight;
}

/* A loss is told by the next sample. For the last ones there is none, and perf must know too. */
static void add_last_losses(struct writer *writer, unsigned int index)
{
	const struct writer_event *event = &writer->events[index];
	uint64_t lost = event->totals.accounts.lost;

	if (lost > event->lost_written)
		writer_add_lost(writer, index, lost - event->lost_written,
				&(struct writer_stamp){ .time_ns = monotonic_ns() });
}

static void finish(struct recording *recording)
{
	stop(recording);
	tracker_follow_cpus(&recording->tracker, &recording->options.target);
	tracker_check_cpus(&recording->tracker, &recording->options.target);
	drain(recording, UINT64_MAX);
	for (unsigned int i = 0; i < recording->writer.nr_events; i++) {
		take_totals(recording->meters[i], &recording->writer.events[i].totals);
		add_last_losses(&recording->writer, i);
		minipmu_close(recording->meters[i]);
	}
	writer_close(&recording->writer);
	record_clear_progress(recording);
	record_summarize(recording);
}

/* Our trouble with the disk is no reason to end the user's command. */
static void let_command_end(struct target *target)
{
	while (target->command && target_wait(target, NULL, 0, -1))
		;
}

int cmd_record(int argc, char **argv)
{
	static struct recording recording;
	struct target *target = &recording.options.target;
	struct writer *writer = &recording.writer;

	record_parse_options(&recording.options, argc, argv);
	target_prepare(target);
	record_create_meters(&recording);
	open_file(&recording, argv);
	if (!start(&recording)) {
		writer_close(writer);
		return target_finish(target);
	}
	run(&recording);
	finish(&recording);
	let_command_end(target);
	return target_finish(target) ?: writer->error || !writer->nr_samples;
}
