// SPDX-License-Identifier: GPL-2.0
/* Counts of known workloads, through each scope and each way of steering a meter. */
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>

#include "test.h"

/* The test's own instructions between a start and a read, at most. */
#define OVERHEAD 2000

#define NEED_EXACT_COUNTS() do {						\
	NEED("instructions", "the workload is known in instructions");		\
	NEED("filter", "only its user half is known");				\
	NEED("steady", "emulated CPUs count each other's instructions");	\
} while (0)

TEST(stop_start_and_reset)
{
	struct minipmu *meter;
	uint64_t count;

	NEED_EXACT_COUNTS();
	meter = started(counting(MINIPMU_SCOPE_SELF, USER_INSTRUCTIONS));
	ASSERT_METER(meter);
	spin(MILLION);
	ASSERT_EQ(0, minipmu_stop(meter));
	count = count_of(meter);
	EXPECT_INSTRUCTIONS(count, MILLION, MILLION + OVERHEAD);

	spin(MILLION);
	ASSERT_EQ(0, minipmu_stop(meter));
	EXPECT_EQ(count, count_of(meter));

	ASSERT_EQ(0, minipmu_start(meter));
	spin(2 * MILLION);
	EXPECT_INSTRUCTIONS(count_of(meter) - count, 2 * MILLION, 2 * MILLION + OVERHEAD);

	ASSERT_EQ(0, minipmu_reset(meter));
	spin(MILLION);
	ASSERT_EQ(0, minipmu_read_ioctl(meter, &count, 1));
	EXPECT_INSTRUCTIONS(count, MILLION, MILLION + OVERHEAD);
}

TEST(user_and_kernel_add_up)
{
	struct minipmu_config config = {
		.nr_events = 3,
		.events = { USER_INSTRUCTIONS,
			    EVENT(MINIPMU_CODE_INSTRUCTIONS, MINIPMU_EVENT_KERNEL_ONLY),
			    INSTRUCTIONS },
	};
	struct minipmu_result result;
	struct minipmu *meter;

	NEED_EXACT_COUNTS();
	meter = started(config);
	ASSERT_METER(meter);
	spin(MILLION);
	for (int i = 0; i < 1000; i++)
		getppid();
	result = result_of(meter);
	/* A system call is under 20 instructions outside the kernel, and over 50 inside. */
	EXPECT_INSTRUCTIONS(result.counts[0], MILLION, MILLION + 20 * 1000);
	EXPECT_GT(result.counts[1], 50U * 1000);
	EXPECT_INSTRUCTIONS(result.counts[0] + result.counts[1], result.counts[2] - OVERHEAD,
			    result.counts[2] + OVERHEAD);
}

TEST(time_runs_only_with_the_thread)
{
	struct minipmu *meter = started(counting(MINIPMU_SCOPE_SELF, CYCLES));
	uint64_t began = clock_ns(CLOCK_MONOTONIC);
	struct minipmu_result result;

	ASSERT_METER(meter);
	spin_for_ms(20);
	usleep(300000);
	result = result_of(meter);
	EXPECT_EQ(0U, result.status);
	EXPECT_EQ(result.enabled_ns, result.running_ns);
	EXPECT_WITHIN(result.running_ns, 19 * MILLION,
		      clock_ns(CLOCK_MONOTONIC) - began - 250 * MILLION);
	/* The emulator's cores run at 1 GHz. */
	if (has("exact"))
		EXPECT_WITHIN(result.counts[0], result.running_ns * 0.99, result.running_ns * 1.01);
}

static void *spin_a_million(void *unused)
{
	spin(MILLION);
	return unused;
}

/* A thread and a child, whose own child outlives it: three million in all. */
static void start_a_family(void)
{
	pthread_t thread;
	int ends[2];
	char byte;

	pthread_create(&thread, NULL, spin_a_million, NULL);
	pthread_join(thread, NULL);
	if (pipe(ends))
		abort();
	if (!fork()) {
		fork();
		spin(MILLION);
		_exit(0);
	}
	close(ends[1]);
	if (read(ends[0], &byte, 1))
		abort();
	wait(NULL);
}

