// SPDX-License-Identifier: GPL-2.0
/* What `minipmu record` tells the user: progress, the accounts, and reasons for doubt. */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/record/record.h"
#include "util/clock.h"
#include "util/text.h"

/* Draw at the right margin and go back, which spares the line that the command is writing. */
#define AT_RIGHT_MARGIN(text)	"\0337\033[999C\033[%dD" text "\0338"
#define CLEAR_TO_MARGIN		"\033[K"

static bool shows_progress(const struct recording *recording)
{
	pid_t foreground;

	if (recording->quiet || !isatty(STDERR_FILENO) ||
	    !strcmp(getenv("TERM") ?: "", "dumb"))
		return false;
	foreground = tcgetpgrp(STDERR_FILENO);
	return foreground < 0 || foreground == getpgrp();
}

static uint64_t file_kib(const struct writer *writer)
{
	return (writer_file_bytes(writer) + 1023) / 1024;
}

void record_show_progress(const struct recording *recording)
{
	const struct writer *writer = &recording->writer;
	char line[128];
	int length;

	if (!shows_progress(recording))
		return;
	length = snprintf(line, sizeof(line),
			  "[%llu s, %" PRIu64 " samples, %" PRIu64 " lost, %" PRIu64 " KiB]",
			  (monotonic_ns() - recording->capture.start_ns) / NSEC_PER_SEC,
			  writer->nr_samples, writer->stream->lost, file_kib(writer));
	fprintf(stderr, AT_RIGHT_MARGIN("%s"), length, line);
}

void record_clear_progress(const struct recording *recording)
{
	if (shows_progress(recording))
		fputs(CLEAR_TO_MARGIN, stderr);
}

static void print_row(unsigned long long number, const char *meaning)
{
	fprintf(stderr, "%16llu  %s\n", number, meaning);
}

static void print_accounts(const struct capture_options *options, const struct stream_event *event)
{
	const struct minipmu_accounts *accounts = &event->totals.accounts;

	fprintf(stderr, "\nSampled %s %s %" PRIu64 " %s, over %.3f s of running time:\n",
		text_safe(event->name),
		options->frequency ? "at" : options->jitter ? "at a random one of every" : "every",
		options->frequency ?: options->period, options->frequency ? "Hz" : "events",
		event->totals.running_ns / 1e9);
	print_row(accounts->expected, "samples expected");
	print_row(accounts->delivered, "delivered");
	print_row(accounts->lost, "lost to a full ring");
	print_row(accounts->throttled, "throttled");
	print_row(accounts->late, "late");
	print_row(event->totals.dropped, "dropped as idle or excluded");
	print_row(accounts->by_timer, "placed by timer");
	print_row(event->totals.count, "events counted");
	print_row(accounts->delivered_weight, "events in delivered samples");
	print_row(accounts->lost_weight, "events in lost samples");
	print_row(event->totals.dropped_weight, "events in dropped samples");
	print_row(accounts->unsampled_weight, "events left unsampled");
}

static const char *why_no_samples(const struct perf_file_totals *totals)
{
	if (!totals->enabled_ns)
		return "the target never ran";
	if (!totals->running_ns)
		return "other meters held the counters all the time";
	if (!totals->count)
		return "it never occurred, or this board does not count it; see 'minipmu check'";
	if (!totals->accounts.expected)
		return "no thread or CPU ran for a whole period; raise -F or lower -c";
	if (totals->dropped && !totals->accounts.lost)
		return "those that fell due were in idle time or in an excluded mode";
	return "none of those that fell due could be taken";
}

static void warn_of_event(const struct capture *capture, unsigned int index)
{
	const struct stream_event *event = &capture->stream.events[index];
	const char *name = text_safe(event->name);

	if (event->totals.flags & PERF_FILE_EVENT_KERNEL_IN_PERIOD)
		warnx("%s: kernel addresses need CAP_PERFMON and no lockdown, so each sample has "
		      "its user address", name);
	if (!event->totals.accounts.delivered)
		warnx("no samples of %s: %s", name, why_no_samples(&event->totals));
	doubts_warn(event->name, accounts_doubts(&capture->stream, event, &capture->sums[index],
						 capture->info.max_sample_rate_hz));
}

static void warn_of_mappings(const struct tracker *tracker)
{
	static const char result[] = "mappings came from /proc, and brief processes may lack names";

	if (tracker->perf_error == EACCES || tracker->perf_error == EPERM)
		warnx("perf events are forbidden (kernel.perf_event_paranoid=2 allows them), so %s",
		      result);
	else if (tracker->perf_error)
		warnx("perf events are not available (%s), so %s", strerror(tracker->perf_error),
		      result);
	else if (tracker->polling)
		warnx("processes started faster than we could follow, so some %s", result);
	else if (tracker->missed_cpu)
		warnx("a CPU came online before we could follow it, so some %s", result);
}

void record_summarize(const struct recording *recording)
{
	const struct capture *capture = &recording->capture;
	const struct writer *writer = &recording->writer;
	int error = writer->sink.error;

	if (!recording->quiet) {
		for (unsigned int i = 0; i < capture->stream.nr_events; i++)
			print_accounts(&capture->options, &capture->stream.events[i]);
		fputc('\n', stderr);
		if (writer->nr_samples)
			fprintf(stderr, "Wrote %" PRIu64 " sample%s to %s (%" PRIu64 " KiB).\n",
				writer->nr_samples, writer->nr_samples == 1 ? "" : "s",
				text_safe(writer->path), file_kib(writer));
	}
	for (unsigned int i = 0; i < capture->stream.nr_events; i++)
		warn_of_event(capture, i);
	warn_of_mappings(&capture->tracker);
	if (!writer->nr_samples)
		warnx("%s is left as it was: %s", text_safe(writer->path),
		      error ? strerror(error) : "there are no samples to write");
	else if (error)
		warnx("%s is cut short (%s); its %" PRIu64 " samples can be read",
		      text_safe(writer->path), strerror(error), writer->nr_samples);
}
