// SPDX-License-Identifier: GPL-2.0
/* What real boards do to a driver, made to order by the test build. */
#include "books.h"

#define PERIOD stretched(200000)

#define NEED_TEST_BUILD() NEED("test-build", "faults are injected only there")
#define NEED_INCREMENTS() NEED("kernel-events", "software increments are made in the kernel")

FIXTURE(faults) {
};

FIXTURE_SETUP(faults)
{
	NEED_TEST_BUILD();
}

FIXTURE_TEARDOWN(faults)
{
	write_file(PARAMETERS "drop_one_in", "0");
	write_file(PARAMETERS "clock_step_ns", "0");
	write_file(PARAMETERS "stuck_line", "0");
}

/* Sampled cycles, with software increments beside them where those count. */
static struct minipmu *start_sampler(uint64_t period, uint32_t flags)
{
	struct minipmu_config config = sampling(CYCLES, period, flags);

	config.nr_events = has("kernel-events") ? 2 : 1;
	config.events[1] = INCREMENTS;
	return started(config);
}

/* 300 periods of work, with 3,000 increments. */
static struct minipmu_result work(struct __test_metadata *_metadata, struct minipmu *meter,
				  struct books *books, bool power_down)
{
	const uint64_t step = 300 * PERIOD / 1000;
	struct minipmu_result result;

	for (int i = 0; i < 1000; i++) {
		spin(step);
		increment(meter, 3);
		if (power_down && i % 10 == 0)
			EXPECT_EQ(0, ioctl(minipmu_fd(meter), MP_TEST_IOC_POWER_DOWN, 0));
	}
	result = close_books(_metadata, meter, books);
	if (has("kernel-events"))
		EXPECT_EQ(3000U, result.counts[1]);
	/* A real core takes from half a cycle to four for each turn of two instructions. */
	if (has("exact"))
		EXPECT_WITHIN(result.counts[0], 300 * PERIOD, 330 * PERIOD);
	else if (has("steady"))
		EXPECT_WITHIN(result.counts[0], 75 * PERIOD, 700 * PERIOD);
	return result;
}

/* Sampling has not stalled if nearly every period has a sample, and none is far off. */
static void expect_steady(struct __test_metadata *_metadata, const struct minipmu_result *result,
			  const struct books *books)
{
	uint64_t periods = result->counts[0] / PERIOD;

	EXPECT_GT(books->samples, has("steady") ? periods * 0.85 - leeway(periods) : 10);
	if (!has("steady"))
		return;
	EXPECT_WITHIN(samples_accounted(result), periods - 1 - leeway(0), periods);
	EXPECT_EQ(result->counts[0], events_accounted(result));
	EXPECT_LT(books->longest, (12 + leeway(periods)) * PERIOD);
}

static void lose_interrupts(struct __test_metadata *_metadata, int one_in)
{
	struct minipmu *meter = start_sampler(PERIOD, 0);
	struct minipmu_result result;
	struct books books = {};

	ASSERT_METER(meter);
	ASSERT_TRUE(write_file(PARAMETERS "drop_one_in", "%d", one_in));
	result = work(_metadata, meter, &books, false);
	expect_steady(_metadata, &result, &books);
	/* The timer takes over after a few, on each CPU. */
	EXPECT_WITHIN(result.accounts.missed_irqs, 1, 10 * online_cpus());
	EXPECT_GT(books.by_timer, books.samples / 2);
}

TEST_F(faults, one_overflow_in_ten_is_lost)
{
	NEED("irq", "there is none to lose");
	lose_interrupts(_metadata, 10);
}

TEST_F(faults, every_overflow_is_lost)
{
	NEED("irq", "there is none to lose");
	lose_interrupts(_metadata, 1);
}

