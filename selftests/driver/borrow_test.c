// SPDX-License-Identifier: GPL-2.0
/* Living beside the kernel's PMU driver, and giving the PMU back to it. */
#include <sys/mman.h>
#include <sys/syscall.h>

#include <linux/perf_event.h>

#include "books.h"

#define USER_ACCESS "/proc/sys/kernel/perf_user_access"

#define PERF(...) ((struct perf_event_attr){					\
	.size = sizeof(struct perf_event_attr),					\
	.type = PERF_TYPE_HARDWARE,						\
	.config = PERF_COUNT_HW_CPU_CYCLES,					\
	__VA_ARGS__								\
})

static int perf_on_thread(struct perf_event_attr attr)
{
	return syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
}

static int perf_on_cpu(struct perf_event_attr attr)
{
	return syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1, 0);
}

/* Whether the event counts at least a cycle for every two instructions. */
static bool perf_counts(int fd)
{
	uint64_t before, after;

	if (read(fd, &before, sizeof(before)) != sizeof(before))
		return false;
	spin(MILLION);
	return read(fd, &after, sizeof(after)) == sizeof(after) && after - before > MILLION / 100;
}

FIXTURE(borrowed) {
	struct minipmu *meter;
};

FIXTURE_SETUP(borrowed)
{
	NEED("borrow", "the kernel's driver must hold the PMU");
	NEED("events", "the guard is an event");
	ASSERT_TRUE(move_to(0, 0));
}

FIXTURE_TEARDOWN(borrowed)
{
	minipmu_close(self->meter);
	write_file(USER_ACCESS, "0");
}

TEST_F(borrowed, the_guard_costs_the_first_counter)
{
	struct minipmu_core core = this_core();

	EXPECT_TRUE(core.flags & MINIPMU_CORE_BORROWED);
	EXPECT_EQ(core.nr_counters - 1, core.nr_usable);

	NEED("test-build", "only that shows the registers");
	self->meter = minipmu_open("cycles");
	EXPECT_EQ(1, ioctl(minipmu_fd(self->meter), MP_TEST_IOC_REGISTER, MP_TEST_ENABLES));
}

/* Twenty million instructions, and twenty sleeps. Returns the status. */
static __attribute__((__noinline__)) int count_work(struct minipmu *meter, uint64_t *counts)
{
	minipmu_reset(meter);
	for (int i = 0; i < 20; i++) {
		spin(MILLION);
		usleep(1000);
	}
	return minipmu_read_ioctl(meter, counts, 2);
}

TEST_F(borrowed, counts_stay_exact_under_every_kind_of_perf_event)
{
	const struct perf_event_attr rivals[] = {
		PERF(), PERF(.pinned = 1), PERF(.exclusive = 1), PERF(.inherit = 1),
		PERF(.sample_period = 100000), PERF(.sample_freq = 1000, .freq = 1),
	};
	struct minipmu_config config = counting(MINIPMU_SCOPE_SELF, USER_INSTRUCTIONS);
	uint64_t alone[2], beside[2];

	NEED("instructions", "the workload is known in instructions");
	NEED("steady", "emulated CPUs count each other's instructions");
	NEED("filter", "only user counts are promised exact");
	config.nr_events = 2;
	config.events[1] = CYCLES;
	self->meter = started(config);
	ASSERT_METER(self->meter);
	/* The first time also pays for the dynamic linker. */
	ASSERT_EQ(0, count_work(self->meter, alone) | count_work(self->meter, alone));
	EXPECT_INSTRUCTIONS(alone[0], 20 * MILLION, 20 * MILLION + 20 * 500);

	for (size_t i = 0; i < ARRAY_SIZE(rivals); i++) {
		ASSERT_LE(0, perf_on_thread(rivals[i]));
		ASSERT_LE(0, perf_on_cpu(rivals[i]));
	}
	ASSERT_EQ(0, count_work(self->meter, beside));
	EXPECT_INSTRUCTIONS(beside[0], alone[0], alone[0]);
	/* The kernel's driver pauses the PMU now and then, but only in the kernel. */
	if (has("exact"))
		EXPECT_WITHIN(beside[1], 20 * MILLION, 22 * MILLION);
	else
		EXPECT_WITHIN(beside[1], alone[1] / 2, alone[1] * 2);
}

TEST_F(borrowed, an_older_pinned_event_makes_us_busy)
{
	int fd = perf_on_cpu(PERF(.pinned = 1));

	EXPECT_EQ(NULL, minipmu_open("cycles"));
	EXPECT_EQ(EBUSY, errno);
	EXPECT_TRUE(perf_counts(fd));
	close(fd);
	self->meter = minipmu_open("cycles");
	ASSERT_METER(self->meter);
}

