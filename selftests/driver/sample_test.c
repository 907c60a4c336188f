// SPDX-License-Identifier: GPL-2.0
/* Where samples fall, how many there are, and that each event is in the books once. */
#include <poll.h>

#include "books.h"

#define PERIOD stretched(200000)

#define NEED_PUNCTUALITY() NEED("steady", "an emulator's host can hold up any sample")

/* Watch the count as samples arrive: in which quarter of its period is each? */
static void count_quarters(struct __test_metadata *_metadata, uint32_t flags,
			   unsigned int quarters[4])
{
	const uint64_t period = PERIOD;
	const struct minipmu_sample *sample;
	uint64_t count = 0, k = 0, astray = 0;
	struct minipmu *meter;

	ASSERT_TRUE(move_to(0, 0));
	/* A timer's periods follow a change of the clock rate late, so let the governor settle. */
	if (!has("exact"))
		spin_for_ms(300);
	meter = started(sampling(CYCLES, period, flags));
	ASSERT_METER(meter);
	while (k < 400 && count < 500 * period) {
		spin(period / 100);
		sample = minipmu_next_sample(meter);
		count = count_of(meter);
		if (!sample)
			continue;
		quarters[count % period / (period / 4)]++;
		k += (sample->weight + period / 2) / period;
		/* Sampling by time, the count falls behind by a few cycles at each switch. */
		astray += count + period * 11 / 10 + leeway(k) * period / 4 < k * period ||
			  count > k * period + period / 4 + leeway(k) * period / 4;
	}
	EXPECT_GE(k, 400U);
	EXPECT_WITHIN(astray, 0, leeway(400));
}

TEST(skid_does_not_add_up)
{
	unsigned int quarters[4] = {};

	NEED_PUNCTUALITY();
	count_quarters(_metadata, 0, quarters);
	EXPECT_GE(quarters[0], 400 - leeway(400));
	EXPECT_LE(quarters[1] + quarters[2] + quarters[3], leeway(400));
}

TEST(jitter_puts_one_sample_anywhere_in_each_period)
{
	unsigned int quarters[4] = {};

	NEED_PUNCTUALITY();
	count_quarters(_metadata, MINIPMU_SAMPLING_JITTER, quarters);
	/* A quarter of 400 has a standard error of 8.7. */
	for (int i = 0; i < 4; i++)
		EXPECT_WITHIN(quarters[i], 60 - leeway(100), 142);
}

TEST(a_sample_says_who_where_and_when)
{
	uint64_t began = clock_ns(CLOCK_MONOTONIC), ended;
	unsigned int cpu = online_cpus() - 1, found = 0;
	const struct minipmu_sample *sample;
	struct minipmu *meter;

	ASSERT_TRUE(move_to(0, cpu));
	meter = started(sampling(CYCLES, MILLION, 0));
	ASSERT_METER(meter);
	spin(50 * MILLION);
	minipmu_stop(meter);
	ended = clock_ns(CLOCK_MONOTONIC);

	while ((sample = minipmu_next_sample(meter))) {
		unsigned int flags = sample->record.flags;

		EXPECT_EQ((uint32_t)getpid(), sample->pid);
		EXPECT_EQ((uint32_t)gettid(), sample->tid);
		EXPECT_EQ(cpu, sample->cpu);
		EXPECT_WITHIN(sample->time_ns, began, ended);
		EXPECT_EQ(sizeof(long) == 4, !!(flags & MINIPMU_SAMPLE_32BIT));
		EXPECT_NE(!(flags & MINIPMU_SAMPLE_IN_KERNEL), !(flags & MINIPMU_SAMPLE_USER_IP));
		if (!in_spin(sample->ip))
			continue;
		found++;
		EXPECT_FALSE(flags & MINIPMU_SAMPLE_IN_KERNEL);
		EXPECT_EQ((uintptr_t)spin & 1, !!(flags & MINIPMU_SAMPLE_THUMB));
		/* spin() is a leaf, called from this function. */
		EXPECT_LT(sample->user_lr - (uintptr_t)a_sample_says_who_where_and_when, 1024U);
	}
	EXPECT_GT(found, result_of(meter).accounts.delivered * 3 / 4);
}

