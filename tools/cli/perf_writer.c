// SPDX-License-Identifier: GPL-2.0
/* The output file, which is whole after every system call that touches it. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli.h"
#include "perf_writer.h"
#include "text.h"

#define FLUSH_BYTES (64 * 1024)

/* Returns how much was written; if that is not all, @writer->error says why. */
static size_t write_at(struct writer *writer, const void *data, size_t size, uint64_t offset)
{
	size_t done = 0;

	while (done < size) {
		ssize_t written = pwrite(writer->fd, data + done, size - done, offset + done);

		if (written <= 0) {
			writer->error = writer->error ?: written ? errno : EIO;
			break;
		}
		done += written;
	}
	return done;
}

static uint64_t data_end(const struct writer *writer)
{
	return writer->header.data.offset + writer->header.data.size;
}

uint64_t writer_file_bytes(const struct writer *writer)
{
	return data_end(writer) + writer->buffered + sizeof(writer->features);
}

static char *with_suffix(const char *path, const char *suffix)
{
	char *name = xcalloc(strlen(path) + strlen(suffix) + 1, 1);

	sprintf(name, "%s%s", path, suffix);
	return name;
}

/* A device such as /dev/null is written in place, and a link keeps pointing at the result. */
static int create(struct writer *writer)
{
	struct stat existing;

	if (!stat(writer->path, &existing) && !S_ISREG(existing.st_mode))
		return open(writer->path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	writer->final_path = realpath(writer->path, NULL) ?: with_suffix(writer->path, "");
	writer->draft_path = with_suffix(writer->final_path, ".XXXXXX");
	return mkostemp(writer->draft_path, O_CLOEXEC);
}

static _Noreturn void cannot_write(const struct writer *writer, int error)
{
	errx(EXIT_FAILURE, "cannot write %s: %s", text_safe(writer->path),
	     error == ESPIPE || error == ENXIO ? "it must be a file, not a pipe or a terminal" :
						 strerror(error));
}

void writer_open(struct writer *writer)
{
	char *head = writer_make_head(writer);

	/* Passing the limit on file size is then an error like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	writer->buffer = xreallocarray(NULL, FLUSH_BYTES + WRITER_MAX_RECORD_BYTES +
					     sizeof(writer->features), 1);
	writer->fd = create(writer);
	if (writer->fd < 0)
		cannot_write(writer, errno);
	write_at(writer, head, writer->header.data.offset, 0);
	write_at(writer, writer->features, sizeof(writer->features), data_end(writer));
	free(head);
	if (writer->error) {
		writer_discard(writer);
		cannot_write(writer, writer->error);
	}
}

static void release(struct writer *writer)
{
	if (close(writer->fd) && !writer->error)
		writer->error = errno;
	free(writer->buffer);
	free(writer->draft_path);
	free(writer->final_path);
}

void writer_discard(struct writer *writer)
{
	if (writer->draft_path)
		unlink(writer->draft_path);
	release(writer);
}

static bool keep_old(const char *path)
{
	char *old_path = with_suffix(path, ".old");
	struct stat existing;
	bool kept = stat(path, &existing) || !existing.st_size || !rename(path, old_path);

	if (!kept)
		warn("cannot keep %s as %s", text_safe(path), text_safe(old_path));
	free(old_path);
	return kept;
}

void writer_publish(struct writer *writer)
{
	static char draft_name[PATH_MAX];

	if (!writer->draft_path)
		return;
	if (keep_old(writer->final_path)) {
		if (!rename(writer->draft_path, writer->final_path))
			return;
		warn("cannot replace %s", text_safe(writer->path));
	}
	snprintf(draft_name, sizeof(draft_name), "%s", writer->draft_path);
	writer->path = draft_name;
	warnx("recording to %s instead", text_safe(writer->path));
}

/* Only @written bytes fitted: end the data where the feature table still does. */
static void keep_what_fits(struct writer *writer, size_t written)
{
	const struct perf_event_header *record;

	for (size_t at = 0; at < writer->buffered; at += record->size) {
		record = (void *)(writer->buffer + at);
		if (at + record->size + sizeof(writer->features) <= written)
			writer->header.data.size += record->size;
		else if (record->type == PERF_RECORD_SAMPLE)
			writer->nr_samples--;
	}
	write_at(writer, writer->features, sizeof(writer->features), data_end(writer));
}

void writer_flush(struct writer *writer)
{
	size_t written, size = writer->buffered + sizeof(writer->features);
	struct perf_file_header featureless = writer->header;

	if (!writer->buffered)
		return;

	/* The new records go where the feature table is now. */
	memset(featureless.features, 0, sizeof(featureless.features));
	write_at(writer, &featureless, sizeof(featureless), 0);

	memcpy(writer_space(writer), writer->features, sizeof(writer->features));
	written = write_at(writer, writer->buffer, size, data_end(writer));
	if (written == size)
		writer->header.data.size += writer->buffered;
	else
		keep_what_fits(writer, written);
	writer->buffered = 0;
	write_at(writer, &writer->header, sizeof(writer->header), 0);
}

void writer_commit(struct writer *writer, const void *end)
{
	struct perf_event_header *record = writer_space(writer);

	if (writer->error)
		return;
	record->size = end - (void *)record;
	writer->buffered += record->size;
	writer->nr_samples += record->type == PERF_RECORD_SAMPLE;
	writer->round_open = record->type != PERF_RECORD_FINISHED_ROUND;
	if (writer->buffered >= FLUSH_BYTES)
		writer_flush(writer);
}

void writer_end_round(struct writer *writer)
{
	struct perf_event_header *record = writer_space(writer);

	if (!writer->round_open)
		return;
	*record = (struct perf_event_header){ .type = PERF_RECORD_FINISHED_ROUND };
	writer_commit(writer, record + 1);
}

void writer_close(struct writer *writer)
{
	uint64_t offset = sizeof(writer->header) + sizeof(writer->ours);

	/* perf takes a file with no records for one that was not closed. */
	writer->round_open |= !writer->header.data.size;
	writer_end_round(writer);
	writer_flush(writer);

	for (unsigned int i = 0; i < writer->nr_events; i++)
		offset += write_at(writer, &writer->events[i].totals,
				   sizeof(struct perf_file_totals), offset);
	writer->ours.flags |= PERF_FILE_FINISHED | (writer->error ? PERF_FILE_WRITE_FAILED : 0);
	write_at(writer, &writer->ours, sizeof(writer->ours), sizeof(writer->header));
	release(writer);
}
