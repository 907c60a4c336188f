// SPDX-License-Identifier: GPL-2.0
/* The driver's sampler against the model of a board, whose true counts are the measure. */
#include <math.h>

#include <kselftest_harness.h>

#include "model/model.h"

#define SECOND (1000 * MS)

#define MISSES		{ .code = MODEL_MISSES }
#define USER_CYCLES	{ .code = MINIPMU_CODE_CYCLES, .flags = MINIPMU_EVENT_USER_ONLY }
#define DO(what, length, ...) { .activity = (what), .ns = (length), __VA_ARGS__ }
#define STAGES(ns)	DO(USER, (ns) * 7 / 10), DO(USER, (ns) * 2 / 10), DO(USER, (ns) / 10)

#define EXPECT_WITHIN(value, low, high) ({					\
	double got = (value), least = (low), most = (high);			\
										\
	EXPECT_TRUE(least <= got && got <= most)				\
		TH_LOG("%s is %g, not %g to %g", #value, got, least, most);	\
})

/*
 * The share of each of the first @phases among those, to four standard errors. The
 * driver's interrupts take time too, and in a loop that is in step one phase may get it.
 */
static void expect_shares(struct __test_metadata *_metadata, const struct outcome *outcome,
			  unsigned int phases)
{
	double events = 0, weight = 0, samples = 0;

	for (unsigned int i = 0; i < phases; i++) {
		events += outcome->phases[i].events;
		weight += outcome->phases[i].weight;
		samples += outcome->phases[i].samples;
	}
	EXPECT_WITHIN(samples, 400, INFINITY);
	for (unsigned int i = 0; i < phases; i++) {
		double truth = outcome->phases[i].events / events;
		double error = 4 * sqrt(truth * (1 - truth) / samples) +
			       0.25 * outcome->interrupt_ns / outcome->ns;

		EXPECT_WITHIN(outcome->phases[i].weight / weight, truth - error, truth + error);
	}
}

/* The count and the weights have the workload's events, and some of the driver's own. */
static void expect_totals(struct __test_metadata *_metadata, const struct outcome *outcome,
			  double error)
{
	const struct minipmu_result *result = &outcome->result;
	double own = 0, awake = 0;

	for (unsigned int i = 0; i < MODEL_PHASES; i++) {
		own += outcome->phases[i].events;
		awake += outcome->phases[i].idle ? 0 : outcome->phases[i].events;
	}
	EXPECT_EQ(0U, result->status);
	EXPECT_WITHIN(result->counts[0], own * 0.9999, outcome->events + 1);
	EXPECT_WITHIN(result->accounts.delivered_weight, awake * (1 - error),
		      (outcome->events - own + awake) * (1 + error));
}

static double irqs_off_share(const struct outcome *outcome, unsigned int phase)
{
	return (double)outcome->phases[phase].irqs_off_weight / outcome->phases[phase].weight;
}

FIXTURE(board) {
	struct scenario scenario;
};

FIXTURE_VARIANT(board) {
	struct board board;
};

#define BOARD(name, ...) FIXTURE_VARIANT_ADD(board, name) { .board = { __VA_ARGS__ } }

BOARD(own, .ghz = 1);
BOARD(borrowed, .ghz = 2.4, .borrowed = true);
BOARD(no_line, .ghz = 0.6, .no_line = true);
BOARD(idle_counts, .no_line = true, .counts_in_idle = true);
BOARD(slow, .ghz = 0.3, .entry_ns = 4 * US, .exit_ns = 6 * US);
BOARD(slow_no_line, .ghz = 0.3, .entry_ns = 4 * US, .exit_ns = 6 * US, .no_line = true);
BOARD(omap3, .ghz = 0.6, .clock_step_ns = 30518, .least_delay_ns = 91553);

FIXTURE_SETUP(board)
{
	self->scenario = (struct scenario){ .board = variant->board, .run_ns = SECOND };
}

FIXTURE_TEARDOWN(board)
{
}

/* Run these phases, with a seed of their own. */
#define RUN(...) ({								\
	const struct phase phases[MODEL_PHASES] = { __VA_ARGS__ };		\
										\
	memcpy(self->scenario.phases, phases, sizeof(phases));			\
	self->scenario.seed++;							\
	model_run(&self->scenario);						\
})

