// SPDX-License-Identifier: GPL-2.0
/* What the library adds to the driver: names, sentences and the measuring helper. */
#include <pthread.h>
#include <semaphore.h>
#include <sys/resource.h>

#include "test.h"

#define ROUTINE_LENGTH 123

/* So many instructions more than a routine that only returns. */
static void known_routine(__attribute__((__unused__)) void *arg)
{
	asm volatile(".rept %c0\n\tnop\n\t.endr" : : "i" (ROUTINE_LENGTH));
}

/* Each call spins 1,000 longer than the one before, up to 4,000, and round again. */
static void varying_routine(void *calls)
{
	spin(1000 + (*(unsigned int *)calls)++ % 5 * 1000);
}

static struct minipmu *open_instructions(void)
{
	return minipmu_open(has("filter") ? "r08:u" : "r08");
}

TEST(the_helper_is_exact)
{
	struct minipmu_spread spread;
	struct minipmu *meter;

	NEED("instructions", "the routine is known in instructions");
	meter = open_instructions();
	ASSERT_EQ(0, minipmu_measure(meter, known_routine, NULL, 101, &spread, 1))
		TH_LOG("%s", minipmu_error());
	EXPECT_INSTRUCTIONS(spread.median, ROUTINE_LENGTH, ROUTINE_LENGTH);
	EXPECT_INSTRUCTIONS(spread.min, ROUTINE_LENGTH, ROUTINE_LENGTH);
}

TEST(the_helper_gives_the_spread)
{
	struct minipmu_spread spread;
	unsigned int calls = 0;

	NEED("instructions", "the routine is known in instructions");
	NEED("filter", "a tick would be the maximum");
	ASSERT_EQ(0, minipmu_measure(open_instructions(), varying_routine, &calls, 25, &spread, 1));
	EXPECT_GT(calls, 25U);
	EXPECT_INSTRUCTIONS(spread.min, 1000, 1050);
	EXPECT_INSTRUCTIONS(spread.median - spread.min, 2000, 2000);
	/* An interrupted direct read is followed by an ioctl. */
	EXPECT_INSTRUCTIONS(spread.max - spread.min, 4000, 4200);
}

TEST(the_helper_fills_only_the_spreads_asked_for)
{
	struct minipmu_spread spreads[2] = { [1] = { .min = 1, .median = 2, .max = 3 } };
	struct minipmu_config config = counting(MINIPMU_SCOPE_SELF, CYCLES);

	NEED("events", "the meter has a second event");
	config.events[config.nr_events++] = INCREMENTS;
	ASSERT_EQ(0, minipmu_measure(started(config), known_routine, NULL, 5, spreads, 1));
	EXPECT_TRUE(spreads[1].min == 1 && spreads[1].median == 2 && spreads[1].max == 3);
}

TEST(a_failed_open_explains_every_later_call)
{
	struct minipmu *meter = minipmu_open("cycles, no-such-event");
	struct minipmu_spread spread;
	uint64_t count;

	ASSERT_EQ(NULL, meter);
	EXPECT_EQ(-1, minipmu_start(meter));
	EXPECT_EQ(-1, minipmu_read(meter, &count, 1));
	EXPECT_EQ(-1, minipmu_measure(meter, known_routine, NULL, 1, &spread, 1));
	EXPECT_EQ(NULL, minipmu_next_sample(meter));
	minipmu_close(minipmu_open_process("cycles"));
	minipmu_close(meter);
	EXPECT_NE(NULL, strstr(minipmu_error(), "no-such-event"));
}

#define EXPECT_SENTENCE(error, call, words) do {				\
	EXPECT_ERRNO(error, call);						\
	EXPECT_NE(NULL, strstr(minipmu_error(), words))				\
		TH_LOG("%s", minipmu_error());					\
} while (0)

