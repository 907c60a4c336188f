/* SPDX-License-Identifier: GPL-2.0 */
/* minipmu report: samples are added up into rows, which are then printed. */
#ifndef MINIPMU_REPORT_H
#define MINIPMU_REPORT_H

#include <jansson.h>

#include "profile/profile.h"

#define KEY_NAMES "comm,pid,tid,cpu,time,dso,sym,addr,srcline"

enum key {
	KEY_COMM,
	KEY_PID,
	KEY_TID,
	KEY_CPU,
	KEY_TIME,
	/* From here on they describe a frame, rather than the sample. */
	KEY_DSO,
	KEY_SYM,
	KEY_ADDR,
	KEY_SRCLINE,
	NR_KEYS
};

/* What a key is for one sample or frame. Compared as bytes, so set @number first. */
union key_value {
	int64_t number;
	const char *text;
	const struct image *image;
	const struct symbol *symbol;
	const struct place *place;
};

struct tally {
	uint64_t samples;
	uint64_t weight;
};

/* Percentages, between which the true share lies 19 times in 20. */
struct interval {
	double low;
	double high;
};

struct cut_cause {
	const struct image *image;
	uintptr_t cut;		/* enum cut */
};

/* All that is known of one event. */
struct section {
	const struct stream_event *event;
	struct tally total;	/* with @idle_weight */
	uint64_t idle_weight;
	double squared_weights;
	uint64_t unmapped;
	uint64_t cut_short;
	struct table cuts;	/* from struct cut_cause to struct tally */
	/*
	 * To struct tally, from a value for each key. With --folded, values for the
	 * frame keys alone follow, for each caller in turn.
	 */
	struct table rows;
};

struct report {
	struct profile profile;
	enum key keys[NR_KEYS];
	unsigned int nr_keys;
	const char *event_name;	/* or NULL for all */
	uint64_t quantum_ns;
	double percent_limit;
	bool folded;
	bool json;
	struct section *sections;
	struct stack stack;
};

/* report_keys.c */
void report_parse_keys(void *report, const char *list);
void report_complete_keys(struct report *report);
/* Returns the position, or -1. */
int report_find_key(const struct report *report, enum key key);
bool report_check_keys(const struct report *report, const struct stream_event *event);
const char *key_name(enum key key);
union key_value key_value(struct report *report, enum key key, const struct sample *sample,
			  const struct frame *frame);
/* Lasts until the next call, and is not yet safe to print. */
const char *key_text(enum key key, union key_value value);
json_t *key_json(enum key key, union key_value value);

/* report_shares.c */
/* The events that were counted in idle, where no samples were kept. */
uint64_t shares_idle_weight(const struct perf_file_totals *totals);
double shares_effective_samples(const struct section *section);
struct interval shares_interval(const struct section *section, const struct tally *row);
bool shares_are_too_unsure(const struct section *section);

/* report_notes.c: what the reader must know to believe the rows, as arrays of strings. */
json_t *report_file_notes(const struct report *report);
json_t *report_section_notes(const struct report *report, const struct section *section);
const char *cut_name(enum cut cut);
const char *cut_advice(const struct stream *stream, const struct cut_cause *cause);

/* report_print.c */
void report_print(const struct report *report);

static inline bool key_is_of_frame(enum key key)
{
	return key >= KEY_DSO;
}

/* The file does not say when, or on which CPU, the idle events fell. */
static inline bool report_can_place_idle(const struct report *report)
{
	return report_find_key(report, KEY_CPU) < 0 && report_find_key(report, KEY_TIME) < 0;
}

/* Weights from a damaged file stop at the most that JSON can take, and do not wrap. */
static inline void tally_add(struct tally *tally, struct tally more)
{
	tally->samples += more.samples;
	tally->weight = more.weight > INT64_MAX - tally->weight ? INT64_MAX :
								  tally->weight + more.weight;
}

#endif
