// SPDX-License-Identifier: GPL-2.0
/*
 * big_recording FILE SAMPLES STACKS LIBRARY: make up a recording of four busy
 * CPUs, whose samples are drawn from STACKS stacks, eight deep, in LIBRARY.
 */
#include <err.h>
#include <stdlib.h>

#include "../host/cli/recording.h"

#define CPUS		4
#define DEPTH		8
#define RUN		1000
#define BASE		0x10000000
/* Where the C library's code is in its file. */
#define CODE_OFFSET	0x30000
#define CODE_BYTES	0x80000
#define CALL_SITES	8192

static void add_stack(struct recording *recording, unsigned int seed)
{
	uint64_t chain[2 + DEPTH] = { 1 + DEPTH, PERF_CONTEXT_USER };

	for (int i = 0; i < DEPTH; i++)
		chain[2 + i] = BASE + rand_r(&seed) % CALL_SITES * (CODE_BYTES / CALL_SITES) + 4;
	add_sample(recording, PERF_RECORD_MISC_USER, chain[2], 1000, chain, 2 + DEPTH);
}

int main(int argc, char **argv)
{
	unsigned long samples, stacks;
	struct recording recording;
	FILE *file;

	if (argc != 5)
		errx(2, "usage: big_recording FILE SAMPLES STACKS LIBRARY");
	samples = strtoul(argv[2], NULL, 0);
	stacks = strtoul(argv[3], NULL, 0) ?: 1;
	file = fopen(argv[1], "w");
	if (!file)
		err(1, "%s", argv[1]);

	recording_start(&recording, file, PERF_SAMPLE_CALLCHAIN);
	add_comm(&recording, 0, "big");
	add_mmap(&recording, PERF_RECORD_MISC_USER, BASE, CODE_BYTES, CODE_OFFSET, argv[4]);
	for (unsigned long i = 0; i < samples; i++) {
		uint64_t round = i / (CPUS * RUN), cpu = i / RUN % CPUS;

		recording.time_ns = 1 + ((round * RUN + i % RUN) * CPUS + cpu) * 1000;
		add_stack(&recording, random() % stacks);
		if ((i + 1) % (CPUS * RUN) == 0)
			add_round(&recording);
	}
	recording_finish(&recording);
	if (ferror(file) || fclose(file))
		err(1, "%s", argv[1]);
	return 0;
}
