// SPDX-License-Identifier: GPL-2.0
/*
 * Cache misses and branch misses, counted and sampled over workloads whose rate
 * of them is known; and an idle core, whose clock stops. No emulator has these,
 * so each test has a stand-in event with which an emulator runs the same checks.
 */
#include <sys/syscall.h>

#include <linux/perf_event.h>

#include "books.h"

#define NEED_SILICON() NEED("silicon", "an emulator has no cache, predictor or stopping clock")

#define APART		__attribute__((__noipa__))
#define TURNS		(2 * MILLION)

/* No L1 data cache has lines over 128 bytes, or holds under 8 KiB or over 128. */
#define LINE_BYTES	128
#define FEW_LINES	16
#define MANY_LINES	32768

struct line {
	struct line *next;
} __attribute__((__aligned__(LINE_BYTES)));

static struct line few[FEW_LINES], many[MANY_LINES];

/* One circle through all the lines, in an order that no prefetcher can guess. */
static void link_at_random(struct line *lines, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		lines[i].next = &lines[i];
	for (size_t i = nr - 1; i; i--) {
		struct line *other = &lines[random() % i], *next = other->next;

		other->next = lines[i].next;
		lines[i].next = next;
	}
}

static size_t circle_length(const struct line *first)
{
	size_t length = 1;

	for (const struct line *line = first->next; line != first; line = line->next)
		length++;
	return length;
}

/* Each workload takes TURNS turns. Their loops are inlined, so that samples tell them apart. */
static inline __attribute__((__always_inline__)) void chase(const struct line *line)
{
	unsigned long turns = TURNS;

	asm volatile("1: ldr %0, [%0]\n\tsubs %1, %1, #1\n\tbne 1b"
		     : "+r" (line), "+r" (turns) : : "cc", "memory");
}

/* Branch on the @mask of a random number. Returns how often that was not zero. */
static inline __attribute__((__always_inline__)) unsigned long toss(uint32_t mask)
{
	unsigned long heads = 0;
	uint32_t bits = 1;

	for (unsigned long turns = TURNS; turns; turns--) {
		bits ^= bits << 13;
		bits ^= bits >> 17;
		bits ^= bits << 5;
		/* Too much is jumped over for a core to make it conditional instead. */
		asm volatile("cmp %1, #0\n\tbeq 1f\n\tadd %0, %0, #1\n\t.rept 8\n\tnop\n\t.endr\n1:"
			     : "+r" (heads) : "r" ((unsigned long)(bits & mask)) : "cc");
	}
	return heads;
}

static unsigned long heads;

static APART void chase_many(void) { chase(many); }
static APART void chase_few(void) { chase(few); }
static APART void toss_a_coin(void) { heads = toss(1 << 16); }
static APART void toss_no_coin(void) { heads = toss(~0U); }
static APART void hardly_run(void) { spin(TURNS / 100); }

/* All the workloads, to tell which one an address is in. */
static void (*const workloads[])(void) = {
	chase_many, chase_few, toss_a_coin, toss_no_coin, hardly_run,
};

static bool is_in(void (*workload)(void), uint64_t ip)
{
	uint64_t start = (uintptr_t)workload & ~1UL, end = start + 256;

	for (size_t i = 0; i < ARRAY_SIZE(workloads); i++) {
		uint64_t other = (uintptr_t)workloads[i] & ~1UL;

		if (start < other && other < end)
			end = other;
	}
	return start <= ip && ip < end;
}

FIXTURE(rate) {
	char name[32];
};

FIXTURE_VARIANT(rate) {
	const char *event;
	uint64_t perf_event;
	void (*heavy)(void);
	void (*light)(void);
	/* Events in each turn of the heavy workload. The light one has next to none. */
	double least, most;
};

/* Each load misses. Some cores count the refills of their table walks and prefetches too. */
FIXTURE_VARIANT_ADD(rate, cache_misses) {
	"cache-misses", PERF_COUNT_HW_CACHE_MISSES, chase_many, chase_few, 0.85, 4
};

/* No predictor calls more than half of fair tosses, and a miss may spoil the loop's own branch. */
FIXTURE_VARIANT_ADD(rate, branch_misses) {
	"branch-misses", PERF_COUNT_HW_BRANCH_MISSES, toss_a_coin, toss_no_coin, 0.4, 0.8
};

/* The stand-in. Without a filter, the kernel's ticks are counted too. */
FIXTURE_VARIANT_ADD(rate, instructions) {
	"instructions", PERF_COUNT_HW_INSTRUCTIONS, chase_many, hardly_run, 2.9, 4.5
};

FIXTURE_SETUP(rate)
{
	const char *event = variant->event;

	if (variant->perf_event != PERF_COUNT_HW_INSTRUCTIONS) {
		NEED_SILICON();
	} else if (has("emulated")) {
		NEED("instructions", "they are the stand-in");
		NEED("steady", "emulated CPUs count each other's instructions");
		/* An emulated Cortex-A9 has only this. */
		event = "r08";
	}
	NEED("events", "these are events");
	snprintf(self->name, sizeof(self->name), "%s%s", event,
		 has("filter") || !has("kernel-events") ? ":u" : "");
	ASSERT_TRUE(move_to(0, 0));
	link_at_random(few, FEW_LINES);
	link_at_random(many, MANY_LINES);
}

FIXTURE_TEARDOWN(rate)
{
}

TEST(the_workloads_are_what_they_claim)
{
	link_at_random(few, FEW_LINES);
	link_at_random(many, MANY_LINES);
	EXPECT_EQ((size_t)FEW_LINES, circle_length(few));
	EXPECT_EQ((size_t)MANY_LINES, circle_length(many));
	toss_a_coin();
	EXPECT_WITHIN(heads, TURNS * 0.49, TURNS * 0.51);
	toss_no_coin();
	EXPECT_EQ(TURNS, heads);
}