TEST(children_count_only_if_inherited)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_THREADS, USER_INSTRUCTIONS);
	struct minipmu *alone, *family;

	NEED_EXACT_COUNTS();
	alone = started(config);
	config.flags = MINIPMU_CONFIG_INHERIT;
	family = started(config);
	ASSERT_METER(alone);
	ASSERT_METER(family);
	start_a_family();
	EXPECT_WITHIN(count_of(alone), 1, MILLION / 10);
	EXPECT_INSTRUCTIONS(count_of(family), 3 * MILLION, 3 * MILLION + MILLION / 10);
}

#define TURNS 50

/* This thread rests while its partner spins a million in all. */
static bool take_turns(int to, int from)
{
	char byte = 0;

	for (int turn = 0; turn < TURNS; turn++)
		if (write(to, &byte, 1) != 1 || read(from, &byte, 1) != 1)
			return false;
	return true;
}

/* The counters pass between such threads without stopping, and with no look at their meters. */
TEST(of_two_threads_that_take_turns_one_can_be_singled_out)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_THREADS, USER_INSTRUCTIONS);
	struct minipmu *both, *one;
	int ping[2], pong[2];
	pid_t child;
	char byte;

	NEED_EXACT_COUNTS();
	ASSERT_TRUE(move_to(0, 0));
	ASSERT_EQ(0, pipe(ping) || pipe(pong));
	config.flags = MINIPMU_CONFIG_INHERIT;
	both = started(config);
	ASSERT_METER(both);
	child = fork();
	if (!child) {
		close(ping[1]);
		while (read(ping[0], &byte, 1) == 1) {
			spin(MILLION / TURNS);
			if (write(pong[1], &byte, 1) != 1)
				break;
		}
		_exit(0);
	}

	/* The child then always falls asleep before this thread goes on. */
	ASSERT_EQ(0, sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){}));
	for (int start_first = 0; start_first < 2; start_first++) {
		one = minipmu_create(&config);
		ASSERT_METER(one);
		ASSERT_EQ(0, start_first ? minipmu_start(one) : minipmu_add_thread(one, child, 0));
		ASSERT_TRUE(take_turns(ping[1], pong[0]));
		ASSERT_EQ(0, start_first ? minipmu_add_thread(one, child, 0) : minipmu_start(one));
		ASSERT_TRUE(take_turns(ping[1], pong[0]));
		spin(MILLION);
		EXPECT_INSTRUCTIONS(count_of(one), MILLION, MILLION + MILLION / 50);
		minipmu_close(one);
	}
	EXPECT_INSTRUCTIONS(count_of(both), 6 * MILLION, 6 * MILLION + MILLION / 10);
	close(ping[1]);
	EXPECT_EQ(0, reap(child));
}

TEST(counting_from_exec_ends_in_a_hangup)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_THREADS, USER_INSTRUCTIONS);
	struct pollfd poller = { .events = POLLIN };
	struct minipmu *meter;
	pid_t child;

	NEED_EXACT_COUNTS();
	meter = minipmu_create(&config);
	ASSERT_METER(meter);
	ASSERT_EQ(0, minipmu_start(meter));
	poller.fd = minipmu_fd(meter);
	EXPECT_EQ(0, poll(&poller, 1, 0));

	child = fork();
	if (!child) {
		minipmu_add_thread(meter, 0, MINIPMU_TARGET_ON_EXEC);
		spin(5 * MILLION);
		execl("workloads/insns", "insns", "1000000", NULL);
		_exit(127);
	}
	ASSERT_EQ(1, poll(&poller, 1, 20000));
	EXPECT_EQ(POLLHUP, poller.revents);
	EXPECT_EQ(0, reap(child));
	EXPECT_INSTRUCTIONS(count_of(meter), MILLION - 100, MILLION + 100);
	EXPECT_EQ(0U, result_of(meter).nr_threads);
}

TEST(a_thread_too_many_is_reported)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_THREADS, CYCLES);
	struct minipmu *meter;
	pid_t child;

	config.flags = MINIPMU_CONFIG_INHERIT;
	config.max_threads = 2;
	meter = started(config);
	ASSERT_METER(meter);

	/* One at a time, any number fit. */
	for (int i = 0; i < 5; i++) {
		child = fork();
		if (!child)
			_exit(0);
		ASSERT_EQ(0, reap(child));
	}
	EXPECT_EQ(0U, result_of(meter).status);

	child = fork();
	if (!child)
		_exit(fork() && wait(NULL) < 0);
	ASSERT_EQ(0, reap(child));
	minipmu_reset(meter);
	EXPECT_EQ((uint32_t)MINIPMU_STATUS_THREADS_LOST, result_of(meter).status);
}