/* Once it has failed to get a counter, the kernel never tries such an event again. */
TEST_F(borrowed, an_event_pinned_to_a_task_makes_us_busy_and_runs_on)
{
	const struct perf_event_attr rivals[] = {
		PERF(.pinned = 1), PERF(.pinned = 1, .disabled = 1),
	};
	struct perf_event_attr software = PERF(.pinned = 1);
	struct minipmu_core core;

	for (size_t i = 0; i < ARRAY_SIZE(rivals); i++) {
		int fd = perf_on_thread(rivals[i]);

		EXPECT_EQ(NULL, minipmu_open("cycles"));
		EXPECT_EQ(EBUSY, errno);
		/* Loading and asking would each test the cores, if they could. */
		ASSERT_EQ(0, system(RELOAD));
		ASSERT_EQ(0, minipmu_get_core(0, &core));
		EXPECT_TRUE(core.flags & MINIPMU_CORE_BORROWED);
		if (rivals[i].disabled)
			ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
		EXPECT_TRUE(perf_counts(fd));
		close(fd);
	}

	software.type = PERF_TYPE_SOFTWARE;
	software.config = PERF_COUNT_SW_TASK_CLOCK;
	ASSERT_LE(0, perf_on_thread(software));
	self->meter = minipmu_open("cycles");
	ASSERT_METER(self->meter);
}

/* It reads as the end of a file, which perf prints as <not counted>. */
TEST_F(borrowed, an_event_pinned_to_a_task_later_gives_no_number)
{
	uint64_t count;
	int fd;

	self->meter = minipmu_open("cycles");
	ASSERT_METER(self->meter);
	fd = perf_on_thread(PERF(.pinned = 1));
	minipmu_close(self->meter);
	self->meter = minipmu_open("cycles");
	ASSERT_METER(self->meter);
	EXPECT_EQ(0, read(fd, &count, sizeof(count)));
}

TEST_F(borrowed, an_evicted_guard_marks_the_result_and_leaves_perf_alone)
{
	int fd = perf_on_cpu(PERF(.pinned = 1, .disabled = 1));
	struct minipmu *later;
	uint64_t count;

	self->meter = started(sampling(CYCLES, MILLION, 0));
	ASSERT_METER(self->meter);
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_TRUE(perf_counts(fd));
	EXPECT_TRUE(result_of(self->meter).status & MINIPMU_STATUS_DISTURBED);

	count = count_of(self->meter);
	usleep(1000);
	EXPECT_TRUE(perf_counts(fd));
	EXPECT_EQ(count, count_of(self->meter));
	EXPECT_EQ(NULL, minipmu_open("cycles"));

	/* With the rival out of the way, the next meter takes the core back. */
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
	later = started(counting(MINIPMU_SCOPE_SELF, CYCLES));
	spin(MILLION);
	EXPECT_EQ(0, minipmu_read(later, &count, 1));
	EXPECT_GT(count, MILLION / 100);

	/* And a teardown after eviction does not stop perf's counter. */
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	minipmu_close(later);
	minipmu_close(self->meter);
	self->meter = NULL;
	EXPECT_TRUE(perf_counts(fd));
}

/* The kernel's PMUv3 driver sets PMCR.LC, and LP where there is one. */
TEST_F(borrowed, overflows_come_whatever_the_width)
{
	struct minipmu_result result;
	struct books books = {};

	NEED("irq", "there is none to borrow");
	self->meter = started(sampling(CYCLES, MILLION, 0));
	ASSERT_METER(self->meter);
	spin_for_ms(50);
	result = close_exact_books(_metadata, self->meter, &books);
	if (has("steady"))
		expect_pace(_metadata, &result);
	EXPECT_GT(books.samples, 5U);
}

/* A task with a user-readable perf event would have the PMUv3 driver zero our counters. */
TEST_F(borrowed, perf_user_access_spoils_no_count)
{
	uint64_t counts[2];

	NEED("user-sysctl", "that is what it turns on");
	self->meter = minipmu_open("instructions:u,cycles");
	ASSERT_EQ(0, minipmu_start(self->meter));
	ASSERT_TRUE(write_file(USER_ACCESS, "1"));
	ASSERT_LE(0, perf_on_thread(PERF(.config1 = 2)));
	ASSERT_EQ(0, count_work(self->meter, counts));
	EXPECT_INSTRUCTIONS(counts[0], 20 * MILLION, 20 * MILLION + 20 * 1000);
}

/* Read as fast as can be until @child has ended. Returns how many reads were direct. */
static unsigned int read_beside(struct __test_metadata *_metadata, struct minipmu *meter,
				pid_t child)
{
	uint64_t last = 0, count;
	unsigned int direct = 0;
	int status;

	while (!waitpid(child, &status, WNOHANG))
		for (int i = 0; i < 1000; i++, last = count) {
			direct += minipmu_direct_read(meter, &count, 1);
			ASSERT_EQ(0, minipmu_read(meter, &count, 1));
			ASSERT_LE(last, count);
		}
	EXPECT_EQ(0, status);
	return direct;
}

