// SPDX-License-Identifier: GPL-2.0
/* The three forms of a report: a table, folded stacks and JSON. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cmd/report/report.h"
#include "util/text.h"

/* One long name should not push the other rows' columns off the screen. */
#define MAX_COLUMN_WIDTH 48

static bool is_shown(const struct report *report, const struct section *section,
		     const struct tally *row)
{
	return percent(row->weight, section->total.weight) >= report->percent_limit;
}

static void print_notes(const struct report *report, json_t *notes)
{
	for (size_t i = 0; i < json_array_size(notes); i++) {
		const char *note = json_string_value(json_array_get(notes, i));

		/* Other programs read folded stacks. */
		if (report->folded)
			warnx("%s", note);
		else
			printf("# %s\n", note);
	}
	json_decref(notes);
}

static const char *cell(const struct report *report, const struct tally *row, unsigned int column)
{
	const union key_value *values = table_key(row);

	return text_safe(key_text(report->keys[column], values[column]));
}

/* The function that a row's label is under, if @column shows a label. */
static const struct symbol *cell_under(const struct report *report, const struct tally *row,
				       int column)
{
	const union key_value *values = table_key(row);

	return column >= 0 && report->keys[column] == KEY_SYM ? values[column].symbol->under : NULL;
}

/* The last column is not padded. */
static void measure_columns(const struct report *report, const struct section *section,
			    int *widths)
{
	for (unsigned int column = 0; column + 1 < report->nr_keys; column++) {
		size_t width = strlen(key_name(report->keys[column]));

		for (size_t i = 0; i < section->rows.nr; i++) {
			const struct tally *row = section->rows.values[i];
			const struct symbol *under = cell_under(report, row, column);
			size_t length = strlen(cell(report, row, column));

			if (under)
				length += strlen(text_safe(under->name)) + strlen(LABEL_SEPARATOR);
			if (length <= MAX_COLUMN_WIDTH && is_shown(report, section, row))
				width = MAX(width, length);
		}
		widths[column] = width;
	}
}

static void print_row(const struct report *report, const struct section *section,
		      const struct tally *row, const int *widths)
{
	struct interval interval = shares_interval(section, row);
	char range[32];

	snprintf(range, sizeof(range), "%.1f-%.1f", interval.low, interval.high);
	printf("%7.2f%% %10" PRIu64 "  %12s", percent(row->weight, section->total.weight),
	       row->samples, range);
	for (unsigned int column = 0; column < report->nr_keys; column++) {
		const struct symbol *under = cell_under(report, row, column);
		int used = 0;

		fputs("  ", stdout);
		if (under)
			used = printf("%s" LABEL_SEPARATOR, text_safe(under->name));
		printf("%-*s", MAX(widths[column] - used, 0), cell(report, row, column));
	}
	putchar('\n');
}

static void print_table(const struct report *report, const struct section *section)
{
	int widths[NR_KEYS] = {};

	printf("# %s: %" PRIu64 " samples, standing for %" PRIu64 " events",
	       text_safe(section->event->name), section->total.samples,
	       section->total.weight - section->idle_weight);
	if (section->idle_weight)
		printf(", and %" PRIu64 " in idle", section->idle_weight);
	putchar('\n');
	print_notes(report, report_section_notes(report, section));
	measure_columns(report, section, widths);

	printf("#\n#  share    samples  95%% interval");
	for (unsigned int column = 0; column < report->nr_keys; column++)
		printf("  %-*s", widths[column], key_name(report->keys[column]));
	putchar('\n');
	for (size_t i = 0; i < section->rows.nr; i++) {
		const struct tally *row = section->rows.values[i];

		if (is_shown(report, section, row))
			print_row(report, section, row, widths);
	}
}

/* Where in a row's key the value of @column is, for the frame at @depth. */
static size_t value_index(const struct report *report, unsigned int column, size_t depth)
{
	size_t before = 0, per_frame = 0;

	if (!depth)
		return column;
	for (unsigned int i = 0; i < report->nr_keys; i++) {
		per_frame += key_is_of_frame(report->keys[i]);
		before += key_is_of_frame(report->keys[i]) && i < column;
	}
	return report->nr_keys + (depth - 1) * per_frame + before;
}

static size_t count_frames(const struct report *report, const struct tally *row)
{
	size_t nr = 1;

	while (value_index(report, 0, nr) < table_key_size(row) / sizeof(union key_value))
		nr++;
	return nr;
}

static void fold_frame(FILE *out, const struct report *report, const union key_value *values,
		       size_t depth)
{
	const char *separator = "";

	for (unsigned int column = 0; column < report->nr_keys; column++) {
		enum key key = report->keys[column];

		if (!key_is_of_frame(key))
			continue;
		fprintf(out, "%s%s", separator,
			text_field(key_text(key, values[value_index(report, column, depth)]), ";"));
		separator = " ";
	}
}

/* The caller frees the text. */
static char *fold_row(const struct report *report, const struct tally *row)
{
	const union key_value *values = table_key(row);
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		err(EXIT_FAILURE, NULL);
	for (unsigned int column = 0; column < report->nr_keys; column++) {
		enum key key = report->keys[column];

		if (!key_is_of_frame(key))
			fprintf(out, "%s;", text_field(key_text(key, values[column]), ";"));
	}
	for (size_t depth = count_frames(report, row); depth--;) {
		fold_frame(out, report, values, depth);
		if (depth)
			fputc(';', out);
	}
	if (fclose(out))
		err(EXIT_FAILURE, NULL);
	return text;
}

