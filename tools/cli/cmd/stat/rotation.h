/* SPDX-License-Identifier: GPL-2.0 */
/* Whose turn at the counters comes next, and how long it lasts. */
#ifndef MINIPMU_STAT_ROTATION_H
#define MINIPMU_STAT_ROTATION_H

#include <stdint.h>

/* A set is the meters that fit the counters together. */
struct stat_rotation {
	unsigned int set;	/* whose turn it is */
	unsigned int turn_ms;

	/* private: */
	unsigned int nr_sets;
	unsigned int *round;	/* the sets that still have a turn to come in this round */
	unsigned int nr_left;
	unsigned short random[3];
};

void stat_rotation_init(struct stat_rotation *rotation, unsigned int nr_sets, uint64_t seed);

/*
 * Choose the first turn of a run or an interval, or a later one. @span_ns is
 * the time that an estimate will cover, as far as that is known by now.
 */
void stat_rotation_begin(struct stat_rotation *rotation, uint64_t span_ns);
void stat_rotation_next(struct stat_rotation *rotation, uint64_t span_ns);

#endif
