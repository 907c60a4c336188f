// SPDX-License-Identifier: GPL-2.0
/*
 * Totals past 2^32 twice, with and without reads on the way. One meter is left
 * to the timer; the other is armed, on a board that has an interrupt.
 */
#include "test.h"

#define STEP	(500 * MILLION)
#define STEPS	18	/* 9,000 million, and 2^33 is 8,590 */

FIXTURE(wrap) {
	struct minipmu *plain, *armed;
};

FIXTURE_VARIANT(wrap) {
	bool reads;
};

FIXTURE_VARIANT_ADD(wrap, unread) { false };
FIXTURE_VARIANT_ADD(wrap, read) { true };

FIXTURE_SETUP(wrap)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_SELF, CYCLES);
	struct minipmu_config both = config;

	NEED("instructions", "the workload is known in instructions");
	both.events[0] = has("filter") ? USER_INSTRUCTIONS : INSTRUCTIONS;
	self->plain = started(both);
	ASSERT_METER(self->plain);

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

TEST_F_TIMEOUT(wrap, twice, 600)
{
	uint64_t instructions = 0, cycles = 0, now;
	struct minipmu_result armed;

	for (int step = 0; step < STEPS; step++) {
		spin(STEP);
		if (!variant->reads)
			continue;
		ASSERT_EQ(0, minipmu_read(self->plain, &now, 1));
		EXPECT_WITHIN(now - instructions, STEP, STEP * 1.01);
		instructions = now;
		now = count_of(self->armed);
		EXPECT_GT(now, cycles);
		cycles = now;
	}

	ASSERT_EQ(0, minipmu_read(self->plain, &now, 1));
	/* Without a filter, the kernel's ticks are counted too. */
	EXPECT_WITHIN(now, STEPS * STEP, STEPS * STEP * (has("filter") ? 1.00001 : 1.01));

	armed = result_of(self->armed);
	EXPECT_EQ(0U, armed.status);
	EXPECT_EQ(0U, armed.accounts.expected);
	/* Two instructions take a real core a cycle at least. */
	if (has("exact"))
		EXPECT_WITHIN(armed.counts[0], STEPS * STEP, STEPS * STEP * 1.01);
	else
		EXPECT_GE(armed.counts[0], STEPS * STEP / 2);
}

TEST_HARNESS_MAIN
