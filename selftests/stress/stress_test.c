// SPDX-License-Identifier: GPL-2.0
/*
 * Everything at once. Nothing may warn, leak, hang or leave the PMU changed.
 *
 *   STRESS_SECONDS=10   how long the crowd runs, in all
 *   STRESS_RELOADS=100  how often the module is unloaded and loaded, in all
 *   STRESS_THREADS=2000 in one process
 *   STRESS_SEED=1       fixes each process's choices, though not their timing
 *
 * The module cannot be unloaded while a file is open. So each round of the
 * whole crowd is followed by its share of reloads, among those who let go.
 */
#include "test.h"

#include "bout.h"
#include "caller.h"
#include "system.h"
#include "tools.h"
#include "witness.h"

#define ROUND_SECONDS	600
/* A bout that takes this long has hung. */
#define HUNG_SECONDS	1200
#define A_DAY		86400
#define PMCR_ENABLE	1

enum phase { CROWD = 1, RELOADS = 2 };

static const struct actor {
	const char *name;
	void (*bout)(void);
	unsigned int phases;
	const char *needs;
} actors[] = {
	{ "forks", bout_of_forks, CROWD, "cycles" },
	{ "threads", bout_of_threads, CROWD, "cycles" },
	{ "killed tools", bout_of_killing_the_tool, CROWD, "cycles" },
	{ "killed targets", bout_of_killing_the_target, CROWD, "cycles" },
	{ "kernel regions", bout_of_kernel_regions, CROWD, "test-build" },
	{ "random calls", bout_of_calls, CROWD, "cycles" },
	{ "races", bout_of_races, CROWD, "cycles" },
	{ "no memory", bout_of_no_memory, CROWD, "debug" },
	{ "counting", bout_of_counting, CROWD, "test-build" },
	{ "sampling", bout_of_sampling, CROWD, "cycles" },
	{ "hotplug", bout_of_hotplug, CROWD, "hotplug" },
	{ "perf", bout_of_perf, CROWD, "perf" },
	{ "rare hotplug", bout_of_rare_hotplug, RELOADS, "hotplug" },
	{ "pinned perf", bout_of_pinned_perf, RELOADS, "perf" },
	{ "visits", bout_of_visits, RELOADS, "cycles" },
};

static struct stage {
	bool over;
	pid_t pids[ARRAY_SIZE(actors)];
	unsigned int bouts[ARRAY_SIZE(actors)];
} *stage;

static void act(size_t actor)
{
	do {
		alarm(HUNG_SECONDS);
		actors[actor].bout();
		stage->bouts[actor]++;
	} while (!__atomic_load_n(&stage->over, __ATOMIC_RELAXED));
	_exit(0);
}

static bool takes_part(const struct actor *actor, enum phase phase)
{
	return actor->phases & phase && has(actor->needs) &&
	       (actor->bout != bout_of_counting || has("kernel-events"));
}

static void begin_phase(enum phase phase)
{
	stage->over = false;
	for (size_t i = 0; i < ARRAY_SIZE(actors); i++) {
		unsigned int own_seed = random_word();
		pid_t child = 0;

		if (takes_part(&actors[i], phase)) {
			child = fork();
			CHECK(child >= 0);
			if (!child) {
				seed = own_seed;
				act(i);
			}
		}
		stage->pids[i] = child;
	}
}

static void end_phase(struct __test_metadata *_metadata)
{
	int status;

	__atomic_store_n(&stage->over, true, __ATOMIC_RELAXED);
	for (size_t i = 0; i < ARRAY_SIZE(actors); i++) {
		if (!stage->pids[i])
			continue;
		ASSERT_LT(0, waitpid(stage->pids[i], &status, 0));
		EXPECT_EQ(0, status)
			TH_LOG("%s: %s after %u bouts", actors[i].name,
			       status == SIGALRM ? "hung" : "failed", stage->bouts[i]);
	}
}

/* Waits for any meters that are still closing. */
static void reload(struct __test_metadata *_metadata)
{
	uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + HUNG_SECONDS * 1000 * MILLION;
	bool test_build = has("test-build");
	int err;

	while ((err = unload_module()) == EWOULDBLOCK && clock_ns(CLOCK_MONOTONIC) < deadline)
		usleep(any_size(14));
	ASSERT_EQ(0, err);
	ASSERT_EQ(0, load_module(test_build, getenv("PARAMS") ?: ""));
}

static bool file_mentions(const char *path, const char *word)
{
	FILE *file = fopen(path, "r");
	bool found = false;
	char line[512];

	CHECK(file);
	while (fgets(line, sizeof(line), file))
		found |= !!strstr(line, word);
	fclose(file);
	return found;
}

