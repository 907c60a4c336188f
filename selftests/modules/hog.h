/* SPDX-License-Identifier: GPL-2.0 */
#ifndef HOG_H
#define HOG_H

#include <linux/ktime.h>

/* The longest that these modules will keep a core for at a time. */
#define HOG_MAX_NS	(10 * NSEC_PER_MSEC)

/*
 * Keep the core busy until @end_ns, mostly within the calling function. Reading
 * the clock is slow, so each stretch of nops takes a safe part of what is left.
 */
static __always_inline void hog_until(u64 end_ns)
{
	s64 left_ns;

	while ((left_ns = end_ns - ktime_get_ns()) > 0) {
		unsigned long blocks = 1 + (left_ns >> 10);

		asm volatile("1: .rept 126\n\tnop\n\t.endr\n\t"
			     "subs %0, %0, #1\n\tbne 1b" : "+r"(blocks) : : "cc");
	}
}

#endif
