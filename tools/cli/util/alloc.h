/* SPDX-License-Identifier: GPL-2.0 */
/* Arrays, and allocation that exits when there is no memory. */
#ifndef MINIPMU_ALLOC_H
#define MINIPMU_ALLOC_H

#include <stddef.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

/* Returns @memory, unless it is NULL. */
void *allocated(void *memory);
void *xcalloc(size_t nr, size_t size);
void *xreallocarray(void *array, size_t nr, size_t size);
char *xasprintf(const char *format, ...) __attribute__((__format__(__printf__, 1, 2)));

/* For an @array that only this allocates: it is full whenever @nr is a power of two. */
#define array_append(array, nr, item) do {						\
	if (!((nr) & ((nr) - 1)))							\
		(array) = xreallocarray(array, 2 * (nr) ?: 1, sizeof(*(array)));	\
	(array)[(nr)++] = (item);							\
} while (0)

#endif