static int module_users(void)
{
	int fd = open("/sys/module/minipmu/refcnt", O_RDONLY);
	char text[16] = {};

	CHECK(read(fd, text, sizeof(text) - 1) > 0);
	close(fd);
	return atoi(text);
}

struct registers {
	int pmcr, enables, interrupts, userenr;
};

/* Moves the caller to @cpu. All zero but in a test build. */
static struct registers registers_of(unsigned int cpu)
{
	struct registers registers = {};
	int fd = open_device();

	CHECK(fd >= 0 && move_to(0, cpu));
	if (has("test-build"))
		registers = (struct registers){
			ioctl(fd, MP_TEST_IOC_REGISTER, MP_TEST_PMCR),
			ioctl(fd, MP_TEST_IOC_REGISTER, MP_TEST_ENABLES),
			ioctl(fd, MP_TEST_IOC_REGISTER, MP_TEST_INTERRUPTS),
			ioctl(fd, MP_TEST_IOC_REGISTER, MP_TEST_USERENR),
		};
	close(fd);
	return registers;
}

static void expect_registers(struct __test_metadata *_metadata, struct registers wanted,
			     struct registers now)
{
	EXPECT_EQ(wanted.pmcr, now.pmcr);
	EXPECT_EQ(wanted.enables, now.enables);
	EXPECT_EQ(wanted.interrupts, now.interrupts);
	EXPECT_EQ(wanted.userenr, now.userenr);
}

/*
 * A core may have lost power since @before. The kernel's driver then writes every
 * register. Without it the PMU comes back off and closed, and the rest is UNKNOWN.
 */
static void expect_pmu_as(struct __test_metadata *_metadata, struct registers before,
			  struct registers now)
{
	if (has("borrow") || now.pmcr & PMCR_ENABLE)
		expect_registers(_metadata, before, now);
	else
		EXPECT_EQ(0, now.userenr & ~before.userenr);
}

