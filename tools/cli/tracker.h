/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sample is only an address and a thread id. The tracker writes the records
 * that give them meaning: which file is mapped where, and what threads are called.
 */
#ifndef MINIPMU_TRACKER_H
#define MINIPMU_TRACKER_H

#include "perf_writer.h"
#include "target.h"

struct tracker {
	int fd;			/* readable when tracker_drain() is due; or -1 */
	int perf_error;		/* why perf does not tell us of changes; or 0 */
	bool polling;		/* samples must go to tracker_look_up(), and soon */

	/* private: */
	struct writer *writer;
	struct tracker_ring *rings;
	unsigned int nr_cpus;
	struct tracker_memory *memory;
};

/* Ask perf to tell us of changes from now on, or else set @tracker->polling. */
void tracker_open(struct tracker *tracker, struct writer *writer, const struct target *target,
		  unsigned int nr_cpus);
void tracker_drain(struct tracker *tracker);

/* From /proc: what the target has running already, and the thread behind one sample. */
void tracker_add_running(struct tracker *tracker, const struct target *target);
void tracker_look_up(struct tracker *tracker, const struct minipmu_sample *sample);

/* The kernel and its modules. Returns false if their addresses are hidden. */
bool tracker_add_kernel(struct writer *writer);

/* A range of user addresses that holds code. */
struct tracker_mapping {
	uint64_t start;
	uint64_t len;
	uint64_t pgoff;
	uint64_t inode;
	uint32_t prot;
	uint32_t flags;
};

/* Write it, with the build id of its file. */
void tracker_add_mapping(struct writer *writer, const struct tracker_mapping *mapping,
			 const char *path, const struct writer_stamp *stamp);

#endif
