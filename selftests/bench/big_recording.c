// SPDX-License-Identifier: GPL-2.0
/*
 * big_recording FILE SAMPLES STACKS DEPTH LIBRARY: make up a recording of four busy
 * CPUs, whose samples are drawn evenly from STACKS stacks of DEPTH frames in LIBRARY.
 * With a depth of 1 it has no call chains.
 */
#include <err.h>
#include <stdlib.h>

#include "../host/cli/recording.h"

#define CPUS		4
#define MAX_DEPTH	64
#define RUN		1000
#define BASE		0x10000000
/* Where the C library's code is in its file. */
#define CODE_OFFSET	0x30000
#define CODE_BYTES	0x80000
#define CALL_SITES	8192

static void add_stack(struct recording *recording, unsigned int seed, unsigned int depth)
{
	uint64_t chain[2 + MAX_DEPTH] = { 1 + depth, PERF_CONTEXT_USER };

	for (unsigned int i = 0; i < depth; i++)
		chain[2 + i] = BASE + rand_r(&seed) % CALL_SITES * (CODE_BYTES / CALL_SITES) + 4;
	add_sample(recording, PERF_RECORD_MISC_USER, chain[2], 1000, chain,
		   depth > 1 ? 2 + depth : 0);
}

int main(int argc, char **argv)
{
	unsigned long samples, stacks, depth;
	struct recording recording;
	FILE *file;

	if (argc != 6)
		errx(2, "usage: big_recording FILE SAMPLES STACKS DEPTH LIBRARY");
	samples = strtoul(argv[2], NULL, 0);
	stacks = strtoul(argv[3], NULL, 0) ?: 1;
	depth = strtoul(argv[4], NULL, 0);
	if (!depth || depth > MAX_DEPTH)
		errx(2, "DEPTH must be from 1 to %d", MAX_DEPTH);
	file = fopen(argv[1], "w");
	if (!file)
		err(1, "%s", argv[1]);

	recording_start(&recording, file, depth > 1 ? PERF_SAMPLE_CALLCHAIN : 0);
	add_comm(&recording, 0, "big");
	add_mmap(&recording, PERF_RECORD_MISC_USER, BASE, CODE_BYTES, CODE_OFFSET, argv[5]);
	for (unsigned long i = 0; i < samples; i++) {
		uint64_t round = i / (CPUS * RUN), cpu = i / RUN % CPUS;

		recording.time_ns = 1 + ((round * RUN + i % RUN) * CPUS + cpu) * 1000;
		add_stack(&recording, random() % stacks, depth);
		if ((i + 1) % (CPUS * RUN) == 0)
			add_round(&recording);
	}
	recording_finish(&recording);
	if (ferror(file) || fclose(file))
		err(1, "%s", argv[1]);
	return 0;
}
