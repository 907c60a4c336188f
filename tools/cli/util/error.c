// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <minipmu.h>

#include "util/error.h"
#include "util/text.h"

const char *command_name = "minipmu";

void usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vwarnx(format, args);
	va_end(args);
	fprintf(stderr, "Try '%s --help'.\n", command_name);
	exit(EXIT_USAGE);
}

void library_error(void)
{
	errx(EXIT_FAILURE, "%s", text_safe(minipmu_error()));
}

int finish_output(int status)
{
	if (!fflush(stdout) && !ferror(stdout))
		return status;
	warn("cannot write the output");
	return status ?: EXIT_FAILURE;
}
