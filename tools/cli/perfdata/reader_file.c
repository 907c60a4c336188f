// SPDX-License-Identifier: GPL-2.0
/*
 * Access to the file's bytes, through a cache of fixed size. A mapping would
 * make memory follow the file's length, and not fit on a 32-bit board.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perfdata/reader.h"
#include "util/cli.h"
#include "util/text.h"

#define BLOCK_BYTES	8192
#define NR_BLOCKS	251	/* prime, as rings are a power of two apart */

struct block {
	uint64_t start;
	size_t size;
	uint8_t bytes[BLOCK_BYTES];
};

struct reader_cache {
	struct block blocks[NR_BLOCKS];
	/* A record ends where this does, so that a sanitizer sees any read beyond it. */
	uint64_t record[(UINT16_MAX + 1) / sizeof(uint64_t)];
};

void reader_warn(const struct reader *reader, const char *format, ...)
{
	char message[256];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	warnx("%s: %s", text_safe(reader->path), message);
}

static const struct block *get_block(struct reader *reader, uint64_t offset)
{
	struct block *block = &reader->cache->blocks[(uint32_t)(offset / BLOCK_BYTES) % NR_BLOCKS];
	uint64_t start = offset - offset % BLOCK_BYTES;
	ssize_t size;

	if (block->size && block->start == start)
		return block;
	size = pread(reader->fd, block->bytes, BLOCK_BYTES, start);
	if (size < 0)
		reader_warn(reader, "%s", strerror(errno));
	block->start = start;
	block->size = MAX(size, 0);
	return block;
}

bool reader_read(struct reader *reader, uint64_t offset, void *buffer, size_t size)
{
	if (offset > reader->file_bytes || size > reader->file_bytes - offset)
		return false;
	while (size) {
		const struct block *block = get_block(reader, offset);
		size_t skip = offset - block->start, part;

		if (skip >= block->size)
			return false;
		part = MIN(size, block->size - skip);
		buffer = mempcpy(buffer, block->bytes + skip, part);
		offset += part;
		size -= part;
	}
	return true;
}

const struct perf_event_header *reader_fetch(struct reader *reader, uint64_t offset)
{
	uint64_t *record = reader->cache->record + ARRAY_SIZE(reader->cache->record);
	struct perf_event_header header;

	if (!reader_read(reader, offset, &header, sizeof(header)) || header.size < sizeof(header))
		return NULL;
	record -= howmany(header.size, sizeof(*record));
	return reader_read(reader, offset, record, header.size) ? (void *)record : NULL;
}

static const char *open_file(struct reader *reader)
{
	struct stat status;

	if (strcmp(reader->path, "-"))
		reader->fd = open(reader->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	else
		reader->fd = dup(STDIN_FILENO);
	if (reader->fd < 0 && errno == ENOENT && !strcmp(reader->path, PERF_FILE_DEFAULT))
		return "no such file; make one with 'minipmu record', or name one with -i";
	if (reader->fd < 0 || fstat(reader->fd, &status))
		return strerror(errno);
	if (S_ISDIR(status.st_mode))
		return "is a directory; those from 'perf record --threads' cannot be read";
	if (!S_ISREG(status.st_mode))
		return "cannot read from a pipe or a device; save the recording to a file";

	reader->file_bytes = status.st_size;
	reader->modified = status.st_mtime;
	return NULL;
}

bool reader_open(struct reader *reader, const char *path)
{
	const char *problem;

	reader->path = path;
	reader->arch = "";
	reader->hostname = "";
	problem = open_file(reader);
	if (problem) {
		reader_warn(reader, "%s", problem);
		return false;
	}
	reader->cache = xcalloc(1, sizeof(*reader->cache));
	return reader_read_header(reader);
}

void reader_close(struct reader *reader)
{
	if (reader->fd >= 0)
		close(reader->fd);
	table_free(&reader->strings);
	table_free(&reader->ids);
	table_free(&reader->build_ids);
	free(reader->events);
	free(reader->cache);
	free(reader->runs);
}
