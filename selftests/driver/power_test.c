// SPDX-License-Identifier: GPL-2.0
/* Totals through CPU hotplug and suspend, and on two kinds of core. */
#include <pthread.h>

#include "test.h"

FIXTURE(power) {
	struct minipmu *thread, *cpus;
};

FIXTURE_SETUP(power)
{
	NEED("test-build", "software increments are the exact measure");
	NEED("kernel-events", "software increments are made in the kernel");
	NEED("hotplug", "CPUs are taken offline");
}

FIXTURE_TEARDOWN(power)
{
	set_online(1, true);
	write_file("/sys/power/pm_test", "none");
}

struct worker {
	struct minipmu *meter;
	uint64_t made;
	bool stop;
	const char *problem;
};

/* Stays on CPU 1 whenever that is there, and so is thrown off it again and again. */
static void *work_on_cpu_1(void *argument)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_SELF, INCREMENTS);
	struct worker *worker = argument;
	uint64_t count;

	config.flags = MINIPMU_CONFIG_DIRECT;
	worker->meter = started(config);
	while (!worker->problem && !__atomic_load_n(&worker->stop, __ATOMIC_RELAXED)) {
		move_to(0, 1);
		worker->made += increment(worker->meter, 1);
		if (minipmu_read(worker->meter, &count, 1) < 0 || count != worker->made)
			worker->problem = "a count went missing";
		usleep(200);
	}
	return NULL;
}

TEST_F_TIMEOUT(power, hotplug_loses_nothing, 850)
{
	unsigned int cycles = getenv("CYCLES") ? atoi(getenv("CYCLES")) : 200;
	struct worker worker = {};
	uint64_t made = 0;
	pthread_t thread;

	self->cpus = started(counting(MINIPMU_SCOPE_CPUS, INCREMENTS));
	ASSERT_METER(self->cpus);
	ASSERT_EQ(0, pthread_create(&thread, NULL, work_on_cpu_1, &worker));

	for (unsigned int i = 0; i < cycles; i++) {
		ASSERT_TRUE(move_to(0, 1));
		made += 10 * increment(self->cpus, 10);
		ASSERT_TRUE(set_online(1, false));
		ASSERT_TRUE(set_online(1, true));
	}
	__atomic_store_n(&worker.stop, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);

	EXPECT_EQ(NULL, worker.problem);
	EXPECT_GT(worker.made, 0U);
	EXPECT_EQ(worker.made, count_of(worker.meter));
	EXPECT_EQ(made + worker.made, count_of(self->cpus));
	EXPECT_GE(result_on(self->cpus, 1).counts[0], 10U * cycles);
	EXPECT_EQ(0U, result_of(self->cpus).status);
}

/* That thread is still running when its CPU dies. Under KASAN, a seat left there shows. */
TEST_F(power, following_the_thread_that_takes_a_cpu_down)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_THREADS, CYCLES);
	FILE *found = popen("grep -lx migration/1 /proc/[0-9]*/comm | cut -d/ -f3", "r");
	struct minipmu *stopper = minipmu_create(&config);
	pid_t tid = 0;

	ASSERT_EQ(1, fscanf(found, "%d", &tid));
	pclose(found);
	self->thread = started(counting(MINIPMU_SCOPE_SELF, INCREMENTS));
	ASSERT_EQ(0, minipmu_add_thread(stopper, tid, 0) | minipmu_start(stopper));
	ASSERT_TRUE(set_online(1, false));
	minipmu_close(stopper);
	ASSERT_TRUE(set_online(1, true) && move_to(0, 1) && increment(self->thread, 6));
	EXPECT_EQ(6U, count_of(self->thread));
}

/* The module is loaded afresh, so that it has never seen CPU 1. */
TEST_F(power, a_cpu_that_comes_later)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_CPUS, INCREMENTS);
	struct minipmu_core core;

	ASSERT_TRUE(set_online(1, false));
	ASSERT_EQ(0, system("rmmod minipmu && insmod \"$MODULES/minipmu-test.ko\""));
	EXPECT_ERRNO(ENODEV, minipmu_get_core(1, &core));
	self->cpus = minipmu_create(&config);
	ASSERT_EQ(0, minipmu_add_cpu(self->cpus, 1));
	ASSERT_EQ(0, minipmu_start(self->cpus));
	self->thread = started(counting(MINIPMU_SCOPE_SELF, INCREMENTS));
	increment(self->thread, 3);
	EXPECT_EQ(0U, result_of(self->cpus).enabled_ns);

	ASSERT_TRUE(set_online(1, true) && move_to(0, 1));
	increment(self->thread, 4);
	EXPECT_EQ(4U, count_of(self->cpus));
	EXPECT_EQ(7U, count_of(self->thread));
	EXPECT_EQ(has("irq"), this_core().irq == MINIPMU_IRQ_WORKS);
}

