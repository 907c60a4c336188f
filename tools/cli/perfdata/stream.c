// SPDX-License-Identifier: GPL-2.0
/* What all who make or take records share. */
#include <err.h>
#include <stdarg.h>
#include <stdio.h>

#include "perfdata/stream.h"
#include "util/text.h"

void stream_warn(const struct stream *stream, const char *format, ...)
{
	char message[256];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	warnx("%s: %s", text_safe(stream->name), message);
}

const char *perf_string_at(const struct perf_event_header *header, size_t offset)
{
	const char *string = (const char *)header + offset;

	return offset < header->size && memchr(string, 0, header->size - offset) ? string : NULL;
}

bool record_from_perf(const struct perf_event_header *header, struct record *record)
{
	const struct perf_file_comm *comm = (const void *)header;
	const struct perf_file_task *task = (const void *)header;

	if (header->type == PERF_RECORD_COMM && perf_string_at(header, sizeof(*comm))) {
		record->type = RECORD_COMM;
		record->stamp.pid = comm->pid;
		record->stamp.tid = comm->tid;
		record->comm.name = comm->comm;
		record->comm.exec = header->misc & PERF_RECORD_MISC_COMM_EXEC;
		return true;
	}
	if ((header->type != PERF_RECORD_FORK && header->type != PERF_RECORD_EXIT) ||
	    header->size < sizeof(*task))
		return false;
	record->type = header->type == PERF_RECORD_FORK ? RECORD_FORK : RECORD_EXIT;
	record->stamp.pid = task->pid;
	record->stamp.tid = task->tid;
	record->task.parent_pid = task->ppid;
	record->task.parent_tid = task->ptid;
	return true;
}
