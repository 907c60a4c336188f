/* SPDX-License-Identifier: GPL-2.0 */
/* Reasons not to believe one event's samples, the same for record, report and script. */
#ifndef MINIPMU_DOUBTS_H
#define MINIPMU_DOUBTS_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "perfdata/perf_file.h"

/* What the samples themselves add up to, to be held against the accounts. */
struct sample_sums {
	uint64_t samples;
	uint64_t weight;
	uint64_t by_timer;
	uint64_t throttled;
};

struct evidence {
	const struct perf_event_attr *attr;
	const struct perf_file_totals *totals;
	const struct sample_sums *sums;
	bool has_accounts;	/* which perf's files and unfinished ones lack */
	bool has_all_samples;	/* no other warning says that some are missing */
	unsigned int rate_limit_hz;	/* zero if it is not known */
};

void sample_sums_add(struct sample_sums *sums, uint64_t weight, bool by_timer, bool throttled);

/* An array of objects, each with a "reason" for programs and a "text" for people. */
json_t *doubts_find(const struct evidence *evidence);
/* On standard error. This releases @doubts. */
void doubts_warn(const char *event_name, json_t *doubts);

/* How far chance alone can take the weights of the kept samples from the events they stand for. */
double doubts_weight_tolerance(const struct perf_file_totals *totals);

static inline const char *doubt_text(const json_t *doubts, size_t index)
{
	return json_string_value(json_object_get(json_array_get(doubts, index), "text"));
}

static inline double percent(double part, double whole)
{
	return whole ? 100 * part / whole : 0;
}

#endif
