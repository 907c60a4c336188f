/* SPDX-License-Identifier: GPL-2.0 */
/* The file that Documentation/perf-data.md describes, as a sink for records. */
#ifndef MINIPMU_WRITER_H
#define MINIPMU_WRITER_H

#include "perfdata/stream.h"

#define WRITER_FEATURES 9

struct writer {
	struct sink sink;	/* first, as its callback relies on that */

	/* The caller sets these. The stream's totals may change until writer_close(). */
	const struct stream *stream;
	const char *path;
	char **command_line;
	const char *cpu_description;
	uint32_t midr;
	uint32_t nr_cpus;
	uint32_t nr_online_cpus;

	uint64_t nr_samples;	/* without those that a failed write dropped */

	/* private: */
	struct perf_file_header header;
	struct perf_file_section features[WRITER_FEATURES];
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
/* What has been put so far will survive this process. */
void writer_flush(struct writer *writer);
void writer_close(struct writer *writer);
uint64_t writer_file_bytes(const struct writer *writer);

/* For writer.c alone, from the files that lay out its bytes. */
#define WRITER_MAX_RECORD_BYTES 0xfff8

/* All that precedes the data, but with zeros for our block and totals. The caller frees it. */
char *writer_make_head(struct writer *writer);
/* Returns the record's size in @space. */
size_t writer_make_record(const struct stream *stream, const struct record *record, void *space);

#endif
