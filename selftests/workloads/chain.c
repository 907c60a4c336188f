// SPDX-License-Identifier: GPL-2.0
/*
 * chain ROUNDS: main > link1 > link2 > ... > link7, over and over.
 *
 * The functions are little more than prologues and epilogues, each of another
 * kind, so that samples fall wherever a frame is half made. Whichever is
 * running, its callers are known.
 */
#include <alloca.h>
#include <stdarg.h>
#include <stdlib.h>

#include "shares.h"

#define keep(value) ({ asm volatile("" : : "r"(value) : "memory"); })

/* A leaf with locals. */
static APART void link7(unsigned long round)
{
	unsigned long locals[4] = { round };

	keep(locals);
}

/* Needs a frame only on some paths. */
static APART void link6(unsigned long round)
{
	if (round & 1)
		return;
	link7(round);
	keep(round);
}

/* Saves floating-point registers. */
static APART double link5(unsigned long round, double value)
{
	link6(round);
	return value * round;
}

/* Pushes its arguments before its link register. */
static APART double link4(int nr, ...)
{
	unsigned long round;
	va_list args;

	va_start(args, nr);
	round = va_arg(args, unsigned long);
	va_end(args);
	return link5(round, nr) + 1;
}

/* Its frame varies in size. */
static APART void link3(unsigned long round)
{
	keep(alloca(round % 64 + 8));
	link4(1, round);
	stay();
}

/* Its frame is too large for one instruction. */
static APART void link2(unsigned long round)
{
	char locals[4200];

	keep(locals);
	link3(round);
	keep(locals);
}

/* Saves many registers, and calls twice. */
static APART void link1(unsigned long a, unsigned long b, unsigned long c, unsigned long d)
{
	link2(a);
	link2(b);
	keep(a);
	keep(b);
	keep(c);
	keep(d);
}

int main(int argc, char **argv)
{
	for (unsigned long round = argc > 1 ? strtoul(argv[1], NULL, 0) : 0; round; round--)
		link1(round, round + 1, round + 2, round + 3);
	return 0;
}
