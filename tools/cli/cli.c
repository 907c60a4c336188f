// SPDX-License-Identifier: GPL-2.0
/* Giving up, allocating and telling the time. */
#include <err.h>
#include <stdlib.h>
#include <time.h>

#include <minipmu.h>

#include "cli.h"
#include "text.h"

void library_error(void)
{
	errx(EXIT_FAILURE, "%s", text_safe(minipmu_error()));
}

static void *allocated(void *memory)
{
	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

void *xcalloc(size_t nr, size_t size)
{
	return allocated(calloc(nr ?: 1, size));
}

void *xreallocarray(void *array, size_t nr, size_t size)
{
	return allocated(reallocarray(array, nr ?: 1, size));
}

uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}
