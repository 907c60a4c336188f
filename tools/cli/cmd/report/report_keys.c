// SPDX-License-Identifier: GPL-2.0
/* The keys of --sort: their names, their values, and how those are shown. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cmd/report/report.h"
#include "util/error.h"
#include "util/text.h"

static const struct {
	const char *name;
	const char *alias;
	uint64_t needs;		/* PERF_SAMPLE_* */
} keys[NR_KEYS] = {
	[KEY_COMM]	= { "comm", "command", 0 },
	[KEY_PID]	= { "pid", "tgid", PERF_SAMPLE_TID },
	[KEY_TID]	= { "tid", "thread", PERF_SAMPLE_TID },
	[KEY_CPU]	= { "cpu", "cpu", PERF_SAMPLE_CPU },
	[KEY_TIME]	= { "time", "time", PERF_SAMPLE_TIME },
	[KEY_DSO]	= { "dso", "dso", PERF_SAMPLE_IP },
	[KEY_SYM]	= { "sym", "symbol", PERF_SAMPLE_IP },
	[KEY_ADDR]	= { "addr", "address", PERF_SAMPLE_IP },
	[KEY_SRCLINE]	= { "srcline", "srcline", PERF_SAMPLE_IP },
};

const char *key_name(enum key key)
{
	return keys[key].name;
}

int report_find_key(const struct report *report, enum key key)
{
	for (unsigned int i = 0; i < report->nr_keys; i++) {
		if (report->keys[i] == key)
			return i;
	}
	return -1;
}

static void add_key(struct report *report, enum key key)
{
	if (report_find_key(report, key) < 0)
		report->keys[report->nr_keys++] = key;
}

static enum key parse_key(const char *name)
{
	for (enum key key = 0; key < NR_KEYS; key++) {
		if (!strcasecmp(name, keys[key].name) || !strcasecmp(name, keys[key].alias))
			return key;
	}
	usage_error("'%s' is not a sort key; choose from " KEY_NAMES, text_safe(name));
}

void report_parse_keys(void *report, const char *list)
{
	char *name = strtok(strdupa(list), ", ");

	if (!name)
		usage_error("the list of sort keys is empty; choose from " KEY_NAMES);
	for (; name; name = strtok(NULL, ", "))
		add_key(report, parse_key(name));
}

void report_complete_keys(struct report *report)
{
	bool names_frames = false;

	if (!report->nr_keys) {
		add_key(report, KEY_COMM);
		if (!report->folded)
			add_key(report, KEY_DSO);
		add_key(report, KEY_SYM);
	}
	for (unsigned int i = 0; i < report->nr_keys; i++)
		names_frames |= key_is_of_frame(report->keys[i]);
	if (report->folded && !names_frames)
		add_key(report, KEY_SYM);
	/* An address means nothing without its file. */
	if (report_find_key(report, KEY_ADDR) >= 0)
		add_key(report, KEY_DSO);
}

bool report_check_keys(const struct report *report, const struct stream_event *event)
{
	for (unsigned int i = 0; i < report->nr_keys; i++) {
		if (keys[report->keys[i]].needs & ~event->attr.sample_type) {
			stream_warn(report->profile.stream, "its samples have no '%s' to sort by",
				    key_name(report->keys[i]));
			return false;
		}
	}
	return true;
}

union key_value key_value(struct report *report, enum key key, const struct sample *sample,
			  const struct frame *frame)
{
	union key_value value = { .number = 0 };

	if (key == KEY_COMM)
		value.text = tasks_name(&report->profile.tasks, sample->stamp.pid, sample->stamp.tid);
	else if (key == KEY_PID)
		value.number = sample->stamp.pid;
	else if (key == KEY_TID)
		value.number = sample->stamp.tid;
	else if (key == KEY_CPU)
		value.number = sample->stamp.cpu;
	else if (key == KEY_TIME)
		value.number = sample->stamp.time_ns - sample->stamp.time_ns % report->quantum_ns;
	else if (key == KEY_DSO)
		value.image = frame->place->image;
	else if (key == KEY_SYM)
		value.symbol = frame_symbol(frame);
	else if (key == KEY_ADDR)
		value.place = frame->place;
	else
		value.text = frame->label ? frame->label->name : place_line(frame->place);
	return value;
}

const char *key_text(enum key key, union key_value value)
{
	static char number[32];
	uint64_t microseconds;

	switch (key) {
	case KEY_COMM:
		return value.text;
	case KEY_DSO:
		return value.image->name;
	case KEY_SYM:
		return value.symbol->name;
	case KEY_SRCLINE:
		/* A C++ name may stand in for the line, and may hold a slash. */
		return strchr(value.text, '(') ? value.text : basename(value.text);
	case KEY_ADDR:
		snprintf(number, sizeof(number), "0x%" PRIx64, value.place->address);
		return number;
	case KEY_TIME:
		microseconds = (uint64_t)value.number / 1000;
		snprintf(number, sizeof(number), "%" PRIu64 ".%06" PRIu64, microseconds / 1000000,
			 microseconds % 1000000);
		return number;
	default:
		snprintf(number, sizeof(number), "%" PRId64, value.number);
		return number;
	}
}

json_t *key_json(enum key key, union key_value value)
{
	if (key == KEY_TIME)
		return json_real((uint64_t)value.number / 1e9);
	if (key == KEY_PID || key == KEY_TID || key == KEY_CPU)
		return json_integer(value.number);
	return text_json(key_text(key, value));
}