/* On the caller's CPU: a pinned event gets the PMU, counts, and interrupts if it can. */
static void expect_perf_to_work(struct __test_metadata *_metadata)
{
	struct perf_event_attr attr = { .pinned = 1, .sample_period = MILLION, .wakeup_events = 1 };
	int fd = open_perf(attr, 0, -1);
	void *buffer = mmap(NULL, 2 * getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	uint64_t count = 0;

	ASSERT_NE(MAP_FAILED, buffer);
	spin_for_ms(50);
	EXPECT_EQ(8, read(fd, &count, sizeof(count)));
	EXPECT_LT(MILLION, count);
	if (has("irq"))
		EXPECT_LT(0U, ((struct perf_event_mmap_page *)buffer)->data_head);
	munmap(buffer, 2 * getpagesize());
	close(fd);
}

/* How things were before the test. */
struct baseline {
	struct registers registers[CPU_SETSIZE];
	cpu_set_t cpus;
};

FIXTURE(stress) {
	struct baseline before;
};

FIXTURE_SETUP(stress)
{
	seed = setting("STRESS_SEED", 1);
	stage = mmap(NULL, sizeof(*stage), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		     -1, 0);
	ASSERT_NE(MAP_FAILED, stage);
	ASSERT_EQ(0, sched_getaffinity(0, sizeof(cpu_set_t), &self->before.cpus));
	for (unsigned int cpu = 0; cpu < online_cpus(); cpu++)
		self->before.registers[cpu] = registers_of(cpu);
	sched_setaffinity(0, sizeof(cpu_set_t), &self->before.cpus);
}

/* With no meter open, nothing is left of any, and the PMU is as it was. */
static void expect_no_trace(struct __test_metadata *_metadata, const struct baseline *baseline)
{
	for (int tries = 50; tries && module_users(); tries--)
		usleep(100000);
	EXPECT_EQ(0, module_users());
	EXPECT_FALSE(file_mentions("/proc/vmallocinfo", "[minipmu]"));

	for (unsigned int cpu = 0; cpu < online_cpus(); cpu++) {
		expect_pmu_as(_metadata, baseline->registers[cpu], registers_of(cpu));
		if (has("perf"))
			expect_perf_to_work(_metadata);
		if (has("irq"))
			EXPECT_EQ((uint32_t)MINIPMU_IRQ_WORKS, this_core().irq);
	}
	sched_setaffinity(0, sizeof(cpu_set_t), &baseline->cpus);
}

FIXTURE_TEARDOWN(stress)
{
	munmap(stage, sizeof(*stage));
}

TEST_F(stress, a_mapping_keeps_the_meter_and_the_module)
{
	int fd = configured(sampling_cycles(MINIPMU_SCOPE_SELF, 0));
	volatile struct minipmu_ring *ring = map_ring(fd, 0);
	uint32_t head;

	ASSERT_TRUE(ring && move_to(0, 0));
	ASSERT_EQ(0, request(fd, MINIPMU_IOC_START, NULL));
	close(fd);
	head = ring->head;
	spin_for_ms(20);
	EXPECT_LT(head, ring->head);
	EXPECT_EQ(EWOULDBLOCK, unload_module());
	EXPECT_TRUE(file_mentions("/proc/vmallocinfo", "[minipmu]"));
	munmap((void *)ring, getpagesize() + RING_BYTES);
	expect_no_trace(_metadata, &self->before);
}

/* What expect_no_trace() cannot ask of an owned PMU holds while the cores keep their power. */
TEST_F(stress, a_meter_leaves_no_counter_enabled)
{
	int32_t latency_us = 0;
	int awake;

	NEED("test-build", "it shows the registers");
	/* A kernel without this file has no idle states either. */
	awake = open("/dev/cpu_dma_latency", O_WRONLY);
	ASSERT_TRUE(awake < 0 ? errno == ENOENT : write(awake, &latency_us, sizeof(int32_t)) > 0);
	for (unsigned int cpu = 0; cpu < online_cpus(); cpu++) {
		struct registers wanted = registers_of(cpu);

		wanted.enables = 0;
		wanted.interrupts = 0;
		ASSERT_EQ(0, live_a_meter(MINIPMU_SCOPE_SELF));
		expect_registers(_metadata, wanted, registers_of(cpu));
	}
	close(awake);
}

/* With no meter open, nobody saves the registers. A real core does this when it idles. */
TEST_F(stress, a_power_down_is_no_trace)
{
	int fd, err;

	NEED("test-build", "it can power a core down");
	fd = open_device();
	err = request(fd, MP_TEST_IOC_POWER_DOWN, NULL);
	close(fd);
	ASSERT_TRUE(!err || err == EOPNOTSUPP);
	expect_no_trace(_metadata, &self->before);
}

/* Alone, so that each meter is the first and has to take the PMU. */
TEST_F_TIMEOUT(stress, each_step_of_the_driver_fails_in_turn, HUNG_SECONDS)
{
	char parameter[32];
	int step = 0, err;

	NEED("test-build", "it can fail its own steps");
	/* At least the meter, the hotplug state, the seats and a ring. */
	for (int scope = MINIPMU_SCOPE_SELF; scope <= MINIPMU_SCOPE_CPUS; scope++)
		EXPECT_LE(4U, fail_each_allocation(PARAMETERS "fail_step", scope));

	ASSERT_EQ(0, unload_module());
	do {
		snprintf(parameter, sizeof(parameter), "fail_step=%d", ++step);
		err = load_module(true, parameter);
	} while (err == ENOMEM);
	ASSERT_EQ(0, err);
	EXPECT_LT(1, step);
	reload(_metadata);
	expect_no_trace(_metadata, &self->before);
}

TEST_F_TIMEOUT(stress, each_allocation_of_the_kernel_fails_in_turn, HUNG_SECONDS)
{
	NEED("debug", "it has fault injection");
	for (int scope = MINIPMU_SCOPE_SELF; scope <= MINIPMU_SCOPE_CPUS; scope++)
		EXPECT_LE(4U, fail_each_allocation(kernel_countdown(), scope));
	expect_no_trace(_metadata, &self->before);
}

/* In the kernel's log, which outlives a board that hangs, and dates any warning. */
#define PROGRESS(text) EXPECT_TRUE(write_file("/dev/kmsg", "<4>stress_test: %s\n", text))

TEST_F_TIMEOUT(stress, all_at_once, A_DAY)
{
	unsigned int seconds = crowd_seconds();
	unsigned int reloads = setting("STRESS_RELOADS", 100);
	unsigned int rounds = seconds / ROUND_SECONDS ?: 1;

	TH_LOG("seed %u, %u seconds, %u reloads", seed, seconds, reloads);
	for (; rounds && __test_passed(_metadata); rounds--) {
		PROGRESS("the crowd comes");
		begin_phase(CROWD);
		sleep(seconds / rounds);
		seconds -= seconds / rounds;
		end_phase(_metadata);
		expect_no_trace(_metadata, &self->before);

		PROGRESS("the crowd has gone, and reloads begin");
		begin_phase(RELOADS);
		for (unsigned int left = reloads / rounds; left; left--, reloads--)
			reload(_metadata);
		end_phase(_metadata);
		expect_no_trace(_metadata, &self->before);
	}
	PROGRESS("done");
	for (size_t i = 0; i < ARRAY_SIZE(actors); i++)
		TH_LOG("%s: %u bouts", actors[i].name, stage->bouts[i]);
}

TEST_HARNESS_MAIN