/* In hundredths of a period. */
static const unsigned int lengths[] = { 1, 3, 10, 25, 50, 99, 100, 150, 200, 400, 1000 };

#define for_each_length(ns, period_ns)						\
	for (uint64_t i_ = 0, ns; i_ < ARRAY_SIZE(lengths) &&			\
				  (ns = lengths[i_] * (period_ns) / 100); i_++)

TEST_F(board, loops_that_keep_to_the_clock)
{
	for_each_length(ns, 250 * US) {
		struct outcome outcome = RUN(STAGES(ns * 6 / 10), DO(IDLE, ns));

		expect_shares(_metadata, &outcome, 3);
		expect_totals(_metadata, &outcome, 0.06);
		EXPECT_EQ(0U, outcome.result.accounts.missed_irqs);
		EXPECT_EQ(0U, outcome.stray_weight);
	}
}

TEST_F(board, bursts_between_switches)
{
	for_each_length(ns, 250 * US) {
		struct outcome outcome;

		self->scenario.run_ns = 10 * SECOND * 250 * US / (ns + 250 * US) / 5 + SECOND / 2;
		outcome = RUN(STAGES(ns), DO(AWAY, 4 * ns + 10 * US));
		expect_shares(_metadata, &outcome, 3);
		expect_totals(_metadata, &outcome, 0.06);
	}
}

/* A thousand times, the thread is away for longer than any sample can be ahead. */
TEST(a_timer_does_not_fire_for_a_thread_that_has_left)
{
	struct outcome outcome = model_run(&(struct scenario){
		.board.no_line = true,
		.phases = { DO(USER, 100 * US), DO(AWAY, 1000 * US) },
		.run_ns = SECOND,
	});

	/* A tenth of a second has 400 periods. */
	EXPECT_WITHIN(outcome.interrupts, 390, 450);
}

TEST_F(board, threads_shorter_than_a_period)
{
	self->scenario.period = 100000;
	self->scenario.flags = MINIPMU_SAMPLING_JITTER;
	for_each_length(ns, 100 * US) {
		struct outcome outcome = RUN(STAGES(ns), DO(REPLACED, 0));

		expect_shares(_metadata, &outcome, 3);
		expect_totals(_metadata, &outcome, 0.06);
	}
}

TEST_F(board, user_cycles_between_long_system_calls)
{
	struct outcome outcome;

	self->scenario.event = (struct minipmu_event)USER_CYCLES;
	self->scenario.run_ns = 2 * SECOND;
	outcome = RUN(STAGES(200 * US), DO(KERNEL, 800 * US));
	expect_shares(_metadata, &outcome, 3);
	expect_totals(_metadata, &outcome, 0.1);
	EXPECT_WITHIN(outcome.phases[3].weight, 0, outcome.events / 50);
}

TEST_F(board, a_hundred_a_second_for_ten_seconds)
{
	struct outcome outcome;

	self->scenario.period = 100;
	self->scenario.flags = MINIPMU_SAMPLING_FREQUENCY;
	self->scenario.run_ns = 10 * SECOND;
	outcome = RUN(STAGES(10 * MS));
	EXPECT_WITHIN(outcome.result.accounts.delivered, 995, 1005);
	EXPECT_WITHIN(outcome.result.accounts.expected, 999, 1000);
	expect_shares(_metadata, &outcome, 3);
}

TEST_F(board, an_exact_grid_has_every_event_once)
{
	const struct minipmu_accounts *accounts;
	struct outcome outcome;

	self->scenario.period = 200000;
	outcome = RUN(DO(USER, 900 * US), DO(AWAY, MS), DO(IRQS_OFF, 2 * MS), DO(REPLACED, 0));
	accounts = &outcome.result.accounts;
	EXPECT_EQ(outcome.result.counts[0],
		  accounts->delivered_weight + accounts->unsampled_weight);
	EXPECT_EQ(accounts->expected, accounts->delivered + accounts->late + accounts->throttled);
	EXPECT_EQ(0U, accounts->delivered_weight % 200000);
	EXPECT_GT(accounts->late, 0U);
}