static int compare_lines(const void *left, const void *right)
{
	return strcmp(table_key(*(void *const *)left), table_key(*(void *const *)right));
}

/* Different functions can have one name, so rows are merged once more as text. */
static void print_folded(const struct report *report, const struct section *section)
{
	struct table lines = {};

	for (size_t i = 0; i < section->rows.nr; i++) {
		const struct tally *row = section->rows.values[i];
		char *text = fold_row(report, row);

		tally_add(table_get(&lines, text, strlen(text) + 1, sizeof(*row)), *row);
		free(text);
	}
	qsort(lines.values, lines.nr, sizeof(*lines.values), compare_lines);
	for (size_t i = 0; i < lines.nr; i++) {
		const struct tally *line = lines.values[i];

		if (is_shown(report, section, line))
			printf("%s %" PRIu64 "\n", (const char *)table_key(line), line->weight);
	}
	table_free(&lines);
	print_notes(report, report_section_notes(report, section));
}

static json_t *add_values(json_t *object, const struct report *report, const struct tally *row,
			  bool of_frame, size_t depth)
{
	const union key_value *values = table_key(row);

	for (unsigned int column = 0; column < report->nr_keys; column++) {
		enum key key = report->keys[column];

		if (key_is_of_frame(key) != of_frame)
			continue;
		json_object_set_new(object, key_name(key),
				    key_json(key, values[value_index(report, column, depth)]));
	}
	return object;
}

static json_t *row_json(const struct report *report, const struct section *section,
			const struct tally *row)
{
	const struct symbol *under = cell_under(report, row, report_find_key(report, KEY_SYM));
	struct interval interval = shares_interval(section, row);
	json_t *object = json_pack("{s:f, s:f, s:f, s:I, s:I}",
				   "percent", percent(row->weight, section->total.weight),
				   "percent_low", interval.low, "percent_high", interval.high,
				   "samples", (json_int_t)row->samples,
				   "weight", (json_int_t)row->weight);
	json_t *stack;

	add_values(object, report, row, false, 0);
	if (under && !report->folded)
		json_object_set_new(object, "under", text_json(under->name));
	if (!report->folded)
		return add_values(object, report, row, true, 0);

	stack = json_array();
	for (size_t depth = count_frames(report, row); depth--;)
		json_array_append_new(stack, add_values(json_object(), report, row, true, depth));
	json_object_set_new(object, "stack", stack);
	return object;
}

static json_t *cuts_json(const struct stream *stream, const struct section *section)
{
	json_t *cuts = json_array();

	for (size_t i = 0; i < section->cuts.nr; i++) {
		const struct tally *tally = section->cuts.values[i];
		const struct cut_cause *cause = table_key(tally);

		json_array_append_new(cuts, json_pack("{s:f, s:I, s:o, s:s, s:s}",
						      "percent", percent(tally->samples,
									 section->total.samples),
						      "samples", (json_int_t)tally->samples,
						      "dso", text_json(cause->image->name),
						      "reason", cut_name(cause->cut),
						      "advice", cut_advice(stream, cause)));
	}
	return cuts;
}

static json_t *section_json(const struct report *report, const struct section *section)
{
	const struct sample_sums *sums = profile_sums(&report->profile, section->event);
	json_t *rows = json_array();

	for (size_t i = 0; i < section->rows.nr; i++) {
		const struct tally *row = section->rows.values[i];

		if (is_shown(report, section, row))
			json_array_append_new(rows, row_json(report, section, row));
	}
	return json_pack("{s:o, s:I, s:I, s:I, s:f, s:b, s:I, s:o, s:o, s:o, s:o}",
			 "event", text_json(section->event->name),
			 "samples", (json_int_t)section->total.samples,
			 "weight", (json_int_t)section->total.weight,
			 "idle_weight", (json_int_t)section->idle_weight,
			 "effective_samples", shares_effective_samples(section),
			 "too_few_samples", shares_are_too_unsure(section),
			 "by_timer", (json_int_t)sums->by_timer,
			 "doubts", profile_doubts(&report->profile, section->event),
			 "notes", report_section_notes(report, section),
			 "cut_short", cuts_json(report->profile.stream, section), "rows", rows);
}

static void print_json(const struct report *report)
{
	const struct stream *stream = report->profile.stream;
	json_t *events = json_array(), *all;

	for (size_t i = 0; i < stream->nr_events; i++) {
		if (report->sections[i].total.samples)
			json_array_append_new(events, section_json(report, &report->sections[i]));
	}
	all = json_pack("{s:b, s:I, s:o, s:o}", "complete", !stream->incomplete,
			"lost", (json_int_t)MIN(stream->lost, INT64_MAX),
			"notes", report_file_notes(report), "events", events);
	if (!all)
		errx(EXIT_FAILURE, "out of memory");
	json_dumpf(all, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
	putchar('\n');
	json_decref(all);
}

void report_print(const struct report *report)
{
	const struct section *first = NULL;

	if (report->json) {
		print_json(report);
		return;
	}
	print_notes(report, report_file_notes(report));
	for (size_t i = 0; i < report->profile.stream->nr_events; i++) {
		const struct section *section = &report->sections[i];

		if (!section->total.samples)
			continue;
		if (!report->folded) {
			fputs(first ? "\n" : "", stdout);
			print_table(report, section);
		} else if (!first) {
			print_folded(report, section);
		} else {
			/* The weights of different events cannot be added. */
			warnx("these are the stacks of %s; for the others, use --event %s",
			      text_safe(first->event->name), text_safe(section->event->name));
		}
		first = first ?: section;
	}
}
