/* SPDX-License-Identifier: GPL-2.0 */
/* Between the parts of `minipmu record`. */
#ifndef MINIPMU_RECORD_H
#define MINIPMU_RECORD_H

#include <minipmu_events.h>

#include "capture/target.h"
#include "capture/tracker.h"
#include "perfdata/perf_writer.h"
#include "util/doubts.h"

/* For -F max. */
#define HIGHEST_FREQUENCY UINT64_MAX

/* Zero stands for what was not given. */
struct record_options {
	struct minipmu_event_list events;
	struct target target;
	uint64_t frequency;
	uint64_t period;
	uint64_t ring_bytes;
	uint64_t stack_bytes;
	enum call_graph call_graph;
	const char *output;
	bool jitter;
	bool quiet;
};

/* Each event has a meter of its own, at the same index as in @writer.events. */
struct recording {
	struct record_options options;
	struct minipmu_info info;
	struct minipmu_machine machine;
	struct minipmu *meters[MINIPMU_MAX_EVENTS];
	struct sample_sums sums[MINIPMU_MAX_EVENTS];
	struct writer writer;
	struct tracker tracker;
	uint64_t start_ns;
};

/* These exit on a bad request. */
void record_parse_options(struct record_options *options, int argc, char **argv);
/* Needs the target prepared; leaves the meters attached but stopped. */
void record_create_meters(struct recording *recording);

void record_show_progress(const struct recording *recording);
void record_clear_progress(const struct recording *recording);
/* The accounts, and all that casts doubt on them. */
void record_summarize(const struct recording *recording);

#endif