/* Once samples have been punctual for a while, the driver writes them by a short cut. */
TEST(later_samples_say_what_the_first_says)
{
	const unsigned int timing = MINIPMU_SAMPLE_BY_TIMER | MINIPMU_SAMPLE_IRQS_OFF |
				    MINIPMU_SAMPLE_THROTTLED;
	const struct minipmu_sample *sample;
	struct minipmu_sample first, later;
	unsigned int found = 0;
	struct minipmu *meter;

	ASSERT_TRUE(move_to(0, online_cpus() - 1));
	meter = started(sampling(CYCLES, PERIOD, 0));
	ASSERT_METER(meter);
	spin(400 * PERIOD);
	minipmu_stop(meter);

	while ((sample = minipmu_next_sample(meter))) {
		if (!in_spin(sample->ip))
			continue;
		later = *sample;
		later.record.flags &= ~timing;
		later.ip = 0;
		later.time_ns = 0;
		later.weight = 0;
		if (!found++)
			first = later;
		ASSERT_EQ(0, memcmp(&first, &later, sizeof(first)));
	}
	EXPECT_LT(has("steady") ? 80U : 1U, found);
}

TEST(the_interrupt_sets_the_pace_where_there_is_one)
{
	struct minipmu *meter = started(sampling(CYCLES, MILLION, 0));
	struct minipmu_result result;
	struct books books = {};

	NEED_PUNCTUALITY();
	ASSERT_METER(meter);
	while (count_of(meter) < 50 * MILLION + MILLION / 2)
		spin(MILLION / 100);
	result = close_exact_books(_metadata, meter, &books);
	EXPECT_WITHIN(books.samples, 50 - leeway(50), 50 + leeway(0));
	expect_pace(_metadata, &result);
}

TEST(a_full_ring_keeps_the_old_and_counts_the_new)
{
	struct minipmu_config config = sampling(CYCLES, PERIOD, 0);
	uint64_t fit = getpagesize() / sizeof(struct minipmu_sample);
	struct minipmu_accounts full, end;
	struct books books = {};
	struct minipmu *meter;
	uint64_t filled_ns;

	config.sampling.ring_bytes = getpagesize();
	meter = started(config);
	ASSERT_METER(meter);
	ASSERT_TRUE(move_to(0, sched_getcpu()));
	while (!result_of(meter).accounts.lost && count_of(meter) < 1000 * fit * PERIOD)
		spin(PERIOD);
	filled_ns = clock_ns(CLOCK_MONOTONIC);
	spin(100 * PERIOD);
	minipmu_stop(meter);

	full = result_of(meter).accounts;
	EXPECT_EQ(fit, full.delivered);
	EXPECT_WITHIN(full.delivered + full.lost + full.late + full.throttled,
		      count_of(meter) / PERIOD - (has("steady") ? 1 + leeway(0) : 100),
		      count_of(meter) / PERIOD);
	for (uint64_t i = 0; i < fit; i++) {
		const struct minipmu_sample *sample = minipmu_next_sample(meter);

		ASSERT_NE(NULL, sample);
		EXPECT_LT(sample->time_ns, filled_ns);
		books.samples++;
		books.weight += sample->weight;
		books.by_timer += !!(sample->record.flags & MINIPMU_SAMPLE_BY_TIMER);
	}
	ASSERT_EQ(NULL, minipmu_next_sample(meter));

	/* With room again, the next record tells of the gap. */
	minipmu_start(meter);
	while (result_of(meter).accounts.delivered == fit && count_of(meter) < 2000 * fit * PERIOD)
		spin(PERIOD);
	end = close_exact_books(_metadata, meter, &books).accounts;
	EXPECT_EQ(end.lost, books.lost);
	EXPECT_GT(end.lost, 0U);
}

TEST(poll_wakes_a_reader_and_records_never_wrap)
{
	struct minipmu_config config = sampling(CYCLES, MILLION, MINIPMU_SAMPLING_USER_CHAIN);
	struct pollfd poller = { .events = POLLIN };
	struct books books = {};
	struct minipmu *meter;
	pid_t child;

	config.sampling.stack_bytes = 1000;
	config.sampling.ring_bytes = getpagesize() * 16;
	meter = minipmu_create(&config);
	ASSERT_EQ(0, minipmu_start(meter));
	child = fork();
	if (!child) {
		minipmu_add_thread(meter, 0, 0);
		while (count_of(meter) < 200 * MILLION)
			spin(MILLION);
		_exit(0);
	}
	poller.fd = minipmu_fd(meter);
	while (poll(&poller, 1, 20000) == 1 && !(poller.revents & POLLHUP))
		drain(meter, &books);
	ASSERT_EQ(0, reap(child));
	close_exact_books(_metadata, meter, &books);
	/* The ring holds about 50 of them. */
	EXPECT_GT(books.samples, has("steady") ? 199 - leeway(200) : 60);
}

