// SPDX-License-Identifier: GPL-2.0
/* Reads with no system call: right under every disturbance, and never a SIGILL. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "books.h"

#define READERS		3
#define READS_PER_CHECK	1000

/* Cycles twice: once on the cycle counter, and once behind PMSELR. */
static struct minipmu_config direct_config(void)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_SELF, CYCLES);

	config.flags = MINIPMU_CONFIG_DIRECT;
	config.nr_events = 2;
	config.events[1] = this_core().flags & MINIPMU_CORE_SPARE_CYCLES ? CYCLES : INSTRUCTIONS;
	return config;
}

/* Whether a read, by whichever path, lies between two through the driver. */
static bool read_is_right(struct minipmu *meter)
{
	uint64_t before[2], value[2], after[2];

	return !minipmu_read_ioctl(meter, before, 2) && !minipmu_read(meter, value, 2) &&
	       !minipmu_read_ioctl(meter, after, 2) &&
	       before[0] <= value[0] && value[0] <= after[0] &&
	       before[1] <= value[1] && value[1] <= after[1];
}

static bool reads_directly(struct minipmu *meter)
{
	uint64_t counts[2];

	/* One can be interrupted, but not ten in a row. */
	for (int tries = 0; tries < 10; tries++)
		if (minipmu_direct_read(meter, counts, 2))
			return !minipmu_why_not_direct(meter);
	return false;
}

static bool falls_back(struct minipmu *meter, const char *reason)
{
	const char *why = minipmu_why_not_direct(meter);

	return why && strstr(why, reason) && !reads_directly(meter) && read_is_right(meter);
}

static sigjmp_buf escape;

static void escape_sigill(int signal)
{
	siglongjmp(escape, signal);
}

static bool has_access(void)
{
	unsigned long cycles;

	signal(SIGILL, escape_sigill);
	if (sigsetjmp(escape, 1))
		return false;
	minipmu_asm_get(MINIPMU_GET_CYCLES, cycles);
	return true;
}

static void *read_from_another_thread(void *meter)
{
	return falls_back(meter, "another thread") && !has_access() ? meter : NULL;
}

TEST(only_the_owner_has_access)
{
	struct minipmu *meter;
	pthread_t thread;
	void *result;
	pid_t child;

	NEED("kernel-events", "one of the reads is of an event counter");
	NEED_DIRECT();
	ASSERT_TRUE(move_to(0, 0));
	EXPECT_FALSE(has_access());
	meter = started(direct_config());
	ASSERT_METER(meter);
	EXPECT_TRUE(reads_directly(meter));

	pthread_create(&thread, NULL, read_from_another_thread, meter);
	pthread_join(thread, &result);
	EXPECT_EQ(meter, result);

	/* Not fork(), so that no handler of the C library's can help. */
	child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
	if (!child)
		_exit(!falls_back(meter, "forked") || has_access());
	EXPECT_EQ(0, reap(child));

	minipmu_stop(meter);
	EXPECT_TRUE(has_access());
	EXPECT_TRUE(falls_back(meter, "stopped"));
	minipmu_start(meter);
	EXPECT_TRUE(reads_directly(meter));
	EXPECT_TRUE(read_is_right(meter));

	minipmu_close(meter);
	EXPECT_FALSE(has_access());
}

static void *open_and_exit(__attribute__((__unused__)) void *unused)
{
	return started(direct_config());
}

/* The second thread is given the first one's stack, and so its address. */
TEST(a_new_thread_is_not_taken_for_a_dead_one)
{
	void *meter, *result;
	pthread_t thread;

	NEED("kernel-events", "one of the reads is of an event counter");
	NEED_DIRECT();
	pthread_create(&thread, NULL, open_and_exit, NULL);
	pthread_join(thread, &meter);
	ASSERT_METER(meter);
	pthread_create(&thread, NULL, read_from_another_thread, meter);
	pthread_join(thread, &result);
	EXPECT_EQ(meter, result);
}

