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

/* A task with a user-readable perf event makes the PMUv3 driver zero our counters. */
TEST_F(borrowed, perf_user_access_cannot_inflate_a_count)
{
	struct minipmu_result raw = { .cpu = MINIPMU_ALL_CPUS };
	uint64_t count;

	NEED("user-sysctl", "that is what it turns on");
	self->meter = started(counting(MINIPMU_SCOPE_SELF, CYCLES));
	ASSERT_METER(self->meter);
	ASSERT_TRUE(write_file(USER_ACCESS, "1"));
	EXPECT_EQ((uint32_t)MINIPMU_STATUS_DISTURBED, result_of(self->meter).status);
	EXPECT_EQ(MINIPMU_STATUS_DISTURBED, minipmu_read(minipmu_open("cycles"), &count, 1));

	ASSERT_LE(0, perf_on_thread(PERF(.config1 = 2)));
	for (int i = 0; i < 20; i++) {
		spin(MILLION);
		usleep(1000);
	}
	ASSERT_EQ(0, ioctl(minipmu_fd(self->meter), MINIPMU_IOC_READ, &raw));
	EXPECT_EQ((uint32_t)MINIPMU_STATUS_DISTURBED, raw.status);
	/* No core runs at 5 GHz, and one wrong difference would add about 2^32. */
	EXPECT_LT(raw.counts[0], 5 * raw.running_ns);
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
