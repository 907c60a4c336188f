// SPDX-License-Identifier: GPL-2.0
/* The doubts that qualify a report, and the lines that tell of them. */
#include <ctype.h>
#include <err.h>
#include <stdio.h>

#include "cmd/report/report.h"

#define MAX_DETAILS 5

#define add_note(notes, ...) json_array_append_new(notes, json_sprintf(__VA_ARGS__))

json_t *report_doubts(const struct report *report, const struct tree *tree)
{
	const struct profile *profile = &report->profile;
	const struct findings *findings;
	json_t *doubts;

	if (!tree)
		return profile_doubts(profile);
	findings = profile_findings(profile, tree->event);
	doubts = accounts_doubts(profile->stream, tree->event, &findings->sums, 0);
	shares_doubt(doubts, tree);
	findings_doubt(doubts, findings, profile->stream, tree->event);
	if (tree->with_callers && !event_has_callers(tree->event))
		doubts_add(doubts, "no-callers",
			   "there are no callers; record with -g or --call-graph dwarf");
	return doubts;
}

static void note_doubt(json_t *notes, const json_t *doubts, size_t index)
{
	const char *text = doubt_text(doubts, index);
	size_t line;

	add_note(notes, "%c%s%s", toupper(*text), text + 1,
		 doubt_detail(doubts, index, 0) ? ":" : "");
	for (line = 0; doubt_detail(doubts, index, line); line++) {
		if (line < MAX_DETAILS)
			add_note(notes, "  %s", doubt_detail(doubts, index, line));
	}
	if (line > MAX_DETAILS)
		add_note(notes, "  and in %zu more places, which --json lists", line - MAX_DETAILS);
}

json_t *report_notes(const struct report *report, const struct tree *tree)
{
	json_t *doubts = report_doubts(report, tree), *notes = json_array();

	for (size_t i = 0; i < json_array_size(doubts); i++)
		note_doubt(notes, doubts, i);
	json_decref(doubts);
	if (tree && event_has_callers(tree->event) &&
	    !profile_findings(&report->profile, tree->event)->cut_short)
		add_note(notes, "0.0%% of stacks were cut short");
	return notes;
}

void report_print_notes(const struct report *report, const struct tree *tree)
{
	json_t *notes = report_notes(report, tree);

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
