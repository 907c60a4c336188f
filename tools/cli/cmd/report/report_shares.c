// SPDX-License-Identifier: GPL-2.0
/* What shares are of, and how sure they are. */
#include <math.h>

#include "cmd/report/report.h"

/* Of a normal distribution, 95 % lies within this many standard deviations. */
#define Z_95			1.96
/* With fewer, an interval can be over 20 points wide. */
#define LEAST_SAMPLES		100
/* With fewer, the first row's interval is wider than its share. */
#define LEAST_SAMPLES_IN_ROW	10

/*
 * Where the counter stops in idle, the count still exceeds the other weights
 * half of the time, by chance. A gap is idle's only if chance cannot explain it,
 * or if it is nearer to all that was dropped than to nothing.
 */
uint64_t shares_idle_weight(const struct perf_file_totals *totals)
{
	double gap = (double)totals->count - totals->accounts.delivered_weight -
		     totals->accounts.lost_weight;
	double dropped = fmin(totals->dropped_weight, 0x1p62);

	if (!(totals->flags & PERF_FILE_EVENT_DROPS_IDLE) || !totals->dropped ||
	    gap <= fmin(doubts_weight_tolerance(totals), dropped / 2))
		return 0;
	return fmin(gap, dropped);
}

/* Kish's: as many samples of equal weight would give shares as sure. */
double shares_effective_samples(const struct section *section)
{
	const struct perf_file_totals *totals = &section->event->totals;
	double weight = section->total.weight, squares = section->squared_weights;

	if (section->idle_weight)
		squares += (double)section->idle_weight * totals->dropped_weight / totals->dropped;
	return squares ? weight * weight / squares : 0;
}

/* Wilson's, which holds for small shares too. */
struct interval shares_interval(const struct section *section, const struct tally *row)
{
	double share = percent(row->weight, section->total.weight) / 100;
	double samples = shares_effective_samples(section), z2 = Z_95 * Z_95;
	double middle = (samples * share + z2 / 2) / (samples + z2);
	double half = Z_95 * sqrt(samples * share * (1 - share) + z2 / 4) / (samples + z2);

	return (struct interval){ 100 * fmax(middle - half, 0), 100 * fmin(middle + half, 1) };
}

/* Idle time, however sure, does not help to rank the code that ran. */
bool shares_are_too_unsure(const struct section *section)
{
	double weight = section->total.weight - section->idle_weight, heaviest = 0;
	double samples = weight ? round(weight * weight / section->squared_weights) : 0;

	for (size_t i = 0; i < section->rows.nr; i++) {
		const struct tally *row = section->rows.values[i];

		if (row->samples)
			heaviest = fmax(heaviest, row->weight);
	}
	return samples < LEAST_SAMPLES || samples * heaviest < LEAST_SAMPLES_IN_ROW * weight;
}
