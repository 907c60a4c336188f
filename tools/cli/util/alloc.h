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

#endif