/* Writing 0 clears PMUSERENR on every core, and so does each of perf's restarts. */
TEST_F_TIMEOUT(borrowed, a_direct_reader_outlives_whatever_perf_does, 120)
{
	uint64_t count;
	pid_t child;

	NEED_DIRECT();
	self->meter = minipmu_open("cycles");
	ASSERT_EQ(0, minipmu_start(self->meter));
	child = fork();
	if (!child) {
		struct perf_event_attr attr = PERF();

		move_to(0, 1);
		for (int i = 0; i < 50; i++) {
			close(syscall(SYS_perf_event_open, &attr, getppid(), -1, -1, 0));
			write_file(USER_ACCESS, "%d", i % 2);
			usleep(200);
		}
		_exit(0);
	}
	EXPECT_LT(1000U, read_beside(_metadata, self->meter, child));

	if (sizeof(long) == 8)
		write_file(USER_ACCESS, "0");
	EXPECT_EQ(0, minipmu_read(self->meter, &count, 1));
}

TEST_F(borrowed, a_direct_reader_learns_of_an_eviction_at_once)
{
	int fd = perf_on_cpu(PERF(.pinned = 1, .disabled = 1));
	uint64_t count;

	self->meter = minipmu_open("cycles");
	ASSERT_EQ(0, minipmu_start(self->meter));
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	EXPECT_TRUE(minipmu_read(self->meter, &count, 1) & MINIPMU_STATUS_DISTURBED);
}

/* The second meter's opening finds this thread with access, which must not become everybody's. */
TEST_F(borrowed, taking_a_core_back_leaves_nobody_access)
{
	int fd = perf_on_cpu(PERF(.pinned = 1, .disabled = 1));
	struct minipmu *first = minipmu_open("cycles");
	int device = open(MINIPMU_DEVICE, O_RDWR);

	NEED("test-build", "only that shows the registers");
	ASSERT_METER(first);
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) | ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
	minipmu_close(minipmu_open("cycles"));
	minipmu_close(first);
	EXPECT_EQ(0, ioctl(device, MP_TEST_IOC_REGISTER, MP_TEST_USERENR));
}

/* Perf stops the PMU around each switch of a task that has events. */
TEST_F(borrowed, a_busy_perf_costs_a_cpu_meter_no_cycles)
{
	struct minipmu_result result;

	ASSERT_LE(0, perf_on_thread(PERF()));
	self->meter = started(counting(MINIPMU_SCOPE_CPUS, CYCLES));
	ASSERT_METER(self->meter);
	for (int i = 0; i < 500; i++)
		usleep(10);
	result = result_of(self->meter);
	EXPECT_EQ(0U, result.status);
	/* On silicon, cycles are not time. */
	if (has("exact"))
		EXPECT_WITHIN(result.counts[0], result.running_ns * 9997 / 10000,
			      result.running_ns + 1000);
}

static long perfs_rate_limit(void)
{
	FILE *file = fopen("/proc/sys/kernel/perf_event_max_sample_rate", "r");
	long rate;

	if (!file || fscanf(file, "%ld", &rate) != 1)
		abort();
	fclose(file);
	return rate;
}

/* Perf lowers it for good if its handler takes more than 2.5 microseconds. */
TEST_F(borrowed, slow_samples_leave_perfs_rate_limit_alone)
{
	struct minipmu_config config = sampling(CYCLES, MILLION / 4, 0);
	long before = perfs_rate_limit();
	struct books books = {};
	char deep[65536];

	NEED("irq", "there is none to borrow");
	memset(deep, 0, sizeof(deep));
	asm volatile("" : : "r" (deep) : "memory");
	config.sampling.stack_bytes = 60000;
	self->meter = started(config);
	ASSERT_METER(self->meter);
	while (books.samples < 400) {
		spin(MILLION / 2);
		drain(self->meter, &books);
	}
	EXPECT_EQ(before, perfs_rate_limit());
}

TEST_F(borrowed, a_dummy_event_still_reports_mappings)
{
	struct perf_event_attr attr = PERF(.mmap = 1);
	struct perf_event_mmap_page *ring;

	self->meter = started(counting(MINIPMU_SCOPE_SELF, CYCLES));
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	ring = mmap(NULL, 2 * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
		    perf_on_thread(attr), 0);
	ASSERT_NE(MAP_FAILED, ring);
	ASSERT_EQ(0U, ring->data_head);
	ASSERT_NE(MAP_FAILED, mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	EXPECT_GT(ring->data_head, 0U);
	EXPECT_EQ(0U, result_of(self->meter).status);
}

TEST_F(borrowed, perf_works_again_after_the_last_close_and_after_rmmod)
{
	int unpinned = perf_on_thread(PERF());
	struct minipmu *first = started(sampling(CYCLES, MILLION, 0));
	struct minipmu *second = minipmu_open("cycles");

	ASSERT_METER(first);
	usleep(1000);
	minipmu_close(first);
	EXPECT_FALSE(perf_counts(unpinned));
	minipmu_close(second);
	usleep(20000);
	EXPECT_TRUE(perf_counts(unpinned));
	close(unpinned);

	ASSERT_EQ(0, system("rmmod minipmu"));
	EXPECT_TRUE(perf_counts(perf_on_thread(PERF())));
}

TEST_HARNESS_MAIN