static uint64_t events_in(struct __test_metadata *_metadata, const char *event,
			  void (*workload)(void))
{
	struct minipmu *meter = minipmu_open(event);
	uint64_t count = 0;

	ASSERT_METER(meter);
	minipmu_start(meter);
	workload();
	EXPECT_EQ(0, minipmu_read(meter, &count, 1));
	minipmu_close(meter);
	TH_LOG("%s: %.4f in each turn", event, 1.0 * count / TURNS);
	return count;
}

TEST_F(rate, is_counted)
{
	EXPECT_WITHIN(events_in(_metadata, self->name, variant->heavy), TURNS * variant->least,
		      TURNS * variant->most);
	EXPECT_LT(events_in(_metadata, self->name, variant->light), TURNS / 20);
}

TEST_F(rate, agrees_with_the_kernels_driver)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = variant->perf_event,
		.exclude_kernel = has("filter"),
	};
	uint64_t theirs;
	int fd;

	NEED("borrow", "it is the witness");
	if (has("emulated"))
		NEED("filter", "the kernel's driver asks an emulated Cortex-A9 for event 0x68");
	fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	ASSERT_LE(0, fd);
	variant->heavy();
	ASSERT_EQ((ssize_t)sizeof(theirs), read(fd, &theirs, sizeof(theirs)));
	close(fd);
	EXPECT_GT(theirs, TURNS * variant->least);
	EXPECT_WITHIN(events_in(_metadata, self->name, variant->heavy), theirs * 0.85,
		      theirs * 1.15);
}

/* A profile by time would give much to the light workload. Nor may its quiet spoil the pace. */
TEST_F(rate, is_sampled_where_it_happens)
{
	const uint64_t period = TURNS * variant->least / 50;
	struct minipmu *meter = minipmu_open_sampler(self->name, period);
	const struct minipmu_sample *sample;
	uint64_t in_heavy = 0, all = 0;
	struct minipmu_result result;

	ASSERT_METER(meter);
	ASSERT_EQ(0, minipmu_start(meter));
	for (int round = 0; round < 3; round++) {
		variant->heavy();
		variant->light();
		while ((sample = minipmu_next_sample(meter))) {
			all += sample->weight;
			in_heavy += is_in(variant->heavy, sample->ip) ? sample->weight : 0;
		}
	}
	result = result_of(meter);
	EXPECT_EQ(0U, result.status);
	EXPECT_WITHIN(all, 3 * TURNS * variant->least * 0.85, 3 * TURNS * variant->most * 1.15);
	/* A timer is slow to notice that a quiet phase has ended. */
	EXPECT_GT(in_heavy, all * (has("irq") && has("silicon") ? 0.9 : 0.5));
	/* QEMU raises an event counter's interrupt late. */
	if (has("silicon"))
		expect_pace(_metadata, &result);
}

FIXTURE(idle) {
};

FIXTURE_VARIANT(idle) {
	uint16_t mode;
};

FIXTURE_VARIANT_ADD(idle, cycles) { 0 };
/* The stand-in: user cycles stop in idle on any core. */
FIXTURE_VARIANT_ADD(idle, user_cycles) { MINIPMU_EVENT_USER_ONLY };

FIXTURE_SETUP(idle)
{
	if (!variant->mode)
		NEED_SILICON();
	else
		NEED("filter", "user cycles are the stand-in");
	NEED("steady", "an emulator's host can hold up any sample");
	ASSERT_TRUE(move_to(0, 0));
}

FIXTURE_TEARDOWN(idle)
{
}

/* With the clock stopped, the sampler's own cycles are nearly all that there is to sample. */
TEST_F(idle, leaves_the_sampler_fit_for_the_work_after_it)
{
	struct minipmu_config config = sampling(EVENT(MINIPMU_CODE_CYCLES, variant->mode), 4000,
						MINIPMU_SAMPLING_FREQUENCY);
	struct books asleep = {}, awake = {};
	struct minipmu_result rested, worked;
	struct minipmu *meter;
	uint64_t cycles;

	config.scope = MINIPMU_SCOPE_CPUS;
	config.flags = 0;
	meter = minipmu_create(&config);
	ASSERT_METER(meter);
	ASSERT_EQ(0, minipmu_add_cpu(meter, 0) | minipmu_start(meter));

	usleep(1000000);
	rested = result_of(meter);
	drain(meter, &asleep);
	spin_for_ms(500);
	worked = result_of(meter);
	drain(meter, &awake);
	cycles = worked.counts[0] - rested.counts[0];
	TH_LOG("asleep: %" PRIu64 " cycles, %" PRIu64 " samples; awake: %" PRIu64 ", %" PRIu64,
	       (uint64_t)rested.counts[0], asleep.samples, cycles, awake.samples);

	EXPECT_EQ(0U, worked.status);
	EXPECT_WITHIN(worked.running_ns, 1500 * MILLION, 2000 * MILLION);
	/* A core that lost its registers in idle would be off by up to 2^32. */
	EXPECT_LT(rested.counts[0], 2.2 * cycles);
	EXPECT_LE(asleep.samples, 4400U);

	/* The period takes some 100 ms to follow the new rate, with more samples meanwhile. */
	EXPECT_WITHIN(awake.samples, 1600, 6000);
	EXPECT_WITHIN(awake.weight, cycles * 0.7, cycles * 1.1);
	EXPECT_GT(awake.in_spin, awake.samples * 0.8);
	if (has("irq"))
		EXPECT_WITHIN(awake.by_timer, 0, awake.samples / 10);
	EXPECT_WITHIN(worked.accounts.missed_irqs, 0, leeway(0));
}

TEST_HARNESS_MAIN
