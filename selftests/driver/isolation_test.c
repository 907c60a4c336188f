// SPDX-License-Identifier: GPL-2.0
/* A core that is not measured is left alone, and nothing waits for a thread there. */
#include <err.h>

#include "books.h"
#include "device.h"

#define QUIET_CPU	1
#define READS		1000
#define RUNS		10
#define HOG_SECONDS	60
#define RT_RUNTIME	"/proc/sys/kernel/sched_rt_runtime_us"

/* The number that a shell command prints. */
static long answer(const char *command)
{
	FILE *output = popen(command, "r");
	int found, status;
	long number;

	if (!output)
		err(1, "cannot run %s", command);
	found = fscanf(output, "%ld", &number);
	/* Or the command might die of a closed pipe. */
	while (fgetc(output) != EOF)
		;
	status = pclose(output);
	if (found != 1 || status)
		errx(1, "%d numbers and status %#x from %s", found, status, command);
	return number;
}

static long calls_to_the_quiet_cpu(void)
{
	return answer("awk '/Function call/ { print $3 }' /proc/interrupts");
}

static long wakeups_of_its_stopper(void)
{
	return answer("for task in /proc/[0-9]*; do read -r name <$task/comm; "
		      "[ \"$name\" != migration/1 ] || awk '/^voluntary/ { print $2 }' $task/status; "
		      "done 2>/dev/null");
}

FIXTURE(quiet) {
	struct minipmu *meter;
	long rt_runtime;
	pid_t hog;
};

FIXTURE_SETUP(quiet)
{
	self->rt_runtime = answer("cat " RT_RUNTIME);
	NEED("smp", "the quiet core is another one");
	ASSERT_TRUE(move_to(0, 0));
}

FIXTURE_TEARDOWN(quiet)
{
	end_child(self->hog);
	write_file(RT_RUNTIME, "%ld", self->rt_runtime);
	minipmu_close(self->meter);
}

TEST_F(quiet, reading_and_steering_interrupt_only_measured_cores)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_CPUS, CYCLES);

	for (int on_threads = 0; on_threads < 2; on_threads++) {
		long before;

		self->meter = on_threads ? started(sampling(CYCLES, MILLION, 0)) :
					   minipmu_create(&config);
		ASSERT_METER(self->meter);
		if (!on_threads)
			ASSERT_EQ(0, minipmu_add_cpu(self->meter, 0));
		before = calls_to_the_quiet_cpu();
		for (int i = 0; i < READS; i++) {
			ASSERT_EQ(0, minipmu_reset(self->meter) | minipmu_start(self->meter));
			spin(10000);
			ASSERT_LT(0U, count_of(self->meter));
			ASSERT_EQ(0, minipmu_stop(self->meter));
		}
		/* The kernel has errands of its own. */
		EXPECT_WITHIN(calls_to_the_quiet_cpu() - before, 0, READS / 20);
		minipmu_close(self->meter);
		self->meter = NULL;
	}
}

TEST_F(quiet, a_thread_that_runs_there_is_still_read_and_stopped)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_THREADS, CYCLES);
	uint64_t count;

	self->hog = fork();
	while (!self->hog)
		spin(MILLION);
	ASSERT_TRUE(move_to(self->hog, QUIET_CPU));
	self->meter = minipmu_create(&config);
	ASSERT_EQ(0, minipmu_add_thread(self->meter, self->hog, 0));
	for (int i = 0; i < RUNS; i++) {
		count = count_of(self->meter);
		ASSERT_EQ(0, minipmu_start(self->meter));
		usleep(50000);
		EXPECT_LT(count, count_of(self->meter));
		ASSERT_EQ(0, minipmu_stop(self->meter));
		count = count_of(self->meter);
		usleep(10000);
		EXPECT_EQ(count, count_of(self->meter));
	}
}

TEST_F_TIMEOUT(quiet, counting_wakes_no_stopper, 120)
{
	long before = wakeups_of_its_stopper();

	for (int i = 0; i < RUNS / 2; i++) {
		ASSERT_EQ(0, system("minipmu stat -e cycles true 2>/dev/null"));
		/* Until the hooks have gone. */
		usleep(1200000);
	}
	EXPECT_WITHIN(wakeups_of_its_stopper() - before, 0, 2);
}

TEST_F_TIMEOUT(quiet, nothing_waits_for_a_real_time_loop, 2 * HOG_SECONDS)
{
	uint64_t end_ns = clock_ns(CLOCK_MONOTONIC) + HOG_SECONDS * 1000 * MILLION;
	const struct sched_param highest = { .sched_priority = 99 };

	ASSERT_TRUE(write_file(RT_RUNTIME, "-1"));
	self->hog = fork();
	if (!self->hog) {
		while (clock_ns(CLOCK_MONOTONIC) < end_ns)
			spin(MILLION);
		_exit(0);
	}
	ASSERT_TRUE(move_to(self->hog, QUIET_CPU));
	ASSERT_EQ(0, sched_setscheduler(self->hog, SCHED_FIFO, &highest));

	EXPECT_EQ(0, system("minipmu stat -e cycles true 2>/dev/null"));
	EXPECT_EQ(0, system("minipmu stat -e cycles -a true 2>/dev/null"));
	self->meter = started(sampling(CYCLES, MILLION, 0));
	ASSERT_METER(self->meter);
	minipmu_close(self->meter);
	self->meter = NULL;
	EXPECT_EQ(0, waitpid(self->hog, NULL, WNOHANG));
}

TEST_HARNESS_MAIN
