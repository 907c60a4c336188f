// SPDX-License-Identifier: GPL-2.0
/* What precedes the records: the headers, the events and the features. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "perfdata/writer.h"

#define STRING_ALIGN 64

struct head {
	struct writer *writer;
	const struct stream *stream;
	FILE *out;
	struct perf_file_section *feature;	/* the one being written */
};

static void put(struct head *head, const void *data, size_t size)
{
	fwrite(data, 1, size, head->out);
}

static void put_u32(struct head *head, uint32_t value)
{
	put(head, &value, sizeof(value));
}

static void put_u64(struct head *head, uint64_t value)
{
	put(head, &value, sizeof(value));
}

static void put_zeros(struct head *head, size_t size)
{
	while (size--)
		putc(0, head->out);
}

static void put_string(struct head *head, const char *text)
{
	size_t length = strlen(text), padding = STRING_ALIGN - length % STRING_ALIGN;

	put_u32(head, length + padding);
	put(head, text, length);
	put_zeros(head, padding);
}

/* The system's headers may make the structure smaller or larger than the file's. */
static void put_attr(struct head *head, unsigned int event)
{
	char bytes[sizeof(struct perf_event_attr) + PERF_FILE_ATTR_BYTES] = { };
	struct perf_event_attr attr = head->stream->events[event].attr;

	attr.size = PERF_FILE_ATTR_BYTES;
	if (head->stream->nr_events > 1)
		attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
	attr.sample_id_all = 1;
	attr.mmap = 1;
	attr.mmap2 = 1;
	attr.comm = 1;
	attr.comm_exec = 1;
	attr.task = 1;
	attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC;
	memcpy(bytes, &attr, sizeof(attr));
	put(head, bytes, attr.size);
}

static void put_events(struct head *head)
{
	struct writer *writer = head->writer;
	uint64_t ids;

	for (unsigned int i = 0; i < head->stream->nr_events; i++)
		put(head, &head->stream->events[i].totals, sizeof(struct perf_file_totals));

	ids = ftell(head->out);
	for (unsigned int i = 0; i < head->stream->nr_events; i++)
		put_u64(head, i + 1);

	writer->header.attr_size = PERF_FILE_ATTR_BYTES + sizeof(struct perf_file_section);
	writer->header.attrs.offset = ftell(head->out);
	writer->header.attrs.size = head->stream->nr_events * writer->header.attr_size;
	for (unsigned int i = 0; i < head->stream->nr_events; i++) {
		put_attr(head, i);
		put_u64(head, ids + i * sizeof(uint64_t));
		put_u64(head, sizeof(uint64_t));
	}
}

static void end_feature(struct head *head)
{
	if (head->feature)
		head->feature->size = ftell(head->out) - head->feature->offset;
}

/* Features go in rising order, as the table has them. */
static void next_feature(struct head *head, enum perf_feature feature)
{
	end_feature(head);
	head->writer->header.features[0] |= 1ULL << feature;
	head->feature = head->feature ? head->feature + 1 : head->writer->features;
	head->feature->offset = ftell(head->out);
}

static void put_string_feature(struct head *head, enum perf_feature feature, const char *text)
{
	next_feature(head, feature);
	put_string(head, text);
}

static void put_command_line(struct head *head)
{
	char **words = head->writer->command_line;
	unsigned int nr = 0;

	while (words[nr])
		nr++;
	next_feature(head, PERF_FEATURE_CMDLINE);
	put_u32(head, nr);
	for (unsigned int i = 0; i < nr; i++)
		put_string(head, words[i]);
}

static void put_event_names(struct head *head)
{
	next_feature(head, PERF_FEATURE_EVENT_DESC);
	put_u32(head, head->stream->nr_events);
	put_u32(head, PERF_FILE_ATTR_BYTES);
	for (unsigned int i = 0; i < head->stream->nr_events; i++) {
		put_attr(head, i);
		put_u32(head, 1);
		put_string(head, head->stream->events[i].name);
		put_u64(head, i + 1);
	}
}

/* perf data convert crashes if one of the strings is missing. */
static void put_features(struct head *head, const struct utsname *system)
{
	char midr[32];

	snprintf(midr, sizeof(midr), "0x%016x", head->writer->midr);
	put_string_feature(head, PERF_FEATURE_HOSTNAME, head->stream->hostname);
	put_string_feature(head, PERF_FEATURE_OSRELEASE, system->release);
	put_string_feature(head, PERF_FEATURE_VERSION, "minipmu " PACKAGE_VERSION);
	put_string_feature(head, PERF_FEATURE_ARCH, head->stream->arch);
	next_feature(head, PERF_FEATURE_NRCPUS);
	put_u32(head, head->writer->nr_cpus);
	put_u32(head, head->writer->nr_online_cpus);
	put_string_feature(head, PERF_FEATURE_CPUDESC, head->writer->cpu_description);
	put_string_feature(head, PERF_FEATURE_CPUID, midr);
	put_command_line(head);
	put_event_names(head);
	end_feature(head);
}

struct perf_file_minipmu writer_make_ours(const struct stream *stream)
{
	struct perf_file_minipmu ours = {
		.magic = PERF_FILE_MINIPMU_MAGIC,
		.size = sizeof(ours),
		.totals_size = sizeof(struct perf_file_totals),
		.nr_events = stream->nr_events,
		.flags = stream->polled_mappings ? PERF_FILE_PROC_MAPS : 0,
		.lost_mappings = stream->lost_mappings,
	};

	memcpy(ours.arch, stream->arch, strnlen(stream->arch, sizeof(ours.arch) - 1));
	return ours;
}

char *writer_make_head(struct writer *writer)
{
	struct perf_file_minipmu ours = writer_make_ours(writer->stream);
	struct head head = { .writer = writer, .stream = writer->stream };
	struct utsname system;
	char *bytes;
	size_t size;

	head.out = open_memstream(&bytes, &size);
	if (!head.out || uname(&system))
		err(EXIT_FAILURE, "cannot describe the recording");
	writer->header.magic = PERF_FILE_MAGIC;
	writer->header.size = sizeof(writer->header);

	put_zeros(&head, sizeof(writer->header));
	put(&head, &ours, sizeof(ours));
	put_events(&head);
	put_features(&head, &system);
	put_zeros(&head, -ftell(head.out) & 7);
	if (ferror(head.out) || fclose(head.out))
		err(EXIT_FAILURE, "cannot describe the recording");

	writer->header.data.offset = size;
	return memcpy(bytes, &writer->header, sizeof(writer->header));
}
