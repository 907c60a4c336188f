// SPDX-License-Identifier: GPL-2.0
/* The turns of `minipmu stat` and its margins of error, on programs that are only arithmetic. */
#include <kselftest_harness.h>
#include <math.h>

#undef ARRAY_SIZE
#include "cmd/stat/margin.h"
#include "cmd/stat/rotation.h"
#include "util/alloc.h"
#include "util/clock.h"

#define MS	NSEC_PER_MSEC
#define SEED	0x2545f4914f6c
#define RUNS	2000

#define EXPECT_WITHIN(low, value, high) do {					\
	double seen = value;							\
										\
	EXPECT_TRUE((low) <= seen && seen <= (high))				\
		TH_LOG("%s is %g, not %g to %g", #value, seen, 1.0 * (low), 1.0 * (high)); \
} while (0)

#define EXPECT_NEAR(expected, value) EXPECT_WITHIN(0.996 * (expected), value, 1.004 * (expected))

TEST(margins_follow_students_table)
{
	static const struct {
		double freedom, t;
	} table[] = {
		{ 1, 12.706 }, { 2, 4.303 }, { 3, 3.182 }, { 5, 2.571 }, { 10, 2.228 },
		{ 30, 2.042 }, { 1000, 1.962 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		struct stat_spread spread = { 100, 100 * 100 / table[i].freedom, 0 };

		EXPECT_NEAR(10 * table[i].t, stat_margin(spread));
	}
}

/*
 * Four steps of 20,000 give a turn a variance of 20,000^2 / 2 = 2e8. Five turns
 * out of twenty then give the whole a variance of 20^2 * (1 - 5/20) * 2e8 / 5 =
 * 1.2e10, with four degrees of freedom.
 */
TEST(a_worked_example)
{
	struct stat_tally tally = { };

	for (int turn = 0; turn < 5; turn++) {
		stat_tally_add(&tally, turn % 2 ? 120000 : 100000, 100 * MS);
		stat_tally_add(&tally, 0, 0);
	}
	EXPECT_EQ(5, tally.nr_turns);
	EXPECT_NEAR(2.776 * sqrt(1.2e10), stat_margin(stat_tally_spread(&tally, 2000 * MS, 0)));
}

TEST(a_steady_rate_leaves_the_events_of_2_ms_and_of_the_gaps)
{
	struct stat_tally tally = { };

	for (uint64_t ms = 1; ms < 10000; ms++)
		stat_tally_add(&tally, 3000000 * (1 + ms % 24), (1 + ms % 24) * MS);
	EXPECT_NEAR(2 * 3000000, stat_margin(stat_tally_spread(&tally, 1000000 * MS, 0)));
	EXPECT_NEAR(9 * 3000000, stat_margin(stat_tally_spread(&tally, 1000000 * MS, 7 * MS)));
}

TEST(every_set_has_a_turn_before_any_has_two)
{
	struct stat_rotation rotation;

	stat_rotation_init(&rotation, 7, SEED);
	for (int run = 0; run < RUNS; run++) {
		unsigned int seen = 0;

		stat_rotation_begin(&rotation, 0);
		for (int turn = 0; turn < 7; turn++) {
			ASSERT_EQ(1, rotation.turn_ms);
			seen |= 1 << rotation.set;
			stat_rotation_next(&rotation, turn * MS);
		}
		ASSERT_EQ(0x7f, seen);
	}
	free(rotation.round);
}

TEST(long_runs_have_turns_of_8_to_24_ms)
{
	struct stat_rotation rotation;
	unsigned int lengths = 0;

	stat_rotation_init(&rotation, 2, SEED);
	for (int turn = 0; turn < RUNS; turn++) {
		stat_rotation_next(&rotation, 3600000 * MS);
		ASSERT_LT(rotation.turn_ms, 32);
		lengths |= 1U << rotation.turn_ms;
	}
	EXPECT_EQ((1 << 25) - (1 << 8), lengths);
	free(rotation.round);
}

/* A third of the runs, within five standard deviations. */
TEST(every_set_is_as_likely_at_every_moment)
{
	static unsigned int hits[1500][3];
	const double slack = 5 * sqrt(RUNS * 2.0 / 9);
	struct stat_rotation rotation;

	stat_rotation_init(&rotation, 3, SEED);
	for (int run = 0; run < RUNS; run++) {
		stat_rotation_begin(&rotation, 0);
		for (size_t ms = 0; ms < ARRAY_SIZE(hits); stat_rotation_next(&rotation, ms * MS))
			for (size_t i = 0; i < rotation.turn_ms && ms < ARRAY_SIZE(hits); i++)
				hits[ms++][rotation.set]++;
	}
	for (size_t ms = 0; ms < ARRAY_SIZE(hits) && !_metadata->exit_code; ms++)
		for (int set = 0; set < 3; set++)
			EXPECT_WITHIN(RUNS / 3 - slack, hits[ms][set], RUNS / 3 + slack);
	free(rotation.round);
}

/* It begins each period with a burst of one event a nanosecond. */
struct program {
	unsigned int nr_sets;
	uint64_t period_ns;
	uint64_t burst_ns;
	uint64_t length_ns;
};

static uint64_t events_until(const struct program *program, uint64_t ns)
{
	return ns / program->period_ns * program->burst_ns +
	       fmin(ns % program->period_ns, program->burst_ns);
}

static struct stat_tally tally_first_set(const struct program *program,
					 struct stat_rotation *rotation)
{
	struct stat_tally tally = { };

	stat_rotation_begin(rotation, 0);
	for (uint64_t start = 0, end; start < program->length_ns; start = end) {
		end = fmin(start + rotation->turn_ms * MS, program->length_ns);
		if (!rotation->set)
			stat_tally_add(&tally,
				       events_until(program, end) - events_until(program, start),
				       end - start);
		stat_rotation_next(rotation, end);
	}
	return tally;
}

/* All in percent: of the runs, and of the true count. */
struct outcome {
	double covered;
	double bias;
	double margin;
};

static struct outcome estimate_often(const struct program *program)
{
	double truth = events_until(program, program->length_ns);
	struct stat_rotation rotation;
	struct outcome outcome = { };

	stat_rotation_init(&rotation, program->nr_sets, SEED);
	for (int run = 0; run < RUNS; run++) {
		struct stat_tally tally = tally_first_set(program, &rotation);
		double error = tally.count / tally.ns * program->length_ns - truth;
		double margin = stat_margin(stat_tally_spread(&tally, program->length_ns, 0));

		outcome.covered += 100.0 * (fabs(error) <= margin) / RUNS;
		outcome.bias += 100 * error / truth / RUNS;
		outcome.margin += 100 * margin / truth / RUNS;
	}
	free(rotation.round);
	return outcome;
}

/* Among the periods are those of a turn and of a round. A coverage has a deviation of 0.5. */
TEST(margins_cover_the_truth_95_times_in_100)
{
	static const unsigned int periods_ms[] = { 3, 7, 16, 32, 48, 64, 100 };

	for (unsigned int nr_sets = 2; nr_sets <= 5; nr_sets++) {
		for (size_t i = 0; i < 2 * ARRAY_SIZE(periods_ms); i++) {
			uint64_t period_ns = periods_ms[i / 2] * MS;
			struct outcome outcome = estimate_often(&(struct program){
				nr_sets, period_ns, period_ns / (i % 2 ? 2 : 8), 5000 * MS });

			TH_LOG("%u sets, %u ms: %.1f %% within %.1f %%", nr_sets, periods_ms[i / 2],
			       outcome.covered, outcome.margin);
			EXPECT_WITHIN(92.5, outcome.covered, 97.5);
			EXPECT_WITHIN(-outcome.margin / 15, outcome.bias, outcome.margin / 15);
		}
	}
}

/* With the normal distribution's 1.96 for Student's t, these fall short. */
TEST(few_turns_widen_the_margin)
{
	for (uint64_t ms = 12; ms <= 24; ms += 4) {
		struct program program = { 2, 33 * MS / 10, MS, ms * MS };

		EXPECT_WITHIN(92.5, estimate_often(&program).covered, 99.5);
	}
}

/* Turns that were drawn with no rounds would leave a margin of about 15 %. */
TEST(a_slow_change_is_no_error)
{
	struct outcome outcome = estimate_often(&(struct program){
		2, 2000 * MS, 1000 * MS, 2000 * MS });

	EXPECT_WITHIN(92.5, outcome.covered, 100);
	EXPECT_WITHIN(0, outcome.margin, 9);
}

TEST_HARNESS_MAIN
