// SPDX-License-Identifier: GPL-2.0
/*
 * speed MEASURE: how fast this core runs the workloads' loops, without minipmu.
 *
 *	nops	instructions in a microsecond, of 98 nops, a subtraction and a branch
 *	tight	the same, of the subtraction and the branch alone
 *	cycles	cycles in 1,000 instructions of the first, by the kernel's PMU driver
 */
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <linux/perf_event.h>

#include "../workloads/spin.h"

#define INSTRUCTIONS	10000000
/* Long enough for a governor to raise the clock. */
#define WARM_UP_NS	200000000

static void nops(unsigned long instructions)
{
	asm volatile("1: .rept 98\n\tnop\n\t.endr\n\tsubs %0, %0, #100\n\tbne 1b"
		     : "+r" (instructions) : : "cc");
}

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static uint64_t now_cycles(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
	};
	static int fd = -1;
	uint64_t cycles;

	if (fd < 0)
		fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	if (fd < 0 || read(fd, &cycles, sizeof(cycles)) != sizeof(cycles))
		err(1, "the kernel's driver counts no cycles");
	return cycles;
}

/* The best of several runs, which is the one that nothing interrupted. */
static uint64_t cost_of(void (*loop)(unsigned long), uint64_t (*now)(void))
{
	uint64_t least = UINT64_MAX;

	for (uint64_t end = now_ns() + WARM_UP_NS; now_ns() < end;)
		nops(INSTRUCTIONS);
	for (int run = 0; run < 5; run++) {
		uint64_t cost = now();

		loop(INSTRUCTIONS);
		cost = now() - cost;
		if (cost < least)
			least = cost;
	}
	if (!least)
		errx(1, "the loop seems to cost nothing");
	return least;
}

int main(int argc, char **argv)
{
	const char *measure = argc == 2 ? argv[1] : "";
	double value;

	if (!strcmp(measure, "nops"))
		value = 1e3 * INSTRUCTIONS / cost_of(nops, now_ns);
	else if (!strcmp(measure, "tight"))
		value = 1e3 * INSTRUCTIONS / cost_of(spin, now_ns);
	else if (!strcmp(measure, "cycles"))
		value = 1e3 * cost_of(nops, now_cycles) / INSTRUCTIONS;
	else
		errx(2, "usage: speed nops|tight|cycles");
	printf("%.0f\n", value);
	return 0;
}
