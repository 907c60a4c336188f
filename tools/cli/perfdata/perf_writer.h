/* SPDX-License-Identifier: GPL-2.0 */
/* Writing the file that perf_file.h describes. */
#ifndef MINIPMU_PERF_WRITER_H
#define MINIPMU_PERF_WRITER_H

#include <stdbool.h>
#include <stdint.h>

#include "perfdata/perf_file.h"

enum call_graph {
	CALL_GRAPH_NONE,
	CALL_GRAPH_FP,
	CALL_GRAPH_DWARF,
};

struct writer_event {
	const char *name;
	struct perf_event_attr attr;	/* the writer adds what describes the records */
	struct perf_file_totals totals;
	uint64_t lost_written;
};

#define WRITER_FEATURES 9

/* The caller sets the first group, and may update @events and @ours until the end. */
struct writer {
	const char *path;
	char **command_line;
	const char *cpu_description;
	uint32_t midr;
	uint32_t nr_cpus;
	uint32_t nr_online_cpus;
	enum call_graph call_graph;
	struct writer_event *events;
	unsigned int nr_events;

	struct perf_file_header header;
	struct perf_file_minipmu ours;
	uint64_t nr_samples;	/* without those that a failed write dropped */
	int error;		/* the errno of that write; nothing is added after it */

	/* private: */
	struct perf_file_section features[WRITER_FEATURES];
	bool arm64;
	int fd;
	char *final_path;
	char *draft_path;	/* until the file is published */
	char nameless_path[32];	/* unless it has that name from the start */
	char *buffer;
	size_t buffered;
	bool round_open;
};

/*
 * The file is a draft until its first sample is written, so that a recording
 * without any displaces nothing. Then its predecessor becomes NAME.old.
 * writer_open() exits if it cannot be written.
 */
void writer_open(struct writer *writer);

/* Every source of records has been emptied once more. */
void writer_end_round(struct writer *writer);
/* What has been added so far will survive this process. */
void writer_flush(struct writer *writer);
void writer_close(struct writer *writer);
uint64_t writer_file_bytes(const struct writer *writer);

/* Where and when something happened; the kernel's sample_id for TID, TIME and CPU. */
struct writer_stamp {
	uint32_t pid;
	uint32_t tid;
	uint64_t time_ns;
	uint32_t cpu;
	uint32_t reserved;
};

/* Add a record from its fixed part, of @body->size bytes, and its name if it has one. */
void writer_add(struct writer *writer, const struct perf_event_header *body, const char *name,
		const struct writer_stamp *stamp);
void writer_add_sample(struct writer *writer, unsigned int event,
		       const struct minipmu_sample *sample);
void writer_add_lost(struct writer *writer, unsigned int event, uint64_t lost,
		     const struct writer_stamp *stamp);

/* Between the writer's own files. */
#define WRITER_MAX_RECORD_BYTES 0xfff8

void writer_describe_records(const struct writer *writer, struct perf_event_attr *attr);
/* All that precedes the data, whose offset is its size. The caller frees it. */
char *writer_make_head(struct writer *writer);

/* There is always room here for one record. */
static inline void *writer_space(struct writer *writer)
{
	return writer->buffer + writer->buffered;
}

/* Keep the record in writer_space(), which ends at @end, and set its size. */
void writer_commit(struct writer *writer, const void *end);

#endif
