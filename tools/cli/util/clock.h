/* SPDX-License-Identifier: GPL-2.0 */
/* The clock that the driver stamps its records with. */
#ifndef MINIPMU_CLOCK_H
#define MINIPMU_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NSEC_PER_MSEC	1000000ULL
#define NSEC_PER_SEC	1000000000ULL

static inline uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

#endif
