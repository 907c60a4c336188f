// SPDX-License-Identifier: GPL-2.0
/* What the driver tells of the sampled threads' names and mappings. */
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>

#include "device.h"
#include "test.h"

#define PROGRAM_BYTES	(4 << 20)
#define TURNS		8

static union {
	struct minipmu_news news;
	char room[MINIPMU_MAX_NEWS_BYTES];
} told;

static bool read_news(struct minipmu *meter)
{
	return read(minipmu_fd(meter), &told, sizeof(told)) > 0;
}

static struct minipmu *start_with_news(enum minipmu_scope scope)
{
	struct minipmu_config config = sampling_cycles(scope, MINIPMU_SAMPLING_NEWS);

	if (scope == MINIPMU_SCOPE_THREADS)
		config.flags = MINIPMU_CONFIG_INHERIT;
	return started(config);
}

/* It refers to nothing else, and so runs at any address. */
static __attribute__((__noipa__)) void count_down(volatile unsigned int passes)
{
	while (passes)
		passes--;
}

static int copy_of_this_program(const char *name)
{
	int copy = memfd_create(name, 0);

	sendfile(copy, open("/proc/self/exe", O_RDONLY), NULL, PROGRAM_BYTES);
	return copy;
}

static void run_copy_at(char *address, int copy)
{
	/* On a debug kernel, samples are so slow that the rate limit leaves few. */
	uint64_t end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + (has("debug") ? 200 : 10) * MILLION;
	/* The program's headers are in its first page. */
	size_t offset = (uintptr_t)count_down - (getauxval(AT_PHDR) & -getpagesize());

	if (mmap(address, PROGRAM_BYTES, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, copy,
		 0) != address)
		abort();
	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
		((void (*)(unsigned int))(address + offset))(200000);
}

/* Neither the address nor the size gives the change away, and /proc has nothing left. */
TEST(two_files_take_turns_at_one_address_in_a_child_that_is_gone)
{
	static const char * const names[] = { "/memfd:even (deleted)", "/memfd:odd (deleted)" };
	int copies[] = { copy_of_this_program("even"), copy_of_this_program("odd") };
	char *address = mmap(NULL, PROGRAM_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint64_t *ends_ns = mmap(NULL, TURNS * sizeof(*ends_ns), PROT_READ | PROT_WRITE,
				 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct minipmu *meter = start_with_news(MINIPMU_SCOPE_THREADS);
	uint64_t program_bytes = lseek(copies[0], 0, SEEK_END);
	unsigned int turn = 0, right = 0, wrong = 0;
	const struct minipmu_sample *sample;
	char mapped[64] = "";
	bool more;
	pid_t child;

	ASSERT_METER(meter);
	child = fork();
	for (; !child && turn < TURNS; turn++) {
		run_copy_at(address, copies[turn % 2]);
		ends_ns[turn] = clock_ns(CLOCK_MONOTONIC);
	}
	if (!child)
		_exit(0);
	ASSERT_EQ(0, reap(child));
	minipmu_stop(meter);

	for (more = read_news(meter); (sample = minipmu_next_sample(meter));) {
		for (; more && told.news.time_ns <= sample->time_ns; more = read_news(meter))
			if (told.news.start == (uintptr_t)address) {
				EXPECT_EQ((uint32_t)child, told.news.pid);
				EXPECT_EQ((uint64_t)PROGRAM_BYTES, told.news.bytes);
				EXPECT_EQ(program_bytes, told.news.file_bytes);
				snprintf(mapped, sizeof(mapped), "%.63s", told.news.name);
			}
		while (turn < TURNS - 1 && sample->time_ns > ends_ns[turn])
			turn++;
		if (sample->ip - (uintptr_t)address < PROGRAM_BYTES)
			++*(strcmp(mapped, names[turn % 2]) ? &wrong : &right);
	}
	EXPECT_GT(right, 4U * TURNS);
	/* A worker that is held up sees the next file already. */
	EXPECT_LE(wrong, has("steady") ? (unsigned int)leeway(right) : right / 4);
}

TEST(only_a_change_is_news)
{
	struct minipmu *meter = start_with_news(MINIPMU_SCOPE_SELF);
	const struct minipmu_sample *sample;
	unsigned int flagged = 0, samples = 0;

	ASSERT_METER(meter);
	spin_for_ms(20);
	EXPECT_EQ(1, poll(&(struct pollfd){ minipmu_fd(meter), .events = POLLIN }, 1, 10000));
	ASSERT_TRUE(read_news(meter));
	EXPECT_EQ(MINIPMU_RECORD_NAME, told.news.record.type);
	EXPECT_EQ(MINIPMU_NAME_NEW_PROGRAM, told.news.record.flags);
	while (read_news(meter) || minipmu_next_sample(meter))
		;

	ASSERT_EQ(0, prctl(PR_SET_NAME, "renamed"));
	spin_for_ms(50);
	ASSERT_TRUE(read_news(meter));
	EXPECT_STREQ("renamed", told.news.name);
	EXPECT_EQ(0, told.news.record.flags);
	EXPECT_EQ((uint32_t)gettid(), told.news.tid);
	EXPECT_FALSE(read_news(meter));
	EXPECT_EQ(0, events_now(minipmu_fd(meter)));
	for (; (sample = minipmu_next_sample(meter)); samples++)
		flagged += !!(sample->record.flags & MINIPMU_SAMPLE_NEWS);
	EXPECT_WITHIN(flagged, 1, samples / 8);
}

TEST(a_real_time_reader_need_not_wait_for_the_worker)
{
	struct minipmu *meter;

	ASSERT_EQ(0, sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	meter = start_with_news(MINIPMU_SCOPE_SELF);
	ASSERT_METER(meter);
	spin_for_ms(20);
	EXPECT_TRUE(read_news(meter));
}

TEST(a_bad_read_loses_nothing)
{
	struct minipmu *meter = start_with_news(MINIPMU_SCOPE_SELF);
	void *nowhere = mmap(NULL, sizeof(told), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	ASSERT_METER(meter);
	spin_for_ms(20);
	EXPECT_ERRNO(EINVAL, read(minipmu_fd(meter), &told, MINIPMU_MAX_NEWS_BYTES - 1));
	EXPECT_ERRNO(EFAULT, read(minipmu_fd(meter), nowhere, sizeof(told)));
	ASSERT_TRUE(read_news(meter));
	EXPECT_EQ(MINIPMU_NAME_NEW_PROGRAM, told.news.record.flags);
	EXPECT_EQ(MINIPMU_RECORD_NAME, told.news.record.type);
}

TEST(news_that_does_not_fit_is_said_to_be_lost)
{
	int copy = copy_of_this_program("many");
	struct minipmu *meter;

	for (int i = 0; i < 5000; i++)
		ASSERT_NE(MAP_FAILED, mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, copy, 0));
	meter = start_with_news(MINIPMU_SCOPE_SELF);
	ASSERT_METER(meter);
	spin_for_ms(5);
	minipmu_stop(meter);
	ASSERT_TRUE(read_news(meter));
	EXPECT_GT(told.news.lost, 0U);
	ASSERT_TRUE(read_news(meter));
	EXPECT_EQ(0U, told.news.lost);
}

TEST_HARNESS_MAIN