TEST_F(board, the_clock_rate_changes)
{
	for (double factor = 0.4; factor < 3; factor *= 6.25) {
		struct outcome outcome;

		self->scenario.board.later_ghz = (variant->board.ghz ?: 1) * factor;
		self->scenario.run_ns = 6 * SECOND;
		outcome = RUN(STAGES(MS));
		expect_totals(_metadata, &outcome, 0.04);
		EXPECT_WITHIN(outcome.result.accounts.delivered, 24000 * 0.97, 24000 * 1.01);
	}
}

TEST_F(board, handlers_have_their_share)
{
	struct outcome outcome = RUN(DO(USER, 700 * US), DO(IRQ_HANDLER, 120 * US),
				     DO(KERNEL, 100 * US), DO(TIMER_HANDLER, 80 * US));

	expect_shares(_metadata, &outcome, 4);
	EXPECT_EQ(0.0, irqs_off_share(&outcome, 1) + irqs_off_share(&outcome, 3));
	EXPECT_WITHIN(outcome.stray_weight, 0, outcome.events / 200);
}

TEST_F(board, code_with_interrupts_off_is_told)
{
	for (uint64_t ns = 50 * US; ns <= 5 * MS; ns *= 10) {
		struct outcome outcome;

		self->scenario.run_ns = 2 * SECOND;
		outcome = RUN(DO(USER, 4 * ns + 77 * US), DO(IRQS_OFF, ns));
		expect_shares(_metadata, &outcome, 2);
		EXPECT_EQ(0U, outcome.result.accounts.missed_irqs);
		EXPECT_WITHIN(irqs_off_share(&outcome, 0), 0, 0.01);
		/* The last few entries' worth of it cannot be told from an entry. */
		if (ns > 50 * US || !(variant->board.entry_ns || variant->board.clock_step_ns))
			EXPECT_WITHIN(irqs_off_share(&outcome, 1), 0.75, 1);
	}
}

TEST_F(board, past_the_rate_limit_shares_stay_right)
{
	struct outcome outcome;

	self->scenario.period = 1000;
	self->scenario.flags = MINIPMU_SAMPLING_JITTER;
	outcome = RUN(STAGES(2 * MS), DO(IDLE, 4 * MS));
	expect_shares(_metadata, &outcome, 3);
	EXPECT_WITHIN(outcome.result.accounts.delivered, 1000, 20000 * 1.03);
	EXPECT_GT(outcome.result.accounts.throttled, outcome.result.accounts.delivered);
}

TEST(the_period_narrows_again)
{
	struct outcome outcome = model_run(&(struct scenario){
		.phases = { DO(USER, 100 * MS, .misses_per_us = 100),
			    DO(USER, 900 * MS, .misses_per_us = 0.2) },
		.run_ns = SECOND, .event = MISSES, .period = 100,
	});

	EXPECT_WITHIN(outcome.last_throttled_ns, 90 * MS, 300 * MS);
	/* 900 ms at 200 a millisecond call for 1,800. */
	EXPECT_WITHIN(outcome.phases[1].samples, 1400, 2200);
}

TEST(most_of_a_slow_board_is_left_to_the_workload)
{
	for (uint64_t ns = 2 * US; ns <= 64 * US; ns *= 2) {
		for (unsigned int i = 0; i < 12; i++) {
			uint64_t entry_ns = ns * (1 + i % 3) / 4;
			struct outcome outcome = model_run(&(struct scenario){
				.board = { .entry_ns = entry_ns, .exit_ns = ns - entry_ns,
					   .no_line = i & 1 },
				.phases = { STAGES(MS) }, .run_ns = SECOND / 2, .seed = i,
				.period = i & 2 ? 20000 : 1000,
				.flags = i & 2 ? MINIPMU_SAMPLING_FREQUENCY : 0,
			});

			EXPECT_WITHIN(outcome.interrupt_ns, 0, outcome.ns / 3.0);
			EXPECT_WITHIN(outcome.result.accounts.delivered, 250, 10000 * 1.03);
		}
	}
}

