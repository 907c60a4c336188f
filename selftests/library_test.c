// SPDX-License-Identifier: GPL-2.0
/* What the library adds to the driver: names, sentences and the measuring helper. */
#include <pthread.h>

#include "test.h"

#define ROUTINE_LENGTH 123

/* So many instructions more than a routine that only returns. */
static void known_routine(__attribute__((__unused__)) void *arg)
{
	asm volatile(".rept %c0\n\tnop\n\t.endr" : : "i" (ROUTINE_LENGTH));
}

/* Each call spins 1,000 longer than the one before, up to 4,000, and round again. */
static void varying_routine(void *calls)
{
	spin(1000 + (*(unsigned int *)calls)++ % 5 * 1000);
}

static struct minipmu *open_instructions(void)
{
	return minipmu_open(has("filter") ? "r08:u" : "r08");
}

TEST(the_helper_is_exact)
{
	struct minipmu_spread spread;
	struct minipmu *meter;

	NEED("instructions", "the routine is known in instructions");
	meter = open_instructions();
	ASSERT_EQ(0, minipmu_measure(meter, known_routine, NULL, 101, &spread, 1))
		TH_LOG("%s", minipmu_error());
	EXPECT_EQ((uint64_t)ROUTINE_LENGTH, spread.median);
	EXPECT_EQ((uint64_t)ROUTINE_LENGTH, spread.min);
}

TEST(the_helper_gives_the_spread)
{
	struct minipmu_spread spread;
	unsigned int calls = 0;

	NEED("instructions", "the routine is known in instructions");
	NEED("filter", "a tick would be the maximum");
	ASSERT_EQ(0, minipmu_measure(open_instructions(), varying_routine, &calls, 25, &spread, 1));
	EXPECT_GT(calls, 25U);
	EXPECT_WITHIN(spread.min, 1000, 1050);
	EXPECT_EQ(spread.min + 2000, spread.median);
	/* An interrupted direct read is followed by an ioctl. */
	EXPECT_WITHIN(spread.max, spread.min + 4000, spread.min + 4200);
}

TEST(the_helper_fills_only_the_spreads_asked_for)
{
	struct minipmu_spread spreads[2] = { [1] = { .min = 1, .median = 2, .max = 3 } };
	struct minipmu_config config = counting(MINIPMU_SCOPE_SELF, CYCLES);

	NEED("events", "the meter has a second event");
	config.events[config.nr_events++] = INCREMENTS;
	ASSERT_EQ(0, minipmu_measure(started(config), known_routine, NULL, 5, spreads, 1));
	EXPECT_TRUE(spreads[1].min == 1 && spreads[1].median == 2 && spreads[1].max == 3);
}

TEST(a_failed_open_explains_every_later_call)
{
	struct minipmu *meter = minipmu_open("cycles, no-such-event");
	struct minipmu_spread spread;
	uint64_t count;

	ASSERT_EQ(NULL, meter);
	EXPECT_EQ(-1, minipmu_start(meter));
	EXPECT_EQ(-1, minipmu_read(meter, &count, 1));
	EXPECT_EQ(-1, minipmu_measure(meter, known_routine, NULL, 1, &spread, 1));
	EXPECT_EQ(NULL, minipmu_next_sample(meter));
	minipmu_close(meter);
	EXPECT_NE(NULL, strstr(minipmu_error(), "no-such-event"));
}

#define EXPECT_SENTENCE(error, call, words) do {				\
	EXPECT_ERRNO(error, call);						\
	EXPECT_NE(NULL, strstr(minipmu_error(), words))				\
		TH_LOG("%s", minipmu_error());					\
} while (0)

TEST(refusals_come_with_a_remedy)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_THREADS, CYCLES);
	struct minipmu *meter = minipmu_create(&config);
	struct minipmu_spread spread;
	struct minipmu_core core;
	uint64_t counts[2];

	ASSERT_METER(meter);
	EXPECT_SENTENCE(EINVAL, minipmu_read(meter, counts, 2), "ask for 1 to 1");
	EXPECT_SENTENCE(EINVAL, minipmu_read(meter, counts, 0), "ask for 1 to 1");
	EXPECT_SENTENCE(ESRCH, minipmu_add_thread(meter, 1 << 30, 0), "may have exited");
	EXPECT_SENTENCE(EINVAL, minipmu_add_cpu(meter, 0), "MINIPMU_SCOPE_CPUS");
	EXPECT_SENTENCE(ENXIO, minipmu_get_core(99999, &core), "no CPU 99999");
	EXPECT_SENTENCE(EINVAL, minipmu_measure(meter, known_routine, NULL, 0, &spread, 1),
			"cannot repeat");
	EXPECT_SENTENCE(EINVAL, minipmu_measure(meter, known_routine, NULL, 1, &spread, 2),
			"ask for 1 to 1");
	EXPECT_SENTENCE(EINVAL, minipmu_open_sampler("cycles", 0) ? 0 : -1, "period");

	config.nr_events = MINIPMU_MAX_EVENTS;
	EXPECT_SENTENCE(has("events") ? ENOSPC : EIO, minipmu_create(&config) ? 0 : -1,
			has("events") ? "ask for fewer" : "minipmu check");
}

/* Returns what went wrong, or NULL. */
static void *use_own_meter(void *name)
{
	for (int i = 0; i < 20; i++) {
		struct minipmu *meter = minipmu_open("cycles");
		uint64_t count;

		if (minipmu_open(name))
			return "a made-up event opened";
		minipmu_start(meter);
		sched_yield();
		if (minipmu_read(meter, &count, 1) || !count)
			return "no count";
		minipmu_close(meter);
		if (!strstr(minipmu_error(), name))
			return "another thread's sentence";
	}
	return NULL;
}

TEST(threads_do_not_mix)
{
	static char names[][8] = { "alpha", "bravo", "charlie", "delta" };
	struct minipmu *held = minipmu_open("cycles");
	pthread_t threads[ARRAY_SIZE(names)];
	void *problem;

	ASSERT_METER(held);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, use_own_meter, names[i]));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		pthread_join(threads[i], &problem);
		EXPECT_EQ(NULL, problem)
			TH_LOG("%s", (char *)problem);
	}
}

TEST(closing_gives_everything_back)
{
	int first_free = dup(0);
	char line[256];
	FILE *maps;

	close(first_free);
	minipmu_close(minipmu_open_sampler("cycles", MILLION));
	EXPECT_EQ(first_free, dup(0));
	maps = fopen("/proc/self/maps", "r");
	while (fgets(line, sizeof(line), maps))
		EXPECT_EQ(NULL, strstr(line, MINIPMU_DEVICE));
	fclose(maps);
}

TEST_HARNESS_MAIN