/* Most of these are written with no look at the ring's tail. */
TEST(small_samples_go_round_the_ring_and_wake_its_reader_in_time)
{
	struct minipmu_config config = sampling(CYCLES, PERIOD, 0);
	struct pollfd poller = { .events = POLLIN };
	const struct minipmu_sample *sample;
	uint64_t samples = 0, batch, last_ns = 0;
	struct minipmu *meter;

	NEED_PUNCTUALITY();
	config.sampling.ring_bytes = 16 << 10;
	config.sampling.wakeup_bytes = 100 * sizeof(*sample);
	ASSERT_TRUE(move_to(0, 0));
	meter = minipmu_create(&config);
	ASSERT_EQ(0, minipmu_start(meter));
	if (!fork()) {
		minipmu_add_thread(meter, 0, 0);
		while (count_of(meter) < 1050 * PERIOD)
			spin(10 * PERIOD);
		_exit(0);
	}
	ASSERT_EQ(0, sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	poller.fd = minipmu_fd(meter);
	while (poll(&poller, 1, 20000) == 1 && !(poller.revents & POLLHUP)) {
		for (batch = 0; (sample = minipmu_next_sample(meter)); batch++) {
			EXPECT_GE(sample->time_ns, last_ns);
			EXPECT_EQ(0U, sample->weight % PERIOD);
			last_ns = sample->time_ns;
		}
		/* On a uniprocessor, the wake-up waits for the tick. */
		EXPECT_WITHIN(batch, 100, 151);
		samples += batch;
	}
	EXPECT_WITHIN(samples, 900 - leeway(900), 1060);
	EXPECT_EQ(0U, result_of(meter).accounts.lost);
}

TEST(stacks_that_fall_due_together_are_copied_one_at_a_time)
{
	enum { METERS = 3, PERIODS = 20 };
	struct minipmu_config config = sampling(INSTRUCTIONS, MILLION, 0);
	uint64_t times[METERS][PERIODS];
	struct minipmu *meters[METERS];
	unsigned int together = 0;
	pid_t child;

	NEED_PUNCTUALITY();
	NEED("instructions", "the overflows must coincide");
	config.sampling.stack_bytes = 4096;
	ASSERT_TRUE(move_to(0, 0));
	for (int i = 0; i < METERS; i++)
		meters[i] = started(config);
	/* In a new process, they all begin their periods together. */
	child = fork();
	if (!child) {
		/* QEMU raises an event counter's interrupt only at an exception. */
		for (int i = 0; i < PERIODS * 1000; i++) {
			spin(1000);
			getppid();
		}
		_exit(0);
	}
	ASSERT_EQ(0, reap(child));

	for (int i = 0; i < METERS; i++) {
		for (int k = 0; k < PERIODS; k++) {
			const struct minipmu_sample *sample;

			do
				sample = minipmu_next_sample(meters[i]);
			while (sample && sample->pid != (uint32_t)child);
			ASSERT_NE(NULL, sample);
			EXPECT_EQ(MILLION, sample->weight);
			times[i][k] = sample->time_ns;
		}
	}
	for (int k = 0; k < PERIODS; k++) {
		for (int i = 0; i < METERS; i++) {
			int64_t apart_ns = times[i][k] - times[(i + 1) % METERS][k];

			EXPECT_LT(llabs(apart_ns), (int64_t)MILLION / 2);
			together += !apart_ns;
		}
	}
	/* Those of one interrupt have one time, but a board's clock may be too coarse to tell. */
	if (has("exact"))
		EXPECT_LE(together, PERIODS * METERS / 4U);
}

TEST(a_ring_too_full_for_a_large_sample_wakes_its_reader)
{
	struct minipmu_config config = sampling(CYCLES, MILLION, 0);
	struct pollfd poller = { .events = POLLIN };
	struct minipmu *meter;

	/* Room is needed for nearly half the ring, though the stack is far shorter. */
	config.sampling.ring_bytes = 128 << 10;
	config.sampling.wakeup_bytes = config.sampling.ring_bytes / 2;
	config.sampling.stack_bytes = config.sampling.wakeup_bytes - 512;
	ASSERT_TRUE(move_to(0, 0));
	meter = started(config);
	ASSERT_METER(meter);
	/* Keep up until about 40 KiB in, and then fall behind. */
	for (size_t taken = 0; taken < 40 << 10; spin(MILLION / 10)) {
		const struct minipmu_sample *sample;

		while ((sample = minipmu_next_sample(meter)))
			taken += sample->record.size;
	}
	while (!result_of(meter).accounts.lost)
		spin(MILLION);
	poller.fd = minipmu_fd(meter);
	EXPECT_EQ(1, poll(&poller, 1, 0));
}

TEST(a_remainder_waits_for_its_thread)
{
	struct minipmu *meter = started(sampling(CYCLES, MILLION, 0));
	struct books books = {};
	uint64_t count;

	NEED_PUNCTUALITY();
	ASSERT_METER(meter);
	/* No stretch is as long as a period. */
	for (int i = 0; i < 100; i++) {
		spin(300000);
		usleep(2000);
	}
	count = close_exact_books(_metadata, meter, &books).counts[0];
	EXPECT_WITHIN(books.samples, count / MILLION - 1 - leeway(books.samples), count / MILLION);
}

TEST(a_frequency_holds_across_short_lived_children)
{
	struct minipmu *meter = started(sampling(CYCLES, 500, MINIPMU_SAMPLING_FREQUENCY));
	struct books books = {};
	uint64_t intervals;

	NEED_PUNCTUALITY();
	ASSERT_METER(meter);
	/* Each CPU would add a sample or two of doubt. */
	ASSERT_TRUE(move_to(0, sched_getcpu()));
	for (int i = 0; i < 100; i++) {
		pid_t child = fork();

		if (!child) {
			spin(stretched(MILLION / 2));
			_exit(0);
		}
		ASSERT_EQ(0, reap(child));
	}
	intervals = close_books(_metadata, meter, &books).running_ns / (2 * MILLION);
	EXPECT_WITHIN(books.samples, intervals - 2 - leeway(intervals),
		      intervals + 1 + leeway(intervals));
}

static void stay_in_the_kernel(unsigned int ms)
{
	uint64_t end = clock_ns(CLOCK_MONOTONIC) + ms * MILLION;
	int zero = open("/dev/zero", O_RDONLY);
	static char buffer[1 << 16];

	while (clock_ns(CLOCK_MONOTONIC) < end && read(zero, buffer, sizeof(buffer)) > 0)
		;
	close(zero);
}

TEST(a_frequency_holds_through_changes_of_rate)
{
	struct minipmu_event event = EVENT(MINIPMU_CODE_CYCLES, MINIPMU_EVENT_USER_ONLY);
	double off = has("exact") ? 0.02 : 0.1;
	struct minipmu_result result;
	struct books books = {};
	struct minipmu *meter;
	uint64_t intervals;

	NEED_PUNCTUALITY();
	NEED("filter", "user cycles are the event whose rate changes");
	meter = started(sampling(event, 1000, MINIPMU_SAMPLING_FREQUENCY));
	ASSERT_METER(meter);
	for (int i = 0; i < 10; i++) {
		stay_in_the_kernel(20);
		spin_for_ms(20);
	}
	result = close_books(_metadata, meter, &books);
	intervals = result.running_ns / MILLION;
	/* Samples follow the events, so they run ahead and behind by up to a phase's worth. */
	EXPECT_WITHIN(books.samples, intervals - 20 - leeway(intervals),
		      intervals + 20 + leeway(intervals));
	EXPECT_WITHIN(books.weight, result.counts[0] * (1 - off), result.counts[0] * (1 + off));
	EXPECT_GT(books.in_spin, books.samples * 0.8);
}

TEST(a_frequency_holds_through_migration)
{
	struct books books = {};
	struct minipmu_result result;
	struct minipmu *meter;
	uint64_t intervals;

	NEED("smp", "there must be somewhere to go");
	meter = started(sampling(CYCLES, 100, MINIPMU_SAMPLING_FREQUENCY));
	ASSERT_METER(meter);
	for (unsigned int i = 0; i < 100; i++) {
		ASSERT_TRUE(move_to(0, i % 2));
		spin_for_ms(3);
	}
	result = close_books(_metadata, meter, &books);
	intervals = result.running_ns / (10 * MILLION);
	/* Each of the two CPUs may be a few samples ahead or behind. */
	EXPECT_WITHIN(samples_accounted(&result), intervals - 10, intervals + 10);
	EXPECT_GT(books.samples, 10U);
}

TEST(samples_in_the_kernel_can_be_dropped)
{
	struct minipmu_result result;
	struct books books = {};
	struct minipmu *meter;

	NEED_PUNCTUALITY();
	meter = started(sampling(CYCLES, 2000,
				 MINIPMU_SAMPLING_FREQUENCY | MINIPMU_SAMPLING_DROP_KERNEL));
	ASSERT_METER(meter);
	for (int i = 0; i < 10; i++) {
		stay_in_the_kernel(10);
		spin_for_ms(10);
	}
	result = close_books(_metadata, meter, &books);
	/* Half of the time was the kernel's, and none of that went to the calls into it. */
	EXPECT_WITHIN(result.dropped_weight, result.counts[0] * 0.35, result.counts[0] * 0.65);
	EXPECT_WITHIN(books.weight, result.counts[0] * 0.35, result.counts[0] * 0.65);
	EXPECT_GT(books.in_spin, books.samples * 0.8);
}

TEST(the_books_hold_across_short_lived_children)
{
	struct minipmu *meter = started(sampling(CYCLES, 1000, 0));
	struct books books = {};

	ASSERT_METER(meter);
	for (int i = 0; i < 20; i++) {
		pid_t child = fork();

		if (!child)
			_exit(0);
		ASSERT_EQ(0, reap(child));
	}
	close_exact_books(_metadata, meter, &books);
	EXPECT_GT(books.samples, 20U);
}

TEST(a_period_of_one_is_throttled_and_accounted_for)
{
	struct minipmu *meter = started(sampling(CYCLES, 1, 0));
	struct minipmu_result result;
	struct books books = {};
	struct minipmu_info info;

	ASSERT_METER(meter);
	ASSERT_EQ(0, minipmu_get_info(&info));
	spin(20 * MILLION);
	result = close_exact_books(_metadata, meter, &books);
	/* A millisecond's worth may come as a burst on each CPU. */
	EXPECT_LE(books.samples, (result.running_ns / MILLION + 2 * online_cpus()) *
				 info.max_sample_rate_hz / 1000);
	EXPECT_EQ(books.weight + result.accounts.lost_weight, result.accounts.expected);
	if (has("steady"))
		EXPECT_GT(result.accounts.throttled,
			  result.accounts.expected * (has("exact") ? 0.9 : 0.5));
}

TEST(a_reset_starts_the_books_afresh)
{
	struct minipmu *meter = started(sampling(CYCLES, MILLION, 0));
	struct books discarded = {}, books = {};

	ASSERT_METER(meter);
	spin(5 * MILLION + MILLION / 2);
	minipmu_stop(meter);
	drain(meter, &discarded);
	minipmu_reset(meter);
	minipmu_start(meter);
	while (!result_of(meter).accounts.delivered)
		spin(MILLION / 10);
	close_exact_books(_metadata, meter, &books);
	EXPECT_GE(books.longest, MILLION);
	EXPECT_LE(books.weight, count_of(meter));
}

TEST(a_kernel_chain_starts_at_the_sample)
{
	const struct minipmu_sample *sample;
	unsigned int in_kernel = 0, deep = 0;
	struct minipmu *meter;

	meter = started(sampling(CYCLES, MILLION,
				 MINIPMU_SAMPLING_KERNEL_CHAIN | MINIPMU_SAMPLING_USER_CHAIN));
	ASSERT_METER(meter);
	stay_in_the_kernel(50);
	minipmu_stop(meter);
	while ((sample = minipmu_next_sample(meter))) {
		EXPECT_EQ(sample->ip, sample->data[0]);
		EXPECT_GT(sample->nr_user, 0);
		in_kernel += sample->nr_kernel > 0;
		/* At the least: the driver of /dev/zero, the VFS and the system call. */
		deep += sample->nr_kernel >= 3;
	}
	EXPECT_GT(in_kernel, 0U);
	NEED("stacktrace", "the kernel finds its own callers");
	EXPECT_GT(deep, 0U);
}

TEST(a_thread_that_exits_keeps_its_user_address)
{
	struct minipmu *meter = started(sampling(CYCLES, 5000, MINIPMU_SAMPLING_FREQUENCY |
						 MINIPMU_SAMPLING_USER_IP |
						 MINIPMU_SAMPLING_USER_CHAIN));
	unsigned int samples = 0, nowhere = 0;
	const struct minipmu_sample *sample;

	ASSERT_METER(meter);
	/* A process that does nothing spends a good part of its life giving up its memory. */
	while (samples < 500) {
		pid_t child = fork();

		if (!child)
			_exit(0);
		ASSERT_EQ(0, reap(child));
		for (; (sample = minipmu_next_sample(meter)); samples++)
			nowhere += !sample->ip || !(sample->record.flags & MINIPMU_SAMPLE_USER_IP);
	}
	EXPECT_EQ(0U, nowhere);
	minipmu_close(meter);
}

TEST_HARNESS_MAIN