/* What the sampled counter itself makes of 100 periods. */
static uint64_t sampled_instructions(struct __test_metadata *_metadata, int drop_one_in)
{
	const uint64_t period = PERIOD;
	struct minipmu *meter;
	uint64_t count;

	EXPECT_TRUE(write_file(PARAMETERS "drop_one_in", "%d", drop_one_in));
	meter = started(sampling(USER_INSTRUCTIONS, period, 0));
	count = count_of(meter);
	spin(100 * period);
	count = count_of(meter) - count;
	minipmu_close(meter);
	return count;
}

TEST_F(faults, the_counter_that_loses_overflows_stays_exact)
{
	uint64_t undisturbed;

	NEED("irq", "there is none to lose");
	NEED("instructions", "the workload is known in instructions");
	NEED("steady", "emulated CPUs count each other's instructions");
	NEED("filter", "the kernel's work differs between them");
	/* The first calls also find their way through the PLT. */
	sampled_instructions(_metadata, 0);
	undisturbed = sampled_instructions(_metadata, 0);
	EXPECT_INSTRUCTIONS(undisturbed, 100 * PERIOD, 100 * PERIOD + 2000);
	EXPECT_INSTRUCTIONS(sampled_instructions(_metadata, 10), undisturbed, undisturbed);
	EXPECT_INSTRUCTIONS(sampled_instructions(_metadata, 1), undisturbed, undisturbed);
}

TEST_F(faults, power_down_wipes_the_pmu)
{
	struct minipmu *meter = start_sampler(PERIOD, 0);
	struct minipmu_result result;
	struct books books = {};

	NEED("cpu-pm", "that is how a driver hears of it");
	ASSERT_METER(meter);
	result = work(_metadata, meter, &books, true);
	expect_steady(_metadata, &result, &books);
}

TEST_F(faults, a_32_khz_clock)
{
	struct books by_period = {}, by_frequency = {};
	struct minipmu_result result;
	struct minipmu *meter;
	uint64_t due;

	NEED("steady", "an emulator's host can hold up any sample");
	ASSERT_TRUE(write_file(PARAMETERS "clock_step_ns", "%d", 1000000000 / 32768));
	meter = start_sampler(PERIOD, 0);
	ASSERT_METER(meter);
	result = work(_metadata, meter, &by_period, false);
	due = result.counts[0] / PERIOD;
	EXPECT_WITHIN(by_period.samples, due - 2 - leeway(due), due);
	minipmu_close(meter);

	meter = start_sampler(4000, MINIPMU_SAMPLING_FREQUENCY);
	ASSERT_METER(meter);
	result = work(_metadata, meter, &by_frequency, false);
	due = result.running_ns / 250000;
	EXPECT_WITHIN(by_frequency.samples, due - 2 - leeway(due), due + 1 + leeway(due));
}

/* As after a debugger has held the core: the clock is two seconds on. */
TEST_F(faults, a_look_that_may_have_missed_a_wrap_is_told)
{
	struct minipmu *meter = started(counting(MINIPMU_SCOPE_SELF, CYCLES));

	ASSERT_METER(meter);
	EXPECT_EQ(0U, result_of(meter).status);
	ASSERT_EQ(0, ioctl(minipmu_fd(meter), MP_TEST_IOC_STALL, 2000));
	EXPECT_EQ((uint32_t)MINIPMU_STATUS_OVERDUE, result_of(meter).status);
}

TEST_F(faults, events_that_count_in_user_mode_only)
{
	struct minipmu_event events[] = { CYCLES, EVENT(0, MINIPMU_EVENT_USER_ONLY), INCREMENTS };
	const uint32_t statuses[] = { 0, 0, MINIPMU_STATUS_KERNEL_HIDDEN };

	NEED("events", "two of the meters need an event counter");
	ASSERT_EQ(0, system(RELOAD " user_events_only=1"));
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		struct minipmu *meter = started(counting(MINIPMU_SCOPE_SELF, events[i]));

		ASSERT_METER(meter);
		EXPECT_EQ(statuses[i], result_of(meter).status);
		minipmu_close(meter);
	}
	ASSERT_EQ(0, system(RELOAD));
}

