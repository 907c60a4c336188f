/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a perf.data file, ours or perf's. Nothing in the file is trusted. */
#ifndef MINIPMU_READER_H
#define MINIPMU_READER_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "perfdata/perf_file.h"
#include "util/table.h"

/* A shorter id is padded with zeros, and a longer one cut. */
struct build_id {
	bool known;
	uint8_t bytes[PERF_FILE_BUILD_ID_BYTES];
};

struct reader_event {
	struct perf_event_attr attr;
	const char *name;
	struct perf_file_totals totals;	/* zero in perf's files */
};

/* What the event does not record is zero, but the ids are then -1. */
struct sample {
	const struct reader_event *event;
	uint16_t misc;
	int32_t pid;
	int32_t tid;
	uint32_t cpu;
	uint64_t ip;
	uint64_t time_ns;
	uint64_t weight;
	const uint64_t *chain;
	size_t nr_chain;
	const uint64_t *regs;	/* one for each bit of sample_regs_user, or NULL */
	const uint8_t *stack;
	size_t stack_bytes;
};

/* PERF_RECORD_MMAP or PERF_RECORD_MMAP2 */
struct mapping_record {
	int32_t pid;
	uint64_t start;
	uint64_t len;
	uint64_t pgoff;
	const char *path;
	struct build_id build_id;
};

/* Its pointers last until the next record is read. */
struct record {
	struct perf_event_header header;
	uint64_t time_ns;
	union {
		struct sample sample;
		struct mapping_record mapping;
		const struct perf_file_comm *comm;
		const struct perf_file_task *fork;
	};
};

struct reader {
	const char *path;
	time_t modified;
	const char *arch;	/* empty if the file does not say */
	const char *hostname;	/* likewise */
	struct perf_file_minipmu minipmu;	/* zero in perf's files */
	struct reader_event *events;
	size_t nr_events;

	/* These are final after the last record. */
	bool scanned;
	bool incomplete;	/* cut off or damaged, and a warning has said so */
	uint64_t lost;		/* records that a full ring dropped */
	uint64_t throttles;

	/* private: */
	int fd;
	uint64_t file_bytes;
	struct reader_cache *cache;
	struct table strings;
	struct table ids;	/* to struct reader_event * */
	struct table build_ids;	/* by path */
	uint64_t scan_offset;
	uint64_t data_end;
	struct reader_run *runs;
	size_t nr_runs;
	uint64_t newest_ns;
	uint64_t round_ns;
	uint64_t settled_ns;
	uint64_t lost_samples;
	uint64_t damaged;
	uint64_t undecoded;
};

/* @reader is zeroed. On failure this says why, and reader_close() is still due. */
bool reader_open(struct reader *reader, const char *path);
void reader_close(struct reader *reader);

/* The next sample, executable mapping, name or fork, in order of time. */
bool reader_next(struct reader *reader, struct record *record);

/* The build id that the file's header gives for @path, if any. */
struct build_id reader_build_id(const struct reader *reader, const char *path);

struct build_id build_id_from(const void *bytes, size_t size);

/* For the reader's own files. */

void reader_warn(const struct reader *reader, const char *format, ...)
	__attribute__((__format__(__printf__, 2, 3)));
bool reader_read(struct reader *reader, uint64_t offset, void *buffer, size_t size);
/* The whole record, or NULL; it lasts until the next call. */
const struct perf_event_header *reader_fetch(struct reader *reader, uint64_t offset);
/* Returns false if the record's contents do not fit its size. */
bool reader_parse(const struct reader *reader, const struct perf_event_header *header,
		  struct record *record);
bool reader_read_header(struct reader *reader);

#endif
