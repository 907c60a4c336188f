/* SPDX-License-Identifier: GPL-2.0 */
/* Ordinary users in the crowd: their numbers must be right, or say why not. */
#ifndef STRESS_WITNESS_H
#define STRESS_WITNESS_H

#include "bout.h"

/* Software increments are exact on every board, through migration and hotplug. */
static void bout_of_counting(void)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_SELF, INCREMENTS);
	uint64_t made = 0, count;
	struct minipmu *meter;

	config.flags = MINIPMU_CONFIG_DIRECT;
	meter = started(config);
	CHECK(meter);
	for (int i = 0; i < 20; i++) {
		unsigned int times = any_size(8);
		int status;

		move_to(0, below(nr_cpus()));
		CHECK(increment(meter, times));
		made += times;
		status = minipmu_read(meter, &count, 1);
		CHECK(status >= 0 && !(status & MINIPMU_STATUS_DISTURBED));
		CHECK(status ? count <= made : count == made);
		usleep(any_size(12));
	}
	minipmu_close(meter);
}

struct tally {
	uint64_t samples, weight;
};

static void take_samples(struct minipmu *meter, struct tally *tally)
{
	const struct minipmu_sample *sample;

	while ((sample = minipmu_next_sample(meter))) {
		CHECK(sample->tid == (uint32_t)gettid() && sample->cpu < nr_cpus());
		tally->samples++;
		tally->weight += sample->weight;
	}
}

/* The ring is small, so that it wraps and fills. */
static void bout_of_sampling(void)
{
	struct minipmu_config config = sampling_cycles(MINIPMU_SCOPE_SELF,
						       MINIPMU_SAMPLING_USER_CHAIN);
	struct minipmu_accounts books;
	struct tally tally = {};
	struct minipmu *meter;

	config.sampling.ring_bytes = getpagesize();
	meter = started(config);
	CHECK(meter);
	for (int i = 0; i < 5; i++) {
		move_to(0, below(nr_cpus()));
		spin_for_ms(any_size(6));
		take_samples(meter, &tally);
	}
	CHECK(!minipmu_stop(meter));
	take_samples(meter, &tally);
	books = result_of(meter).accounts;
	CHECK(tally.samples == books.delivered && tally.weight == books.delivered_weight);
	minipmu_close(meter);
}

#endif