TEST(refusals_come_with_a_remedy)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_THREADS, CYCLES);
	struct minipmu *meter = minipmu_create(&config);
	struct minipmu_spread spread;
	struct minipmu_core core;
	uint64_t counts[2];

	ASSERT_METER(meter);
	EXPECT_SENTENCE(EINVAL, minipmu_read(meter, counts, 2), "ask for 1 to 1");
	EXPECT_SENTENCE(EINVAL, minipmu_read(meter, counts, 0), "ask for 1 to 1");
	EXPECT_SENTENCE(ESRCH, minipmu_add_thread(meter, 1 << 30, 0), "may have exited");
	EXPECT_SENTENCE(EINVAL, minipmu_add_cpu(meter, 0), "MINIPMU_SCOPE_CPUS");
	EXPECT_SENTENCE(ENXIO, minipmu_get_core(99999, &core), "no CPU 99999");
	EXPECT_SENTENCE(EINVAL, minipmu_measure(meter, known_routine, NULL, 0, &spread, 1),
			"cannot repeat");
	EXPECT_SENTENCE(EINVAL, minipmu_measure(meter, known_routine, NULL, 1, &spread, 2),
			"ask for 1 to 1");
	EXPECT_SENTENCE(EINVAL, minipmu_open_sampler("cycles", 0) ? 0 : -1, "period");
	EXPECT_SENTENCE(EINVAL, minipmu_open_profiler("cycles", 0) ? 0 : -1, "frequency");

	config.nr_events = MINIPMU_MAX_EVENTS;
	EXPECT_SENTENCE(has("events") ? ENOSPC : EIO, minipmu_create(&config) ? 0 : -1,
			has("events") ? "ask for fewer" : "minipmu check");
}

static bool is_cortex_a9(void)
{
	return (this_core().midr >> 4 & 0xfff) == 0xc09;
}

/* Directly where the board allows, by the short ioctl, and in full. */
static void expect_status(struct __test_metadata *_metadata, struct minipmu *meter,
			  unsigned int nr, int status)
{
	uint64_t counts[MINIPMU_MAX_EVENTS];

	EXPECT_EQ(status, minipmu_read(meter, counts, nr));
	EXPECT_EQ(status, minipmu_read_ioctl(meter, counts, nr));
	EXPECT_EQ(status, (int)result_of(meter).status);
}

/* QEMU's Cortex-A9 lacks the real one's event, and its other cores may lack theirs. */
TEST(zero_instructions_are_no_count)
{
	bool silent = has("emulated") && (is_cortex_a9() || !has("instructions"));
	int status = silent ? MINIPMU_STATUS_NOT_COUNTED : 0;
	bool direct = allows_direct_reads();
	struct minipmu_spread spreads[2];
	struct minipmu *meter;
	uint64_t counts[2];

	NEED("events", "dead counters are refused at once");
	if (this_core().pmu_version >= 3)
		NEED("instructions", "a PMUv3 without them is refused at once");
	meter = minipmu_open(has("filter") ? "cycles,instructions:u" : "cycles,instructions");
	ASSERT_EQ(0, minipmu_start(meter));
	EXPECT_EQ(direct && !silent, !minipmu_why_not_direct(meter));
	spin(MILLION);
	EXPECT_EQ(status, minipmu_read(meter, counts, 2));
	EXPECT_EQ(silent, !counts[1]);
	expect_status(_metadata, meter, 2, status);
	EXPECT_EQ(status, minipmu_measure(meter, known_routine, NULL, 5, spreads, 2));
	/* Whoever asks for the cycles alone gets no doubt with them. */
	EXPECT_EQ(0, minipmu_read(meter, counts, 1));
	minipmu_close(meter);

	meter = minipmu_open_sampler("instructions", MILLION);
	ASSERT_EQ(0, minipmu_start(meter));
	expect_status(_metadata, meter, 1, status);
	EXPECT_EQ(direct && !silent, !minipmu_why_not_direct(meter));
}

TEST(a_number_that_the_core_lacks_is_no_count)
{
	/* Arm's own cores, which have tables; none of them has this number. */
	int status = this_core().midr >> 24 == 'A' ? MINIPMU_STATUS_NOT_SUPPORTED : 0;
	struct minipmu *meter;

	NEED("events", "dead counters are refused at once");
	meter = minipmu_open("rfd");
	ASSERT_EQ(0, minipmu_start(meter));
	spin(MILLION);
	if (has("emulated"))
		expect_status(_metadata, meter, 1, status);
	else
		EXPECT_TRUE(count_of(meter) || result_of(meter).status == (uint32_t)status ||
			    system("minipmu list cycles | grep -q '^Events of Cortex'"));
}

TEST(an_event_that_did_not_happen_counts_zero)
{
	struct minipmu *meter;

	NEED("events", "dead counters are refused at once");
	meter = minipmu_open("r00");
	ASSERT_EQ(0, minipmu_start(meter));
	spin(MILLION);
	expect_status(_metadata, meter, 1, 0);
	EXPECT_EQ(0U, count_of(meter));
}