TEST(only_armv7_needs_privilege_or_the_parameter)
{
	NEED("kernel-events", "one of the reads is of an event counter");
	NEED_DIRECT();
	ASSERT_EQ(0, chmod(MINIPMU_DEVICE, 0666));
	for (int allowed = 0; allowed < 2; allowed++) {
		struct minipmu *meter;
		pid_t child;

		ASSERT_TRUE(write_file(PARAMETERS "user_access", "%d", allowed));
		child = fork();
		if (!child) {
			meter = setuid(1000) ? NULL : started(direct_config());
			if (allowed || has("pmuv3"))
				_exit(!reads_directly(meter) || !read_is_right(meter));
			_exit(!falls_back(meter, "user_access=1") || has_access());
		}
		EXPECT_EQ(0, reap(child));
	}
	EXPECT_TRUE(write_file(PARAMETERS "user_access", "0"));
	EXPECT_EQ(0, chmod(MINIPMU_DEVICE, 0600));
}

TEST(an_unprivileged_reader_sees_nothing_of_the_past)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_SELF, INCREMENTS);
	struct minipmu *cpus;
	unsigned long cycles;
	uint64_t count;
	int fd;

	NEED("kernel-events", "the reader's own event needs a counter");
	NEED_DIRECT();
	ASSERT_TRUE(write_file(PARAMETERS "user_access", "1"));
	ASSERT_TRUE(move_to(0, 0));
	cpus = started(counting(MINIPMU_SCOPE_CPUS, CYCLES));
	ASSERT_METER(cpus);
	fd = open(MINIPMU_DEVICE, O_RDWR);
	while ((count = result_on(cpus, 0).counts[0]) < 200 * MILLION)
		spin(10 * MILLION);

	ASSERT_EQ(0, setuid(1000));
	config.flags = MINIPMU_CONFIG_DIRECT;
	ASSERT_EQ(0, ioctl(fd, MINIPMU_IOC_CONFIG, &config));
	minipmu_asm_get(MINIPMU_GET_CYCLES, cycles);
	EXPECT_LT((uint32_t)cycles, 100 * MILLION);
	/* The CPU meter has not lost its count over it. */
	EXPECT_WITHIN(result_on(cpus, 0).counts[0], count, count + 1000 * MILLION);
}

TEST(a_writer_spoils_nothing_after_it)
{
	NEED("arm", "only ARMv7 lets a reader write");
#ifdef __arm__
	struct minipmu *meter;
	uint64_t count;
	pid_t child;

	NEED_DIRECT();
	ASSERT_TRUE(move_to(0, 0));
	meter = started(counting(MINIPMU_SCOPE_SELF, CYCLES));
	ASSERT_METER(meter);
	child = fork();
	if (!child) {
		struct minipmu *own = minipmu_open("cycles");

		/* Stop the PMU, and then have it count cycles in 64s. */
		if (own && !has("pmuv3"))
			asm volatile("mcr p15, 0, %0, c9, c12, 0" : : "r" (8));
		_exit(!own);
	}
	ASSERT_EQ(0, reap(child));
	minipmu_reset(meter);
	spin(10 * MILLION);
	EXPECT_EQ(0, minipmu_read(meter, &count, 1));
	EXPECT_GE(count, 10 * MILLION / 4);
#endif
}

TEST(across_power_down)
{
	struct minipmu *meter;

	NEED("test-build", "no emulated board powers a core down");
	NEED("cpu-pm", "that is how a driver hears of it");
	NEED("kernel-events", "one of the reads is of an event counter");
	NEED_DIRECT();
	meter = started(direct_config());
	ASSERT_METER(meter);
	for (int i = 0; i < 20; i++) {
		uint64_t before[2], after[2];

		ASSERT_EQ(0, minipmu_read(meter, before, 2));
		ASSERT_EQ(0, ioctl(minipmu_fd(meter), MP_TEST_IOC_POWER_DOWN, 0));
		ASSERT_TRUE(reads_directly(meter));
		ASSERT_EQ(0, minipmu_read(meter, after, 2));
		/* The registers were left over 10^9 away from their values. */
		EXPECT_WITHIN(after[0] - before[0], 0, 500 * MILLION);
		EXPECT_WITHIN(after[1] - before[1], 0, 500 * MILLION);
	}
}

struct reader {
	pthread_t thread;
	pid_t tid;
	bool done;
	const char *problem;
	uint64_t reads, direct, signals, samples, cycles;
};

static __thread struct minipmu *own_meter;
static __thread struct reader *own_reader;

/* This moves PMSELR under the read that it interrupts. */
static void read_in_handler(__attribute__((__unused__)) int signal)
{
	if (!own_meter)
		return;
	if (!read_is_right(own_meter))
		own_reader->problem = "a read in a signal handler was wrong";
	own_reader->signals++;
}

