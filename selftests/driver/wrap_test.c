// SPDX-License-Identifier: GPL-2.0
/*
 * Totals past 2^32 twice, with and without reads on the way. One meter is left
 * to the timer; the other is armed, on a board that has an interrupt.
 */
#include "test.h"

#define STEP	(500 * MILLION)
#define STEPS	18	/* 9,000 million, and 2^33 is 8,590 */
#define TRIAL	(STEP / 50)

/* Asked once, since has() takes thousands of instructions. */
static bool exact;

FIXTURE(wrap) {
	struct minipmu *plain, *armed;
	/* What each should count in a step, and the part of that by which it may be off. */
	double plain_step, plain_error, armed_step, armed_error;
};

FIXTURE_VARIANT(wrap) {
	bool reads;
};

FIXTURE_VARIANT_ADD(wrap, unread) { false };
FIXTURE_VARIANT_ADD(wrap, read) { true };

/* As spin(), but in hundreds: an emulator runs such long turns many times faster. */
static __attribute__((__noinline__)) void long_spin(unsigned long instructions)
{
	asm volatile("1: .rept 98\n\tsub %0, %0, #1\n\t.endr\n\t"
		     "subs %0, %0, #2\n\tbne 1b" : "+r" (instructions) : : "cc");
}

/* What a real core takes for the loop is not known beforehand, but a short run cannot wrap. */
static uint64_t cycles_in_a_step(void)
{
	struct minipmu *meter = started(counting(MINIPMU_SCOPE_SELF, CYCLES));
	uint64_t least = UINT64_MAX;

	for (int run = 0; run < 5; run++) {
		uint64_t cycles = count_of(meter);

		long_spin(TRIAL);
		cycles = count_of(meter) - cycles;
		least = cycles < least ? cycles : least;
	}
	minipmu_close(meter);
	return least * (STEP / TRIAL);
}

FIXTURE_SETUP(wrap)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_SELF, CYCLES);
	struct minipmu_config plain = config;

	NEED("steady", "the loop must cost the same throughout");
	ASSERT_TRUE(move_to(0, 0));
	exact = has("exact");
	self->armed_step = exact ? STEP : cycles_in_a_step();
	self->armed_error = exact ? 0.01 : 0.1;
	/* An instruction takes a real core from a quarter of a cycle to two. */
	EXPECT_WITHIN(self->armed_step, STEP / 4, STEP * 2.1);

	self->plain_step = self->armed_step;
	self->plain_error = self->armed_error;
	if (has("instructions")) {
		plain.events[0] = has("filter") ? USER_INSTRUCTIONS : INSTRUCTIONS;
		self->plain_step = STEP;
		/* Without a filter, the kernel's ticks are counted too. */
		if (has("filter"))
			self->plain_error = 0.00001 + 1.0 * miscount(STEP) / STEP;
	}
	/* Two meters need an event counter. */
	if (has("kernel-events")) {
		self->plain = started(plain);
		ASSERT_METER(self->plain);
	}

	/* Where there is an interrupt, it comes every 2^31 cycles and finds nothing due. */
	config.sampling = (struct minipmu_sampling){ .period = 1ULL << 63, .ring_bytes = 65536 };
	self->armed = started(config);
	ASSERT_METER(self->armed);
}

FIXTURE_TEARDOWN(wrap)
{
	minipmu_close(self->plain);
	minipmu_close(self->armed);
}

static void expect_count(struct __test_metadata *_metadata, struct minipmu *meter,
			 double expected, double error)
{
	uint64_t count;

	ASSERT_EQ(0, minipmu_read(meter, &count, 1));
	EXPECT_WITHIN(count, expected * (exact ? 1 : 1 - error), expected * (1 + error));
}

TEST_F_TIMEOUT(wrap, twice, 600)
{
	for (int steps = 1; steps <= STEPS; steps++) {
		long_spin(STEP);
		if (!variant->reads && steps < STEPS)
			continue;
		if (self->plain)
			expect_count(_metadata, self->plain, steps * self->plain_step,
				     self->plain_error);
		expect_count(_metadata, self->armed, steps * self->armed_step, self->armed_error);
	}
	EXPECT_EQ(0U, result_of(self->armed).accounts.expected);
}

TEST_HARNESS_MAIN