TEST(a_meter_that_never_ran_has_no_count)
{
	struct minipmu *meter;

	meter = minipmu_open("cycles");
	expect_status(_metadata, meter, 1, MINIPMU_STATUS_NOT_STARTED);
	minipmu_start(meter);
	minipmu_reset(meter);
	expect_status(_metadata, meter, 1, 0);
	minipmu_stop(meter);
	expect_status(_metadata, meter, 1, 0);
	minipmu_reset(meter);
	expect_status(_metadata, meter, 1, MINIPMU_STATUS_NOT_STARTED);
	ASSERT_EQ(0, ioctl(minipmu_fd(meter), MINIPMU_IOC_START, 0UL));
	expect_status(_metadata, meter, 1, 0);
}

TEST(a_meter_on_nothing_has_no_count)
{
	struct minipmu_config threads = counting(MINIPMU_SCOPE_THREADS, CYCLES);
	struct minipmu_config cpus = counting(MINIPMU_SCOPE_CPUS, CYCLES);
	struct minipmu *meter = minipmu_create(&cpus);

	ASSERT_EQ(0, minipmu_start(meter));
	expect_status(_metadata, meter, 1, MINIPMU_STATUS_NOT_STARTED);
	minipmu_close(meter);

	meter = minipmu_create(&threads);
	ASSERT_EQ(0, minipmu_start(meter));
	expect_status(_metadata, meter, 1, MINIPMU_STATUS_NOT_STARTED);
	/* A thread that is followed, and has done nothing yet, has a true zero. */
	ASSERT_EQ(0, minipmu_add_thread(meter, 0, MINIPMU_TARGET_ON_EXEC));
	expect_status(_metadata, meter, 1, 0);
	EXPECT_EQ(0U, count_of(meter));
}

static void *in_thread(void *(*routine)(void *), void *argument)
{
	void *problem = "no thread";
	pthread_t thread;

	if (!pthread_create(&thread, NULL, routine, argument))
		pthread_join(thread, &problem);
	return problem;
}

#define EXPECT_NO_PROBLEM(call) do {						\
	const char *problem = (call);						\
										\
	EXPECT_EQ(NULL, problem)						\
		TH_LOG("%s", problem);						\
} while (0)

static bool refused(int ret)
{
	return ret == -1 && errno == EPERM && strstr(minipmu_error(), "minipmu_open_process");
}

/* As if the meter were this thread's, and checking only the read, as the examples do. */
static void *measure_own_work(void *meter)
{
	struct minipmu_spread spread;
	uint64_t count;

	if (!refused(minipmu_measure(meter, known_routine, NULL, 5, &spread, 1)))
		return "measured a routine that the meter does not count";
	if (!refused(minipmu_reset(meter)) || !refused(minipmu_start(meter)))
		return "began a region";
	if (!refused(minipmu_stop(meter)) || !refused(minipmu_read(meter, &count, 1)))
		return "ended a region that never began";
	return count_of(meter) ? NULL : "could not ask for the opener's totals";
}

static void *watch_the_opener(void *meter)
{
	uint64_t count;

	if (minipmu_stop(meter) || minipmu_read(meter, &count, 1))
		return "could not stop and read";
	return count >= MILLION / 8 ? NULL : "did not get the opener's count";
}

TEST(another_thread_can_only_watch)
{
	struct minipmu *meter;
	pid_t child;

	meter = minipmu_open("cycles");
	ASSERT_EQ(0, minipmu_start(meter));
	spin(MILLION);
	EXPECT_NO_PROBLEM(in_thread(measure_own_work, meter));
	child = fork();
	if (!child)
		_exit(!!measure_own_work(meter));
	EXPECT_EQ(0, reap(child));
	expect_status(_metadata, meter, 1, 0);
	EXPECT_NO_PROBLEM(in_thread(watch_the_opener, meter));
}

static void *open_and_end(__attribute__((__unused__)) void *unused)
{
	struct minipmu *meter = minipmu_open("cycles");

	minipmu_start(meter);
	spin(MILLION);
	return meter;
}

/* Each thread is given the stack of the one before, and so the same pthread_t. */
TEST(a_thread_leaves_its_meter_to_nobody)
{
	struct minipmu *meter = in_thread(open_and_end, NULL);

	ASSERT_METER(meter);
	EXPECT_NO_PROBLEM(in_thread(measure_own_work, meter));
	EXPECT_NO_PROBLEM(in_thread(watch_the_opener, meter));
	minipmu_close(meter);
}

