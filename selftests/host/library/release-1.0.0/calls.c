// SPDX-License-Identifier: GPL-2.0
/*
 * Every call of 1.0.0, used as its manual says, on a board that counts exactly.
 * All the other files in this folder are that release's own: never change them.
 */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <minipmu.h>

#include "../../../workloads/spin.h"

#define MILLION 1000000

static void check(int status)
{
	if (status)
		errx(1, "%s", status < 0 ? minipmu_error() : minipmu_status_text(status));
}

static void describe(void)
{
	struct minipmu_info info;
	struct minipmu_core core;

	check(minipmu_get_info(&info) ?: minipmu_get_core(0, &core));
	printf("%u CPU with %u counters, whose events %s\n", info.nr_cpus, core.nr_counters,
	       core.flags & MINIPMU_CORE_EVENTS_COUNT ? "count" : "are dead");
	if (minipmu_get_core(99, &core) && errno == ENXIO)
		puts(minipmu_error());
	if (minipmu_start(minipmu_open("cylces")))
		puts(minipmu_error());
	puts(minipmu_status_text(MINIPMU_STATUS_DISTURBED));
}

static void nops(__attribute__((__unused__)) void *arg)
{
	asm volatile(".rept 123\n\tnop\n\t.endr");
}

static void count_own_thread(void)
{
	struct minipmu *meter = minipmu_open("cycles,instructions:u");
	uint64_t before[2], after[2];
	struct minipmu_spread spreads[2];
	unsigned int direct = 0;

	check(minipmu_start(meter));
	/* One can be interrupted, but not ten in a row. */
	for (int tries = 0; tries < 10; tries++)
		direct += minipmu_direct_read(meter, before, 2);
	printf("reads are %s\n", minipmu_why_not_direct(meter) ?: direct ? "direct" : "slow");

	check(minipmu_read(meter, before, 2));
	spin(5 * MILLION);
	check(minipmu_read(meter, after, 2));
	printf("%" PRIu64 " thousand between two reads\n", (after[1] - before[1]) / 1000);

	check(minipmu_measure(meter, nops, NULL, 101, spreads, 2));
	printf("%" PRIu64 " in a routine\n", spreads[1].median);

	check(minipmu_reset(meter));
	spin(2 * MILLION);
	check(minipmu_stop(meter));
	spin(MILLION);
	check(minipmu_read_ioctl(meter, after, 2));
	printf("%" PRIu64 " thousand from a reset to a stop\n", after[1] / 1000);
	minipmu_close(meter);
}

static void count_a_child(unsigned int scope, unsigned int flags)
{
	struct minipmu_config config = { .scope = scope, .flags = flags };
	struct minipmu *meter;
	uint64_t count;

	check(minipmu_parse_events("instructions:u", &config));
	meter = minipmu_create(&config);
	check(flags ? minipmu_add_thread(meter, 0, 0) : minipmu_add_cpu(meter, 0));
	check(minipmu_start(meter));
	if (!fork()) {
		spin(7 * MILLION);
		_exit(0);
	}
	wait(NULL);
	check(minipmu_read(meter, &count, 1));
	printf("%" PRIu64 " million in a child\n", count / MILLION);
	minipmu_close(meter);
}

static void sample(void)
{
	struct minipmu *meter = minipmu_open_sampler("cycles:u", 200000);
	struct pollfd ready = { .fd = minipmu_fd(meter), .events = POLLIN };
	const struct minipmu_sample *sample;
	struct minipmu_result result;
	unsigned int in_loop = 0;
	uint64_t weight = 0;

	check(minipmu_start(meter));
	spin(500 * MILLION + 100000);
	check(minipmu_stop(meter));
	printf("poll() finds %d ring ready\n", poll(&ready, 1, 0));
	while ((sample = minipmu_next_sample(meter))) {
		in_loop += sample->ip - ((uintptr_t)spin & ~1UL) < 16;
		weight += sample->weight;
	}
	check(minipmu_get_result(meter, MINIPMU_ALL_CPUS, &result) ?: (int)result.status);
	printf("%llu delivered, %llu lost, %s in the loop; %s accounted for\n",
	       result.accounts.delivered, result.accounts.lost, in_loop == 2500 ? "all" : "not all",
	       weight + result.accounts.unsampled_weight == result.counts[0] ? "all" : "not all");
	minipmu_close(meter);
}

int main(void)
{
	describe();
	count_own_thread();
	count_a_child(MINIPMU_SCOPE_THREADS, MINIPMU_CONFIG_INHERIT);
	count_a_child(MINIPMU_SCOPE_CPUS, 0);
	sample();
	return 0;
}
