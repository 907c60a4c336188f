// SPDX-License-Identifier: GPL-2.0
/* The command line of `minipmu record`. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/record/record.h"
#include "util/cli.h"
#include "util/number.h"
#include "util/text.h"

#define MAX_PERIOD		0x8000000000000000ULL
#define DEFAULT_STACK_BYTES	8192

enum { OPTION_CALL_GRAPH = 0x100, OPTION_JITTER };

static const char help[] =
"Usage: minipmu record [OPTION...] [--] [COMMAND [ARGUMENT...]]\n"
"Sample a command with all that it starts, running tasks, or CPUs, into perf.data.\n"
"\n"
"  -e, --event LIST       the events to sample (cycles); 'minipmu list' names them\n"
"  -F, --freq N           samples per second of running time (4000), or 'max'\n"
"  -c, --count N          instead, a sample every N events, such as 100M or 1e8\n"
"      --jitter           take it at a random point of those N, as -F always does\n"
"  -g                     record callers, as --call-graph fp does\n"
"      --call-graph HOW   'fp' walks frame pointers; 'dwarf[,BYTES]' copies that much\n"
"                         stack (8192) to unwind later, which Thumb-2 code needs\n"
TARGET_HELP
"  -m, --mmap-pages N     each CPU's ring, in pages, or a size such as 512K\n"
"  -o, --output FILE      where to write (perf.data); the last one becomes FILE.old\n"
"  -q, --quiet            show only warnings, not progress and accounts\n"
"  -h, --help             show this\n"
"\n"
"Examples:\n"
"  minipmu record gzip -k file && minipmu report\n"
"  minipmu record -e instructions:u -c 100M ./program && minipmu script -F ip\n"
"  minipmu record --call-graph dwarf -F 500 -p \"$(pidof server)\" sleep 10\n"
"  minipmu record -a -g\n"
"\n"
"Exits with the command's status, or 1 if there are no samples or a write failed.\n";

static const struct option long_options[] = {
	{ "event", required_argument, NULL, 'e' },
	{ "freq", required_argument, NULL, 'F' },
	{ "count", required_argument, NULL, 'c' },
	{ "jitter", no_argument, NULL, OPTION_JITTER },
	{ "call-graph", required_argument, NULL, OPTION_CALL_GRAPH },
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "cpu", required_argument, NULL, 'C' },
	{ "pid", required_argument, NULL, 'p' },
	{ "tid", required_argument, NULL, 't' },
	{ "mmap-pages", required_argument, NULL, 'm' },
	{ "output", required_argument, NULL, 'o' },
	{ "quiet", no_argument, NULL, 'q' },
	{ "help", no_argument, NULL, 'h' },
	{ }
};

static uint64_t parse_frequency(const char *text)
{
	if (!strcasecmp(text, "max"))
		return HIGHEST_FREQUENCY;
	return number_option(text, NUMBER_HERTZ, 1, HIGHEST_FREQUENCY - 1,
			     "a rate: give whole samples per second, such as 1000");
}

static void parse_call_graph(struct capture_options *options, const char *text)
{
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

static void take_option(struct recording *recording, int option, char **argv)
{
	struct capture_options *options = &recording->capture.options;
	const char *argument = optarg;

	switch (option) {
	case 'e':
		event_option(&options->events, argv);
		break;
	case 'F':
		options->frequency = parse_frequency(argument);
		break;
	case 'c':
		options->period = number_option(argument, NUMBER_COUNT, 1, MAX_PERIOD,
						"a period: give whole events from 1 to 2^63, "
						"such as 100M");
		break;
	case OPTION_JITTER:
		options->jitter = true;
		break;
	case 'g':
		options->call_graph = options->call_graph ?: CALL_GRAPH_FP;
		break;
	case OPTION_CALL_GRAPH:
		parse_call_graph(options, argument);
		break;
	case 'm':
		options->ring_bytes = number_option(argument, NUMBER_PAGES, 1, UINT64_MAX,
						    "a ring size: give pages, "
						    "or a size such as 512K");
		break;
	case 'o':
		if (!*argument || !strcmp(argument, "-"))
			usage_error("-o needs the name of a file; a pipe will not do");
		recording->writer.path = argument;
		break;
	case 'q':
		recording->quiet = true;
		break;
	case 'h':
		fputs(help, stdout);
		exit(EXIT_SUCCESS);
	default:
		if (!target_option(&options->target, option, argument))
			usage_error(NULL);
	}
}

void record_parse_options(struct recording *recording, int argc, char **argv)
{
	static const char letters[] = "+e:F:c:gm:o:qh" TARGET_OPTIONS;
	struct capture_options *options = &recording->capture.options;
	int option;

	recording->writer.path = PERF_FILE_DEFAULT;
	while ((option = getopt_long(argc, argv, letters, long_options, NULL)) != -1)
		take_option(recording, option, argv);
	if (options->frequency && options->period)
		usage_error("choose either a rate (-F) or a period (-c)");
	if (options->events.nr > MINIPMU_MAX_EVENTS)
		usage_error("at most %d events can be sampled together", MINIPMU_MAX_EVENTS);
	if (!options->events.nr && minipmu_event_list_parse(&options->events, "cycles"))
		library_error();
	target_set_command(&options->target, argv + optind);
}