/* A meter that takes every event counter. */
static struct minipmu_config greedy(enum minipmu_scope scope)
{
	return (struct minipmu_config){ .scope = scope, .nr_events = this_core().nr_usable };
}

TEST(the_newest_meter_wins_and_the_loser_says_so)
{
	struct minipmu *older, *newer;
	struct minipmu_result result;
	uint64_t count;

	NEED("kernel-events", "the meters compete for event counters");
	ASSERT_TRUE(move_to(0, 0));
	older = started(greedy(MINIPMU_SCOPE_SELF));
	ASSERT_METER(older);
	EXPECT_EQ(0, minipmu_read(older, &count, 1));
	newer = started(greedy(MINIPMU_SCOPE_THREADS));
	ASSERT_METER(newer);
	spin_for_ms(10);
	EXPECT_EQ(0U, result_of(newer).status);
	EXPECT_EQ(MINIPMU_STATUS_PARTIAL, minipmu_read(older, &count, 1));

	minipmu_close(newer);
	spin_for_ms(10);
	result = result_of(older);
	EXPECT_GT(result.running_ns, 9 * MILLION);
	EXPECT_GT(result.enabled_ns - result.running_ns, 9 * MILLION);

	minipmu_reset(older);
	EXPECT_EQ(0, minipmu_read(older, &count, 1));
}

TEST(cpu_meters_come_before_threads)
{
	struct minipmu *cpus, *self;

	NEED("kernel-events", "the meters compete for event counters");
	ASSERT_TRUE(move_to(0, 0));
	cpus = started(greedy(MINIPMU_SCOPE_CPUS));
	self = started(counting(MINIPMU_SCOPE_SELF, INCREMENTS));
	ASSERT_METER(cpus);
	ASSERT_METER(self);
	spin(MILLION);
	EXPECT_EQ(0U, result_on(cpus, 0).status);
	EXPECT_EQ((uint32_t)MINIPMU_STATUS_PARTIAL, result_of(self).status);
	EXPECT_EQ(0U, result_of(self).running_ns);
}

TEST(a_cpu_meter_sees_other_processes)
{
	struct minipmu *meter;
	pid_t child;

	NEED_EXACT_COUNTS();
	meter = started(counting(MINIPMU_SCOPE_CPUS, USER_INSTRUCTIONS));
	ASSERT_METER(meter);
	child = fork();
	if (!child) {
		spin(10 * MILLION);
		_exit(0);
	}
	ASSERT_EQ(0, reap(child));
	/* A real board has other things to run, but not a wrap's worth. */
	EXPECT_INSTRUCTIONS(count_of(meter), 10 * MILLION, (has("exact") ? 10.1 : 1000) * MILLION);
}

#define NAPS	50
#define PAGES	200

static void nap_and_touch_pages(void)
{
	char *pages = mmap(NULL, PAGES * getpagesize(), PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);

	madvise(pages, PAGES * getpagesize(), MADV_NOHUGEPAGE);
	for (int i = 0; i < PAGES; i++)
		pages[i * getpagesize()] = 1;
	for (int i = 0; i < NAPS; i++)
		usleep(1000);
}

TEST(usage_has_live_threads_and_dead_ones_from_when_they_were_added)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_THREADS, CYCLES);
	struct minipmu_usage usage;
	struct minipmu *meter;
	pid_t child;

	nap_and_touch_pages();
	config.flags = MINIPMU_CONFIG_INHERIT;
	meter = started(config);
	ASSERT_METER(meter);
	child = fork();
	nap_and_touch_pages();
	if (!child)
		_exit(0);
	ASSERT_EQ(0, reap(child));

	for (int again = 0; again < 2; again++) {
		ASSERT_EQ(0, minipmu_get_usage(meter, &usage));
		EXPECT_WITHIN(usage.context_switches, 2 * NAPS, 3 * NAPS - 1);
		EXPECT_WITHIN(usage.page_faults, 2 * PAGES, 3 * PAGES - 1);
	}
}

TEST_HARNESS_MAIN