/* Counters stop in idle, so they overflow within the timer's interrupt; that is no fault. */
TEST(a_healthy_interrupt_is_kept_on_a_quiet_core)
{
	const uint64_t rates[] = { 99, 1000, 4000 };

	for (unsigned int seed = 0; seed < 24; seed++) {
		struct outcome outcome = model_run(&(struct scenario){
			.board = { .entry_ns = 1000 + 500 * (seed % 7), .borrowed = seed & 1,
				   .line_delay_ns = seed % 5 * US,
				   .tick_ns = seed % 8 == 7 ? 10 * MS : 0 },
			.phases = { DO(KERNEL, 5 * US), DO(IDLE, 10 * MS) }, .run_ns = SECOND,
			.period = rates[seed % 3], .flags = MINIPMU_SAMPLING_FREQUENCY,
			.seed = seed,
		});

		EXPECT_EQ(0U, outcome.result.accounts.missed_irqs);
		EXPECT_WITHIN(outcome.interrupts, 0, 3 * rates[seed % 3] + 200);
	}
}

/* A second's samples must not be packed into the little time that the core is awake. */
TEST_F(board, bursts_on_a_quiet_core_are_not_swamped)
{
	struct outcome outcome;

	self->scenario.run_ns = 30 * SECOND;
	outcome = RUN(DO(USER, 200 * US), DO(USER, 800 * US), DO(USER, MS), DO(IDLE, 100 * MS));
	expect_shares(_metadata, &outcome, 3);
	for (int i = 0; i < 3; i++)
		EXPECT_WITHIN(outcome.phases[i].weight / outcome.phases[i].events, 0.8, 1.3);
	EXPECT_WITHIN(outcome.result.accounts.throttled, 0, 120000 / 100);
	EXPECT_WITHIN(outcome.result.accounts.delivered + outcome.result.dropped, 118000, 120010);
}

TEST_F(board, a_long_period_survives_a_start_that_counts_nothing)
{
	self->scenario.event = (struct minipmu_event)USER_CYCLES;
	self->scenario.period = 5000000 * (variant->board.ghz ?: 1);
	self->scenario.flags = MINIPMU_SAMPLING_JITTER;
	for (int i = 0; i < 8; i++) {
		struct outcome outcome = RUN(DO(KERNEL, 10 * MS), DO(USER, SECOND));

		EXPECT_WITHIN(outcome.result.accounts.delivered, 190, 205);
	}
}

TEST(short_threads_keep_to_the_rate_limit)
{
	for (uint64_t ns = 20 * US; ns <= 500 * US; ns *= 5) {
		struct outcome outcome = model_run(&(struct scenario){
			.phases = { DO(USER, ns), DO(REPLACED, 0) }, .run_ns = SECOND, .period = 1,
		});

		EXPECT_WITHIN(outcome.result.accounts.delivered, 1000, 20000 * 1.05);
	}
}

TEST(with_ticks_alone_a_device_does_not_place_the_samples)
{
	struct outcome outcome = model_run(&(struct scenario){
		.board = { .no_line = true, .tick_ns = 10 * MS },
		.phases = { DO(USER, 700 * US), DO(USER, 77 * US), DO(IRQ_HANDLER, US) },
		.run_ns = 10 * SECOND,
	});

	expect_shares(_metadata, &outcome, 2);
}

TEST(bursty_events_are_sampled_where_they_happen)
{
	for (uint64_t ns = 20 * US; ns <= 200 * MS; ns *= 10) {
		struct outcome outcome = model_run(&(struct scenario){
			.board = { .tick_ns = ns == 2 * MS ? 10 * MS : 0 },
			.phases = { DO(USER, ns, .misses_per_us = 9.87), DO(USER, 3 * ns),
				    DO(USER, ns, .misses_per_us = 1) },
			.run_ns = 4 * SECOND, .seed = ns,
			.event = { .code = MODEL_MISSES, .flags = MINIPMU_EVENT_USER_ONLY },
		});

		expect_shares(_metadata, &outcome, 3);
		expect_totals(_metadata, &outcome, 0.02);
		EXPECT_EQ(0U, outcome.result.accounts.missed_irqs);
		EXPECT_WITHIN(outcome.result.accounts.delivered, 16000 * 0.4, 16000 * 1.1);
	}
}

