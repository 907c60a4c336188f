// SPDX-License-Identifier: GPL-2.0
/* The figures of a row, in the table and in JSON. A new column of figures goes here alone. */
#include <inttypes.h>
#include <stdio.h>

#include "cmd/report/report.h"

void report_print_headings(void)
{
	printf("#%7s %10s  %12s", "share", "samples", "95% interval");
}

void report_print_figures(const struct tree *tree, const struct node *node)
{
	struct share share = share_of(tree, &node->self);
	char interval[32];

	snprintf(interval, sizeof(interval), "%.1f-%.1f", share.low, share.high);
	printf("%7.2f%% %10" PRIu64 "  %12s", share.percent, node->self.samples, interval);
}

json_t *report_figures_json(const struct tree *tree, const struct node *node)
{
	struct share share = share_of(tree, &node->self);

	return json_pack("{s:f, s:f, s:f, s:I, s:I}", "percent", share.percent,
			 "percent_low", share.low, "percent_high", share.high,
			 "samples", (json_int_t)node->self.samples,
			 "weight", (json_int_t)node->self.weight);
}