/* A robust mutex changes words of the thread's descriptor, where the read finds its token. */
TEST(a_robust_mutex_does_not_stop_direct_reads)
{
	pthread_mutexattr_t robust;
	pthread_mutex_t mutex;
	struct minipmu *meter;
	unsigned int direct = 0;
	uint64_t count;

	NEED_DIRECT();
	meter = minipmu_open("cycles");
	ASSERT_EQ(0, minipmu_start(meter));
	pthread_mutexattr_init(&robust);
	pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
	ASSERT_EQ(0, pthread_mutex_init(&mutex, &robust) ?: pthread_mutex_lock(&mutex));
	/* One can be interrupted, but not ten in a row. */
	for (int tries = 0; tries < 10; tries++)
		direct += minipmu_direct_read(meter, &count, 1);
	pthread_mutex_unlock(&mutex);
	EXPECT_GT(direct, 0U);
}

#define WORKERS		4
#define WORKER_LENGTH	(10 * MILLION)

static void *work_when_told(void *go)
{
	if (go)
		pthread_barrier_wait(go);
	spin(WORKER_LENGTH);
	return NULL;
}

static void work_in_a_new_thread(__attribute__((__unused__)) void *unused)
{
	in_thread(work_when_told, NULL);
}

static void *measure_a_new_thread(void *meter)
{
	struct minipmu_spread spread;

	if (minipmu_measure(meter, work_in_a_new_thread, NULL, 3, &spread, 1))
		return "could not measure";
	return spread.median >= WORKER_LENGTH * 3 / 4 ? NULL : "missed the routine's thread";
}

TEST(a_process_meter_counts_old_threads_and_new)
{
	pthread_t workers[WORKERS];
	struct minipmu *meter;
	pthread_barrier_t go;
	uint64_t count;

	NEED("instructions", "the work is known in instructions");
	pthread_barrier_init(&go, NULL, WORKERS + 1);
	for (int i = 0; i < WORKERS; i++)
		ASSERT_EQ(0, pthread_create(&workers[i], NULL, work_when_told, &go));
	meter = minipmu_open_process(has("filter") ? "r08:u" : "r08");
	ASSERT_METER(meter);
	ASSERT_EQ(0, minipmu_start(meter));
	work_when_told(&go);
	work_in_a_new_thread(NULL);
	for (int i = 0; i < WORKERS; i++)
		pthread_join(workers[i], NULL);
	ASSERT_EQ(0, minipmu_read(meter, &count, 1));
	EXPECT_INSTRUCTIONS(count, (WORKERS + 2) * WORKER_LENGTH, (WORKERS + 2.2) * WORKER_LENGTH);
	EXPECT_NO_PROBLEM(in_thread(measure_a_new_thread, meter));
}

/* Threads that each start the next and end. The last one says whether it is followed. */
FIXTURE(relay) {
	struct minipmu *meter;
	struct minipmu *held;	/* keeps the PMU, so that each open is quick */
	pthread_attr_t detached;
	sem_t finished;
	unsigned int escaped;
};

FIXTURE_SETUP(relay)
{
	NEED("smp", "the threads must run while they are listed");
	self->held = minipmu_open("cycles");
	pthread_attr_init(&self->detached);
	pthread_attr_setdetachstate(&self->detached, PTHREAD_CREATE_DETACHED);
	sem_init(&self->finished, 0, 0);
}

FIXTURE_TEARDOWN(relay)
{
	minipmu_close(self->held);
}

static void *run_a_leg(void *argument)
{
	__auto_type relay = (FIXTURE_DATA(relay) *)argument;
	struct minipmu *meter = __atomic_load_n(&relay->meter, __ATOMIC_ACQUIRE);
	pthread_t next;

	if (!meter) {
		while (pthread_create(&next, &relay->detached, run_a_leg, relay))
			sched_yield();
		return NULL;
	}
	if (!minipmu_add_thread(meter, 0, 0) || errno != EEXIST)
		__atomic_add_fetch(&relay->escaped, 1, __ATOMIC_RELAXED);
	sem_post(&relay->finished);
	return NULL;
}

TEST_F_TIMEOUT(relay, a_process_meter_catches_threads_born_as_it_opens, 300)
{
	pthread_t first;

	for (int round = 0; round < 10; round++) {
		struct minipmu *meter;

		self->meter = NULL;
		for (int i = 0; i < WORKERS; i++)
			ASSERT_EQ(0, pthread_create(&first, &self->detached, run_a_leg, self));
		meter = minipmu_open_process("cycles");
		ASSERT_METER(meter);
		__atomic_store_n(&self->meter, meter, __ATOMIC_RELEASE);
		for (int i = 0; i < WORKERS; i++)
			sem_wait(&self->finished);
		minipmu_close(meter);
	}
	EXPECT_EQ(0U, self->escaped);
}

