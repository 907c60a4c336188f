// SPDX-License-Identifier: GPL-2.0
/* The command line of `minipmu record`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/record/record.h"
#include "util/error.h"
#include "util/number.h"
#include "util/options.h"
#include "util/text.h"

#define MAX_PERIOD		0x8000000000000000ULL
#define DEFAULT_STACK_BYTES	8192

static const struct usage usage = {
	.before = "Usage: minipmu record [OPTION...] [--] [COMMAND [ARGUMENT...]]\n"
		  "Sample a command with all that it starts, running tasks or CPUs into perf.data.\n",
	.after = "Exits with the command's status, or 1 with no samples or a failed write.\n\n"
		 "Examples:\n"
		 "  minipmu record gzip -k file && minipmu report\n"
		 "  minipmu record -e instructions:u -c 100M ./program && minipmu script -F ip\n"
		 "  minipmu record --call-graph dwarf -F 500 -p \"$(pidof server)\" sleep 10\n"
		 "  minipmu record -a -g\n",
	.operands = CHOOSE_PROGRAM,
};

static void take_frequency(void *frequency, const char *text)
{
	*(uint64_t *)frequency = !strcasecmp(text, "max") ? HIGHEST_FREQUENCY :
		number_option(text, NUMBER_HERTZ, 1, HIGHEST_FREQUENCY - 1,
			      "a rate: give whole samples per second, such as 1000");
}

static void take_period(void *period, const char *text)
{
	*(uint64_t *)period = number_option(text, NUMBER_COUNT, 1, MAX_PERIOD,
					    "a period: give whole events from 1 to 2^63, such as 100M");
}

static void take_ring_size(void *bytes, const char *text)
{
	*(uint64_t *)bytes = number_option(text, NUMBER_PAGES, 1, UINT64_MAX,
					   "a ring size: give pages, or a size such as 512K");
}

static void take_output(void *path, const char *text)
{
	if (!*text || !strcmp(text, "-"))
		usage_error("-o needs the name of a file; a pipe will not do");
	option_text(path, text);
}

static void take_call_graph(void *to, const char *text)
{
	struct capture_options *options = to;
	char *size = strdupa(text), *method = strsep(&size, ",");

	if (!strcasecmp(method, "fp") && !size) {
		options->call_graph = CALL_GRAPH_FP;
		options->stack_bytes = 0;
		return;
	}
	if (strcasecmp(method, "dwarf"))
		usage_error("'%s' is not a way to record callers: use fp, dwarf or dwarf,BYTES",
			    text_safe(text));
	options->call_graph = CALL_GRAPH_DWARF;
	options->stack_bytes = DEFAULT_STACK_BYTES;
	if (size)
		options->stack_bytes = number_option(size, NUMBER_BYTES, 1, UINT64_MAX,
						     "a stack size: give bytes, such as 16K");
}

void record_parse_options(struct recording *recording, char **argv)
{
	struct capture_options *options = &recording->capture.options;
	bool callers = false;
	const struct cli_option table[] = {
		EVENT_OPTION(&options->events,
			     "the events to sample (default: cycles); 'minipmu list' names them",
			     CHOOSE_PMU_EVENT),
		{ "-F, --freq N", "samples per second of running time (default: 4000), or 'max'",
		  take_frequency, &options->frequency, "max" },
		{ "-c, --count N", "instead, a sample every N events, such as 100M or 1e8",
		  take_period, &options->period },
		{ "--jitter", "take it at a random point of those N, as -F always does",
		  option_flag, &options->jitter },
		{ "-g", "record callers, as --call-graph fp does", option_flag, &callers },
		{ "--call-graph HOW", "'fp' walks frame pointers; 'dwarf[,BYTES]' copies that much "
		  "stack (default: 8192) to unwind later, which Thumb-2 code needs",
		  take_call_graph, options, "fp,dwarf" },
		TARGET_OPTIONS(&options->target),
		{ "-m, --mmap-pages N", "each CPU's ring buffer, in pages, or a size such as 512K",
		  take_ring_size, &options->ring_bytes },
		{ "-o, --output FILE", "where to write (default: perf.data); an earlier FILE "
		  "becomes FILE.old", take_output, &recording->writer.path, CHOOSE_FILE },
		{ "-q, --quiet", "show only warnings, not progress and accounts",
		  option_flag, &recording->quiet },
		{ }
	};
	char **command = options_parse(&usage, table, argv);

	recording->writer.path = recording->writer.path ?: PERF_FILE_DEFAULT;
	if (callers && !options->call_graph)
		options->call_graph = CALL_GRAPH_FP;
	if (options->frequency && options->period)
		usage_error("choose either a rate (-F) or a period (-c)");
	if (options->events.nr > MINIPMU_MAX_EVENTS)
		usage_error("at most %d events can be sampled together", MINIPMU_MAX_EVENTS);
	if (!options->events.nr && minipmu_event_list_parse(&options->events, "cycles"))
		library_error();
	target_set_command(&options->target, command);
}