/* Nearly every overflow falls in a system call, or on the way into one or out of it. */
TEST_F(faults, increments_stay_exact_beside_a_sampler)
{
	const unsigned int calls = 50000;
	struct minipmu *meter;

	NEED_INCREMENTS();
	meter = start_sampler(PERIOD, 0);
	ASSERT_METER(meter);
	for (unsigned int i = 0; i < calls; i++)
		increment(meter, 1);
	EXPECT_EQ(calls, result_of(meter).counts[1]);
	minipmu_close(meter);
}

TEST_F(faults, increments_stay_exact_across_migration)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_SELF, INCREMENTS);
	unsigned int cpus = online_cpus();
	struct minipmu *self_meter, *family;
	uint64_t count, total = 0;

	NEED("smp", "there must be somewhere to go");
	NEED_INCREMENTS();
	self_meter = started(config);
	config.scope = MINIPMU_SCOPE_THREADS;
	config.flags = MINIPMU_CONFIG_INHERIT;
	family = started(config);
	ASSERT_METER(self_meter);
	ASSERT_METER(family);

	/* Parent and child cross each other's paths. On CPU n each makes n + 1 a visit. */
	pid_t child = fork();

	for (unsigned int i = 0; i < 100 * cpus; i++) {
		ASSERT_TRUE(move_to(0, i % cpus));
		increment(family, i % cpus + 1);
		total += i % cpus + 1;
		if (child) {
			ASSERT_EQ(0, minipmu_read(self_meter, &count, 1));
			ASSERT_EQ(total, count);
		}
	}
	if (!child)
		_exit(0);
	ASSERT_EQ(0, reap(child));
	EXPECT_EQ(2 * total, count_of(family));
	for (unsigned int cpu = 0; cpu < cpus; cpu++)
		EXPECT_EQ(2U * 100 * (cpu + 1), result_on(family, cpu).counts[0]);
}

static void tamper(struct __test_metadata *_metadata, enum mp_test_register which)
{
	struct minipmu *meter = started(counting(MINIPMU_SCOPE_SELF, INCREMENTS));
	uint64_t count;

	NEED_INCREMENTS();
	ASSERT_METER(meter);
	ASSERT_TRUE(move_to(0, 0));
	increment(meter, 5);
	ASSERT_EQ(5U, count_of(meter));
	ASSERT_EQ(0, ioctl(minipmu_fd(meter), MP_TEST_IOC_TAMPER, which));
	EXPECT_EQ(MINIPMU_STATUS_DISTURBED, minipmu_read_ioctl(meter, &count, 1));

	/* Nothing foreign got in, and the PMU has been put right. */
	increment(meter, 7);
	EXPECT_EQ(12U, count_of(meter));
	minipmu_reset(meter);
	EXPECT_EQ(0U, result_of(meter).status);
}

TEST_F(faults, a_foreign_pmcr) { tamper(_metadata, MP_TEST_PMCR); }
TEST_F(faults, foreign_enables) { tamper(_metadata, MP_TEST_ENABLES); }
TEST_F(faults, foreign_types) { tamper(_metadata, MP_TEST_TYPES); }
TEST_F(faults, foreign_user_access) { tamper(_metadata, MP_TEST_USERENR); }

/* Last, as the interrupt stays off until the module is loaded again. */
TEST_F(faults, a_stuck_line_is_turned_off)
{
	struct minipmu_result result;
	struct books books = {};
	struct minipmu *meter;

	NEED("irq", "there is none to stick");
	NEED("own", "a borrowed line is the kernel's to guard");
	ASSERT_TRUE(move_to(0, 0));
	meter = start_sampler(PERIOD, 0);
	ASSERT_METER(meter);
	ASSERT_TRUE(write_file(PARAMETERS "stuck_line", "1"));
	result = work(_metadata, meter, &books, false);
	EXPECT_EQ((uint32_t)MINIPMU_IRQ_STUCK, this_core().irq);
	expect_steady(_metadata, &result, &books);
}

TEST_HARNESS_MAIN