/* pm_test goes all the way down, to where the last CPU's PMU is reset, and comes back. */
TEST_F_TIMEOUT(power, suspend, 120)
{
	uint64_t total = 0;

	NEED("pm-test", "a rehearsal of hibernation stands in for a wake-up source");
	self->cpus = started(counting(MINIPMU_SCOPE_CPUS, INCREMENTS));
	self->thread = started(counting(MINIPMU_SCOPE_SELF, INCREMENTS));
	ASSERT_TRUE(write_file("/sys/power/pm_test", "core"));

	for (int round = 0; round < 2; round++) {
		for (unsigned int cpu = 0; cpu < online_cpus(); cpu++)
			total += 5 * (move_to(0, cpu) && increment(self->cpus, 5));
		/* Hibernation needs no firmware support, which the emulator lacks. */
		if (!round)
			ASSERT_TRUE(write_file("/sys/power/state", "disk"));
	}
	EXPECT_EQ(10U * online_cpus(), total);
	EXPECT_EQ(total, count_of(self->cpus));
	EXPECT_EQ(total, count_of(self->thread));
}

TEST_F(power, two_kinds_of_core)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_SELF,
						EVENT(0, MINIPMU_EVENT_PER_KIND));
	struct minipmu_core big, little;
	struct minipmu *wide, *absent;

	ASSERT_EQ(0, system(RELOAD " little_cpus=2"));
	ASSERT_EQ(0, minipmu_get_core(0, &big) | minipmu_get_core(1, &little));
	ASSERT_NE(big.kind, little.kind);
	ASSERT_LT(little.nr_counters, big.nr_counters);

	/* Increments on the one, and cycles on the other. */
	config.events[0].kind_code[little.kind] = MINIPMU_CODE_CYCLES;
	self->thread = started(config);
	config.events[0].kind_code[little.kind] = MINIPMU_CODE_ABSENT;
	absent = started(config);
	ASSERT_METER(self->thread);
	ASSERT_METER(absent);
	for (unsigned int cpu = 0; cpu < 2; cpu++) {
		ASSERT_TRUE(move_to(0, cpu));
		increment(absent, 9);
		spin(MILLION);
	}
	EXPECT_EQ(9U, result_on(self->thread, 0).counts[0]);
	EXPECT_GT(result_on(self->thread, 1).counts[0], MILLION / 100);
	EXPECT_EQ(0U, result_of(self->thread).status);
	EXPECT_EQ(9U, count_of(absent));
	EXPECT_EQ((uint32_t)MINIPMU_STATUS_PARTIAL, result_of(absent).status);
	minipmu_close(self->thread);
	minipmu_close(absent);

	/* What only the big core has counters for runs only there. */
	wide = started((struct minipmu_config){
		.flags = MINIPMU_CONFIG_DIRECT,
		.nr_events = big.nr_usable,
	});
	ASSERT_METER(wide);
	ASSERT_TRUE(move_to(0, 0) && increment(wide, 2));
	EXPECT_EQ(2U, result_of(wide).counts[big.nr_usable - 1]);
	EXPECT_EQ(0U, result_on(wide, 0).status);
	EXPECT_EQ((uint32_t)MINIPMU_STATUS_PARTIAL, result_on(wide, 1).status);
	minipmu_close(wide);

	/* The same when the little core lacks one of the events as well. */
	config.flags = MINIPMU_CONFIG_DIRECT;
	config.nr_events = big.nr_usable;
	wide = started(config);
	ASSERT_METER(wide);
	ASSERT_TRUE(move_to(0, 0) && increment(wide, 3));
	EXPECT_EQ(3U, count_of(wide));
}

TEST_HARNESS_MAIN
