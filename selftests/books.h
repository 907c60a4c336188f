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
	EXPECT_GE(result.counts[0], books->weight + result.accounts.lost_weight);
	EXPECT_EQ(result.counts[0], books->weight + result.accounts.lost_weight +
				    result.accounts.unsampled_weight);
	return result;
}

#endif