TEST(a_process_meter_refuses_the_proc_of_another_namespace)
{
	pid_t child;

	NEED("namespaces", "the child is given a pid namespace");
	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	child = fork();
	if (!child)
		_exit(minipmu_open_process("cycles") || !strstr(minipmu_error(), "mount /proc"));
	EXPECT_EQ(0, reap(child));
}

TEST(a_ring_has_a_default_size)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_SELF, CYCLES);
	struct minipmu_ring_info ring = { .cpu = 0 };
	struct minipmu *meter;

	config.sampling.period = MILLION;
	meter = started(config);
	ASSERT_METER(meter);
	spin_for_ms(100);
	EXPECT_NE(NULL, minipmu_next_sample(meter));
	ASSERT_EQ(0, ioctl(minipmu_fd(meter), MINIPMU_IOC_RING, &ring));
	EXPECT_EQ(getpagesize() + 8192 * sizeof(struct minipmu_sample), ring.mmap_bytes);
}

/* A loop that lasts one period: on a grid, all its samples would fall in the same half. */
TEST(a_profile_does_not_fall_into_step_with_a_loop)
{
	struct minipmu *meter = minipmu_open_profiler("cycles", 1000);
	const struct minipmu_sample *sample;
	unsigned int halves[2] = {};

	ASSERT_EQ(0, minipmu_start(meter));
	spin_for_ms(400);
	minipmu_stop(meter);
	while ((sample = minipmu_next_sample(meter)))
		halves[sample->time_ns % MILLION < MILLION / 2]++;
	EXPECT_WITHIN(halves[0] + halves[1], has("exact") ? 390 : 100, 500);
	EXPECT_WITHIN(100 * halves[0], 30 * (halves[0] + halves[1]), 70 * (halves[0] + halves[1]));
}

/* Returns what went wrong, or NULL. */
static void *use_own_meter(void *name)
{
	for (int i = 0; i < 20; i++) {
		struct minipmu *meter = minipmu_open("cycles");
		uint64_t count;

		if (minipmu_open(name))
			return "a made-up event opened";
		minipmu_start(meter);
		sched_yield();
		if (minipmu_read(meter, &count, 1) || !count)
			return "no count";
		minipmu_close(meter);
		if (!strstr(minipmu_error(), name))
			return "another thread's sentence";
	}
	return NULL;
}

TEST(threads_do_not_mix)
{
	static char names[][8] = { "alpha", "bravo", "charlie", "delta" };
	struct minipmu *held = minipmu_open("cycles");
	pthread_t threads[ARRAY_SIZE(names)];
	void *problem;

	ASSERT_METER(held);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, use_own_meter, names[i]));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		pthread_join(threads[i], &problem);
		EXPECT_EQ(NULL, problem)
			TH_LOG("%s", (char *)problem);
	}
}

TEST(a_meter_needs_no_file_but_its_own)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_SELF, CYCLES);
	const struct minipmu_record *record;
	struct minipmu_usage usage;
	int first_free = dup(0);
	struct minipmu *meter;

	close(first_free);
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &(struct rlimit){ first_free + 1, first_free + 1 }));
	config.sampling.period = MILLION;
	meter = started(config);
	ASSERT_METER(meter);
	spin_for_ms(100);
	expect_status(_metadata, meter, 1, 0);
	EXPECT_EQ(0, minipmu_get_usage(meter, &usage));
	EXPECT_STREQ("CPU_CYCLES", minipmu_event_name(meter, 0));
	record = minipmu_next_record(meter);
	EXPECT_TRUE(record && record->type == MINIPMU_RECORD_SAMPLE);
}

TEST(closing_gives_everything_back)
{
	int first_free = dup(0);
	char line[256];
	FILE *maps;

	close(first_free);
	minipmu_close(minipmu_open_sampler("cycles", MILLION));
	EXPECT_EQ(first_free, dup(0));
	maps = fopen("/proc/self/maps", "r");
	while (fgets(line, sizeof(line), maps))
		EXPECT_EQ(NULL, strstr(line, MINIPMU_DEVICE));
	fclose(maps);
}

TEST_HARNESS_MAIN
