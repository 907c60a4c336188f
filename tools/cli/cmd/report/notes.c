// SPDX-License-Identifier: GPL-2.0
/* The doubts that qualify a report, and the lines that tell of them. */
#include <ctype.h>
#include <err.h>
#include <stdio.h>

#include "cmd/report/report.h"

#define MAX_DETAILS 5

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

json_t *report_notes(const struct report *report, const struct tree *tree)
{
	json_t *lines = doubts_to_lines(report_doubts(report, tree), MAX_DETAILS);
	json_t *notes = json_array();

	for (size_t i = 0; i < json_array_size(lines); i++)
		add_line(notes, "%c%s", toupper(*line_at(lines, i)), line_at(lines, i) + 1);
	json_decref(lines);
	if (tree && event_has_callers(tree->event) &&
	    !profile_findings(&report->profile, tree->event)->cut_short)
		add_line(notes, "0.0%% of stacks were cut short");
	return notes;
}

void report_print_notes(const struct report *report, const struct tree *tree)
{
	json_t *notes = report_notes(report, tree);

	for (size_t i = 0; i < json_array_size(notes); i++) {
		/* Other programs read folded stacks. */
		if (report->folded)
			warnx("%s", line_at(notes, i));
		else
			printf("# %s\n", line_at(notes, i));
	}
	json_decref(notes);
}