TEST(lost_flags_are_counted_and_the_interrupt_is_tried_again)
{
	const struct board boards[] = {
		{ .loses_one_in = 1, .heals_ns = 1500 * MS },
		{ .loses_one_in = 10, .heals_ns = 1500 * MS },
		{ .loses_one_in = 10, .heals_ns = 1500 * MS, .borrowed = true },
		{ .line_dies = true, .heals_ns = 1500 * MS },
	};

	for (size_t i = 0; i < ARRAY_SIZE(boards); i++) {
		struct outcome outcome = model_run(&(struct scenario){
			.board = boards[i], .phases = { STAGES(MS) }, .run_ns = 4 * SECOND,
		});

		expect_shares(_metadata, &outcome, 3);
		expect_totals(_metadata, &outcome, 0.01);
		EXPECT_WITHIN(outcome.result.accounts.missed_irqs, 3,
			      boards[i].line_dies ? 10 : outcome.flags_lost);
		EXPECT_WITHIN(outcome.result.accounts.by_timer, 4000, 12000);
		EXPECT_WITHIN(outcome.last_by_timer_ns, 1400 * MS, 2600 * MS);
	}
}

TEST(a_rare_lost_flag_does_not_cost_the_interrupt)
{
	struct outcome outcome = model_run(&(struct scenario){
		.board = { .loses_one_in = 500 }, .phases = { STAGES(MS) }, .run_ns = 4 * SECOND,
	});

	EXPECT_GT(outcome.flags_lost, 10U);
	EXPECT_EQ(outcome.flags_lost, outcome.result.accounts.missed_irqs);
	EXPECT_WITHIN(outcome.result.accounts.by_timer, outcome.flags_lost, 2 * outcome.flags_lost);
	expect_totals(_metadata, &outcome, 0.01);
}

TEST(flags_lost_in_the_self_test_do_not_cost_the_interrupt)
{
	struct outcome outcome = model_run(&(struct scenario){
		.board = { .loses_first = 2 }, .phases = { STAGES(MS) }, .run_ns = SECOND,
	});

	EXPECT_EQ(2U, outcome.flags_lost);
	EXPECT_WITHIN(outcome.result.accounts.delivered, 3990, 4010);
	EXPECT_EQ(0U, outcome.result.accounts.by_timer);
}

TEST(the_a8s_cycle_counter_is_stopped_to_be_written)
{
	for (int borrowed = 0; borrowed < 2; borrowed++) {
		struct outcome outcome = model_run(&(struct scenario){
			.board = { .a8 = true, .borrowed = borrowed },
			.phases = { STAGES(MS), DO(AWAY, 2 * MS) },
			.run_ns = SECOND,
		});

		expect_shares(_metadata, &outcome, 3);
		expect_totals(_metadata, &outcome, 0.01);
		EXPECT_EQ(0U, outcome.result.accounts.by_timer);
	}
}

TEST(without_tracepoints_handlers_are_interrupts_off)
{
	for (int no_line = 0; no_line < 2; no_line++) {
		struct outcome outcome = model_run(&(struct scenario){
			.board = { .untraced = true, .no_line = no_line },
			.phases = { DO(USER, 800 * US), DO(IRQ_HANDLER, 200 * US) },
			.run_ns = SECOND,
		});

		EXPECT_EQ(0U, outcome.phases[1].samples);
		EXPECT_WITHIN(irqs_off_share(&outcome, 0), 0.165, 0.225);
	}
}

TEST(with_ticks_alone_every_event_still_has_its_weight)
{
	struct outcome outcome = model_run(&(struct scenario){
		.board = { .no_line = true, .tick_ns = 10 * MS },
		.phases = { STAGES(777 * US) }, .run_ns = 10 * SECOND,
	});

	expect_shares(_metadata, &outcome, 3);
	expect_totals(_metadata, &outcome, 0.01);
	EXPECT_WITHIN(outcome.result.accounts.delivered, 995, 1020);
	EXPECT_WITHIN(outcome.result.accounts.late, 38900, 39005);
}

TEST_HARNESS_MAIN
