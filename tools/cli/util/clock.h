/* SPDX-License-Identifier: GPL-2.0 */
/* The clock that the driver stamps its records with. */
#ifndef MINIPMU_CLOCK_H
#define MINIPMU_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NSEC_PER_MSEC	1000000ULL
#define NSEC_PER_SEC	1000000000ULL

/* A deadline that does not come. */
#define NEVER UINT64_MAX

static inline int64_t timespec_ns(struct timespec time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static inline uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return timespec_ns(now);
}

#endif
