/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHARES_H
#define SHARES_H

/* A function of its own, with its own name and a real call. */
#define APART __attribute__((__noipa__))

/* Put after a call, so that it is not a tail call. */
static inline __attribute__((__always_inline__)) void stay(void)
{
	asm volatile("");
}

/* The same two instructions in each round, wherever this is inlined. */
static inline __attribute__((__always_inline__)) void spin(unsigned long rounds)
{
	asm volatile("1: subs %0, %0, #1\n"
		     "   bhi 1b" : "+r"(rounds) : : "cc");
}

void via_library(unsigned long rounds);

#endif
