// SPDX-License-Identifier: GPL-2.0
/* Giving up, allocating, telling the time and taking -e. */
#include <err.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <minipmu_events.h>

#include "util/cli.h"
#include "util/text.h"

const char *command_name = "minipmu";

void usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (format)
		vwarnx(format, args);
	va_end(args);
	fprintf(stderr, "Try '%s --help'.\n", command_name);
	exit(EXIT_USAGE);
}

void library_error(void)
{
	errx(EXIT_FAILURE, "%s", text_safe(minipmu_error()));
}

static void *allocated(void *memory)
{
	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

void *xcalloc(size_t nr, size_t size)
{
	return allocated(calloc(nr ?: 1, size));
}

void *xreallocarray(void *array, size_t nr, size_t size)
{
	return allocated(reallocarray(array, nr ?: 1, size));
}

uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

void event_option(struct minipmu_event_list *list, char **argv)
{
	const char *text = optarg;

	if (minipmu_event_list_parse(list, text))
		usage_error("%s", text_safe(minipmu_error()));

	/* The shell splits "-e cycles, instructions" in two. */
	while (text[strlen(text) - 1] == ',' && argv[optind] &&
	       !minipmu_event_list_parse(list, argv[optind]))
		text = argv[optind++];
}
