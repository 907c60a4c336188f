// SPDX-License-Identifier: GPL-2.0
#include "bout.h"
#include "witness.h"

static void wander(void)
{
	unsigned int cpu = below(nr_cpus());
	int lock = lock_cpus(LOCK_SH | LOCK_NB);

	if (lock < 0)
		return;
	move_to(0, cpu);
	close(lock);
}

/* Software increments are exact on every board, through migration and hotplug. */
void bout_of_counting(void)
{
	struct minipmu_config config = counting(MINIPMU_SCOPE_SELF, INCREMENTS);
	static unsigned int reads, exact_reads;
	struct minipmu *meter;
	uint64_t made = 0, count;

	config.flags = MINIPMU_CONFIG_DIRECT;
	meter = minipmu_create(&config);
	CHECK(meter && !minipmu_start(meter));
	for (int i = 0; i < 20; i++) {
		unsigned int times = any_size(8);
		int status;
		bool right;

		wander();
		CHECK(increment(meter, times));
		made += times;
		status = minipmu_read(meter, &count, 1);
		CHECK(status >= 0 && !(status & MINIPMU_STATUS_DISTURBED));
		/* A status is no way out of being checked. */
		exact_reads += !status;
		CHECK(++reads < 1000 || exact_reads > reads / 10);
		right = status ? count <= made : count == made;
		if (!right)
			dprintf(STDERR_FILENO, "# counted %" PRIu64 " of %" PRIu64 ", status %#x\n",
				count, made, status);
		CHECK(right);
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
void bout_of_sampling(void)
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
		wander();
		spin_for_ms(any_size(6));
		take_samples(meter, &tally);
	}
	CHECK(!minipmu_stop(meter));
	take_samples(meter, &tally);
	books = result_of(meter).accounts;
	CHECK(tally.samples == books.delivered && tally.weight == books.delivered_weight);
	minipmu_close(meter);
}
