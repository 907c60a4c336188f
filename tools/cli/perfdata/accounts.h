/* SPDX-License-Identifier: GPL-2.0 */
/* Judging an event by its accounts, in the same way when it is recorded and when it is read. */
#ifndef MINIPMU_ACCOUNTS_H
#define MINIPMU_ACCOUNTS_H

#include "perfdata/stream.h"
#include "util/doubts.h"

/* What the samples themselves add up to, to be held against the accounts. */
struct sample_sums {
	uint64_t samples;
	uint64_t weight;
	uint64_t by_timer;
	uint64_t throttled;
};

void sample_sums_add(struct sample_sums *sums, const struct sample *sample);

/* A new list of doubts, after the last record. @rate_limit_hz is zero if it is not known. */
json_t *accounts_doubts(const struct stream *stream, const struct stream_event *event,
			const struct sample_sums *sums, unsigned int rate_limit_hz);

/* The events that were counted in idle, where no samples were kept. */
uint64_t accounts_idle_weight(const struct perf_file_totals *totals);

#endif
