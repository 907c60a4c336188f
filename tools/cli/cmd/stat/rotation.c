// SPDX-License-Identifier: GPL-2.0
/*
 * Turns come in rounds. A round has a random order, so that every set is equally
 * likely to be counting at any moment, whatever the program's rhythm. Its turns
 * share one random length, so that every set sees as much of a slow phase.
 */
#include <stdlib.h>

#include "cmd/stat/rotation.h"
#include "util/alloc.h"
#include "util/clock.h"

/*
 * With one turn a round, a set would never have both of two neighbouring turns
 * of a round, and its own turns would understate its error.
 */
#define TURNS_PER_ROUND	2

/* Turns grow, to cost less, as long as each set has about this many in a span. */
#define TURNS_PER_SPAN	16
#define MAX_MEAN_MS	16

void stat_rotation_init(struct stat_rotation *rotation, unsigned int nr_sets, uint64_t seed)
{
	*rotation = (struct stat_rotation){
		.nr_sets = nr_sets,
		.round = xcalloc(nr_sets, TURNS_PER_ROUND * sizeof(*rotation->round)),
		.random = { seed, seed >> 16, seed >> 32 },
	};
}

static unsigned int random_below(struct stat_rotation *rotation, unsigned int limit)
{
	return erand48(rotation->random) * limit;
}

static void begin_round(struct stat_rotation *rotation, unsigned int turns_each, uint64_t span_ns)
{
	uint64_t mean_ms = span_ns / NSEC_PER_MSEC / TURNS_PER_SPAN / rotation->nr_sets ?: 1;

	if (mean_ms > MAX_MEAN_MS)
		mean_ms = MAX_MEAN_MS;
	/* From half the mean to half as much again. */
	rotation->turn_ms = mean_ms - mean_ms / 2 + random_below(rotation, mean_ms / 2 * 2 + 1);

	rotation->nr_left = turns_each * rotation->nr_sets;
	for (unsigned int i = 0; i < rotation->nr_left; i++)
		rotation->round[i] = i % rotation->nr_sets;
}

void stat_rotation_next(struct stat_rotation *rotation, uint64_t span_ns)
{
	unsigned int drawn;

	if (!rotation->nr_left)
		begin_round(rotation, TURNS_PER_ROUND, span_ns);
	drawn = random_below(rotation, rotation->nr_left);
	rotation->set = rotation->round[drawn];
	rotation->round[drawn] = rotation->round[--rotation->nr_left];
}

/* The first round has one turn for each set, so that a brief command sees them all. */
void stat_rotation_begin(struct stat_rotation *rotation, uint64_t span_ns)
{
	begin_round(rotation, 1, span_ns);
	stat_rotation_next(rotation, span_ns);
}
