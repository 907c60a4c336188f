/* SPDX-License-Identifier: GPL-2.0 */
/* Finding a place among sorted items. bsearch() finds only one that is equal. */
#ifndef MINIPMU_SEARCH_H
#define MINIPMU_SEARCH_H

#include <stddef.h>
#include <stdint.h>

/* The index of the first of @nr items whose key is above @key; or @nr. */
static inline size_t search_above(const void *items, size_t nr, uint64_t key,
				  uint64_t (*key_at)(const void *items, size_t index))
{
	size_t low = 0, high = nr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (key_at(items, middle) > key)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* For qsort(), of items that start with a uint64_t. */
static inline int compare_keys(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

#endif
