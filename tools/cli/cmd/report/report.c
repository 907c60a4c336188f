// SPDX-License-Identifier: GPL-2.0
/* minipmu report: its options, and adding up the samples. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/commands.h"
#include "cmd/report/report.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/number.h"
#include "util/options.h"
#include "util/text.h"

#define DEFAULT_QUANTUM_NS (100 * NSEC_PER_MSEC)

static const struct usage usage = {
	.before = "Usage: minipmu report [OPTION...] [FILE]\n"
		  "Show where the events of a recording fell.\n",
	.after = "Examples:\n"
		 "  minipmu report --sort sym,srcline --percent-limit 1\n"
		 "  minipmu report --folded | flamegraph.pl > flames.svg\n"
		 "  minipmu report -i board.data --symfs rootfs --kallsyms kallsyms\n",
	.operands = CHOOSE_FILE,
};

static void take_percent_limit(void *percent, const char *text)
{
	*(double *)percent = number_percent_option(text, "a percentage from 0 to 100");
}

static void take_quantum(void *ns, const char *text)
{
	*(uint64_t *)ns = number_option(text, NUMBER_NANOSECONDS, 1000, INT64_MAX,
					"a time of 1us or more, such as 10ms");
}

/* Returns the words that are not options. */
static char **parse_options(struct report *report, char **argv)
{
	const struct cli_option options[] = {
		PROFILE_OPTIONS(&report->profile),
		{ "-s, --sort LIST", "a row for each combination of these keys (default: "
		  "comm,dso,sym): " KEY_NAMES, report_parse_keys, report, KEY_NAMES },
		{ "-e, --event NAME", "only this one of the recorded events",
		  option_text, &report->event_name },
		{ "--folded", "a line for each stack, as flame graphs take them",
		  option_flag, &report->folded },
		JSON_OPTION(&report->json, "write one JSON object"),
		{ "--percent-limit N", "leave out rows with a smaller share",
		  take_percent_limit, &report->percent_limit },
		{ "--time-quantum T", "the step of the time key, such as 1s (default: 100ms)",
		  take_quantum, &report->quantum_ns },
		{ "--stdio", "perf's option for plain text, which is the default here" },
		{ }
	};
	char **operands = options_parse(&usage, options, argv);

	report_complete_keys(report);
	return operands;
}

/* "cycles" also selects "cycles:u". */
static bool is_selected(const struct report *report, const struct stream_event *event)
{
	size_t length = report->event_name ? strlen(report->event_name) : 0;

	return !report->event_name || (!strncasecmp(event->name, report->event_name, length) &&
				       (!event->name[length] || event->name[length] == ':'));
}

static bool make_sections(struct report *report)
{
	const struct stream *stream = report->profile.stream;
	bool found = false;

	report->sections = xcalloc(stream->nr_events, sizeof(*report->sections));
	for (size_t i = 0; i < stream->nr_events; i++) {
		if (!is_selected(report, &stream->events[i]))
			continue;
		report->sections[i].event = &stream->events[i];
		found = true;
	}
	for (size_t i = 0; !found && i < stream->nr_events; i++)
		stream_warn(stream, "has the event '%s', not '%s'",
			    text_safe(stream->events[i].name), text_safe(report->event_name));
	return found;
}

static void add_to_row(struct report *report, struct section *section, const struct sample *sample,
		       struct tally one)
{
	union key_value values[NR_KEYS + MAX_FRAMES * (NR_KEYS - KEY_DSO)];
	size_t nr = 0;

	for (size_t depth = 0; depth < (report->folded ? report->stack.nr : 1); depth++) {
		for (unsigned int i = 0; i < report->nr_keys; i++) {
			if (!depth || key_is_of_frame(report->keys[i]))
				values[nr++] = key_value(report, report->keys[i], sample,
							 &report->stack.frames[depth]);
		}
	}
	tally_add(table_get(&section->rows, values, nr * sizeof(*values), sizeof(one)), one);
}

static void add_sample(struct report *report, struct section *section, const struct sample *sample)
{
	struct tally one = { 1, sample->weight };
	struct stack *stack = &report->stack;

	profile_stack(&report->profile, sample, true, stack);
	add_to_row(report, section, sample, one);
	tally_add(&section->total, one);
	section->squared_weights += (double)one.weight * one.weight;
	section->unmapped += stack->frames[0].place->image == report->profile.unknown;
	if (stack->cut) {
		struct cut_cause cause = { stack->cut_by, stack->cut };

		tally_add(table_get(&section->cuts, &cause, sizeof(cause), sizeof(one)), one);
		section->cut_short++;
	}
}

static bool add_samples(struct report *report)
{
	const struct stream *stream = report->profile.stream;
	const struct sample *sample;
	bool added = false;

	while ((sample = profile_next(&report->profile))) {
		struct section *section = &report->sections[sample->event - stream->events];

		if (!section->event)
			continue;
		if (!section->total.samples && !report_check_keys(report, section->event))
			return false;
		add_sample(report, section, sample);
		added = true;
	}
	if (!added && report->profile.nr_samples)
		stream_warn(stream, "there are no samples of '%s'", text_safe(report->event_name));
	return added;
}

static void add_idle(struct report *report, struct section *section)
{
	static const struct symbol label = { .name = "[idle]" };
	struct tally idle = { .weight = shares_idle_weight(&section->event->totals) };

	section->idle_weight = idle.weight;
	tally_add(&section->total, idle);
	if (!idle.weight || !report_can_place_idle(report))
		return;
	report->stack.nr = 1;
	report->stack.frames[0] = (struct frame){
		.place = profile_kernel_place(&report->profile, 0),
		.label = &label,
	};
	add_to_row(report, section, &(struct sample){ .event = section->event }, idle);
}

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_cuts(const void *left, const void *right)
{
	const struct tally *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(b->samples, a->samples);
}

/* The heaviest first, but in order of time if that is a key. */
static int compare_rows(const void *left, const void *right, void *report)
{
	const struct tally *a = *(void *const *)left, *b = *(void *const *)right;
	const union key_value *a_values = table_key(a), *b_values = table_key(b);
	int time = report_find_key(report, KEY_TIME);

	if (time >= 0 && a_values[time].number != b_values[time].number)
		return compare(a_values[time].number, b_values[time].number);
	return compare(b->weight, a->weight);
}

static void sort_section(struct report *report, struct section *section)
{
	if (section->rows.nr)
		qsort_r(section->rows.values, section->rows.nr, sizeof(void *), compare_rows,
			report);
	if (section->cuts.nr)
		qsort(section->cuts.values, section->cuts.nr, sizeof(void *), compare_cuts);
}

static bool make_report(struct report *report)
{
	size_t nr_sections = report->profile.stream->nr_events;
	bool made = make_sections(report) && add_samples(report);

	for (size_t i = 0; i < nr_sections; i++) {
		if (report->sections[i].total.samples)
			add_idle(report, &report->sections[i]);
		sort_section(report, &report->sections[i]);
	}
	if (made)
		report_print(report);

	for (size_t i = 0; i < nr_sections; i++) {
		table_free(&report->sections[i].rows);
		table_free(&report->sections[i].cuts);
	}
	free(report->sections);
	return made;
}

int cmd_report(char **argv)
{
	struct report report = { .quantum_ns = DEFAULT_QUANTUM_NS };
	char **operands = parse_options(&report, argv);
	bool made;

	made = profile_open(&report.profile, operands) && make_report(&report);
	return profile_close(&report.profile) ?: !made;
}
