/* SPDX-License-Identifier: GPL-2.0 */
/* How far a scaled count may be from the truth, judged from its own turns. */
#ifndef MINIPMU_STAT_MARGIN_H
#define MINIPMU_STAT_MARGIN_H

#include <stdint.h>

/* Fewer than this say too little about how turns differ. */
#define STAT_MIN_TURNS 5

/* One event's turns. It starts zeroed. */
struct stat_tally {
	unsigned int nr_turns;
	double count;
	double ns;
	double last_count;
	double last_ns;
	double squares;		/* of the steps from turn to turn */
	double fourth_powers;
};

/* Each member of a sum of estimates is the sum of theirs. */
struct stat_spread {
	double variance;
	double unsureness;	/* the variance squared, over its degrees of freedom */
	double bias;		/* at most, either way */
};

void stat_tally_add(struct stat_tally *tally, uint64_t count, uint64_t ns);

/*
 * The spread of the count when it is scaled to @whole_ns, of which @gaps_ns lay
 * between turns. The tally must have STAT_MIN_TURNS.
 */
struct stat_spread stat_tally_spread(const struct stat_tally *tally, uint64_t whole_ns,
				     uint64_t gaps_ns);

/* The truth is within this of the estimate 95 times in 100. */
double stat_margin(struct stat_spread spread);

#endif
