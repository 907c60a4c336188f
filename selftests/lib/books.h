/* SPDX-License-Identifier: GPL-2.0 */
/* Adding up the samples in a meter's rings, to hold against the driver's accounts. */
#ifndef MINIPMU_BOOKS_H
#define MINIPMU_BOOKS_H

#include "test.h"

struct books {
	uint64_t samples, weight, lost, by_timer, throttled, in_spin;
	uint64_t longest;	/* the greatest weight */
};

static inline struct minipmu_config sampling(struct minipmu_event event, uint64_t period,
					     uint32_t flags)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_THREADS, event);

	config.flags = MINIPMU_CONFIG_INHERIT;
	config.sampling = (struct minipmu_sampling){
		.period = period,
		.flags = flags,
		.ring_bytes = 512 << 10,
	};
	return config;
}

static inline void drain(struct minipmu *meter, struct books *books)
{
	const struct minipmu_sample *sample;

	while ((sample = minipmu_next_sample(meter))) {
		books->samples++;
		books->weight += sample->weight;
		books->lost += sample->lost;
		books->by_timer += !!(sample->record.flags & MINIPMU_SAMPLE_BY_TIMER);
		books->throttled += !!(sample->record.flags & MINIPMU_SAMPLE_THROTTLED);
		books->in_spin += in_spin(sample->ip);
		if (sample->weight > books->longest)
			books->longest = sample->weight;
	}
}

static inline uint64_t samples_accounted(const struct minipmu_result *result)
{
	const struct minipmu_accounts *accounts = &result->accounts;

	return accounts->delivered + accounts->lost + accounts->throttled + accounts->late +
	       result->dropped;
}

static inline uint64_t events_accounted(const struct minipmu_result *result)
{
	const struct minipmu_accounts *accounts = &result->accounts;

	return accounts->delivered_weight + accounts->lost_weight + accounts->unsampled_weight +
	       result->dropped_weight;
}

/* Stop the meter, and check that the ring holds what the accounts say. */
static inline struct minipmu_result close_books(struct __test_metadata *_metadata,
						struct minipmu *meter, struct books *books)
{
	struct minipmu_result result;

	minipmu_stop(meter);
	drain(meter, books);
	result = result_of(meter);
	EXPECT_EQ(0U, result.status);
	EXPECT_EQ(result.accounts.delivered, books->samples);
	EXPECT_EQ(result.accounts.by_timer, books->by_timer);
	EXPECT_EQ(result.accounts.delivered_weight, books->weight);
	return result;
}

/* On an exact grid, every event and every sample is in the books once. */
static inline struct minipmu_result close_exact_books(struct __test_metadata *_metadata,
						      struct minipmu *meter, struct books *books)
{
	struct minipmu_result result = close_books(_metadata, meter, books);

	EXPECT_EQ(result.counts[0], events_accounted(&result));
	EXPECT_EQ(result.accounts.expected, samples_accounted(&result));
	return result;
}

/* The interrupt placed the samples if the board should have one, and otherwise the timer did. */
static inline void expect_pace(struct __test_metadata *_metadata,
			       const struct minipmu_result *result)
{
	const struct minipmu_accounts *accounts = &result->accounts;

	if (has("irq"))
		EXPECT_WITHIN(accounts->by_timer, 0, leeway(accounts->delivered));
	else
		EXPECT_EQ(accounts->delivered, accounts->by_timer);
	/* The Cortex-A8 and A9 lose an overflow now and then. */
	EXPECT_WITHIN(accounts->missed_irqs, 0, leeway(0));
}

#endif
