/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MINIPMU_SPIN_H
#define MINIPMU_SPIN_H

/* Exactly @instructions, an even number, besides the few of the call. */
static __attribute__((__noinline__, __unused__)) void spin(unsigned long instructions)
{
	asm volatile("1: subs %0, %0, #2\n\tbne 1b" : "+r" (instructions) : : "cc");
}

#endif