static const char *read_a_batch(struct reader *reader, uint64_t *last)
{
	uint64_t value[2];

	if (minipmu_read_ioctl(own_meter, value, 2) || value[0] < last[0] || value[1] < last[1])
		return "the ioctl gave less than the direct read before it";
	for (int i = 0; i < READS_PER_CHECK; i++) {
		memcpy(last, value, sizeof(value));
		if (minipmu_direct_read(own_meter, value, 2))
			reader->direct++;
		else if (minipmu_read_ioctl(own_meter, value, 2))
			return "the counts were in doubt";
		if (value[0] < last[0] || value[1] < last[1])
			return "a value went backwards";
		reader->reads++;
	}
	memcpy(last, value, sizeof(value));
	return NULL;
}

static uint64_t wanted_reads(void)
{
	return getenv("READS") ? strtoull(getenv("READS"), NULL, 0) : 10 * MILLION;
}

/* The sampled counter is armed just short of zero, so it wraps at every sample. */
static void *read_many(void *argument)
{
	struct minipmu_config config = direct_config();
	uint64_t last[2] = {}, wanted = wanted_reads();
	struct reader *reader = argument;
	struct books books = {};
	const char *problem;

	config.sampling = sampling(CYCLES, MILLION, 0).sampling;
	own_reader = reader;
	own_meter = started(config);
	problem = own_meter ? NULL : "no meter";
	__atomic_store_n(&reader->tid, gettid(), __ATOMIC_RELEASE);

	while (!problem && reader->direct < wanted && reader->reads < 2 * wanted) {
		problem = read_a_batch(reader, last);
		drain(own_meter, &books);
	}
	if (problem)
		reader->problem = problem;
	reader->samples = books.samples;
	reader->cycles = last[0];
	__atomic_store_n(&reader->done, true, __ATOMIC_RELEASE);
	return NULL;
}

static pid_t start_busy_perf(void)
{
	pid_t child = fork();

	if (child)
		return child;
	setpgid(0, 0);
	execlp("sh", "sh", "-c", "while perf stat -a -I 10 -e cycles,r08,r08 sleep 1; do :; "
	       "done >/dev/null 2>&1", NULL);
	_exit(127);
}

FIXTURE(storm) {
	pid_t perf;
};

FIXTURE_SETUP(storm)
{
	NEED("kernel-events", "one of the reads is of an event counter");
	NEED("smp", "the readers are made to migrate");
	NEED_DIRECT();
	signal(SIGUSR1, read_in_handler);
	self->perf = has("perf") ? start_busy_perf() : 0;
}

FIXTURE_TEARDOWN(storm)
{
	if (self->perf)
		kill(-self->perf, SIGKILL);
}

TEST_F_TIMEOUT(storm, millions_of_reads, 850)
{
	struct reader readers[READERS] = {};
	unsigned int moves = 0, left = READERS;

	for (int i = 0; i < READERS; i++)
		ASSERT_EQ(0, pthread_create(&readers[i].thread, NULL, read_many, &readers[i]));
	while (left) {
		left = 0;
		for (struct reader *reader = readers; reader < readers + READERS; reader++) {
			pid_t tid = __atomic_load_n(&reader->tid, __ATOMIC_ACQUIRE);

			left += !__atomic_load_n(&reader->done, __ATOMIC_ACQUIRE);
			if (tid && move_to(tid, random() % online_cpus()))
				moves += !tgkill(getpid(), tid, SIGUSR1);
			usleep(1000);
		}
	}

	for (struct reader *reader = readers; reader < readers + READERS; reader++) {
		pthread_join(reader->thread, NULL);
		TH_LOG("%" PRIu64 " of %" PRIu64 " reads direct, %" PRIu64 " signals, %" PRIu64
		       " samples, %" PRIu64 " cycles", reader->direct, reader->reads,
		       reader->signals, reader->samples, reader->cycles);
		EXPECT_EQ(NULL, reader->problem)
			TH_LOG("%s", reader->problem);
		EXPECT_GE(reader->direct, wanted_reads());
		EXPECT_GT(reader->direct, reader->reads * 0.98);
		EXPECT_GT(reader->signals, 0U);
		EXPECT_GT(reader->samples, 0U);
	}
	EXPECT_GT(moves, 10U);
	if (self->perf)
		EXPECT_EQ(0, waitpid(self->perf, NULL, WNOHANG))
			TH_LOG("perf has stopped");
}

TEST_HARNESS_MAIN
