/* SPDX-License-Identifier: GPL-2.0 */
/* Where stat's counts go. A run that gives none leaves every file as it was. */
#ifndef MINIPMU_STAT_OUTPUT_H
#define MINIPMU_STAT_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

struct stat_output {
	const char *path;	/* NULL for stderr, or "-" for stdout */
	bool append;
	FILE *file;		/* from stat_output_open() on */

	/* private: */
	bool stale;		/* the file still has what the counts will replace */
};

/* Both exit if the file cannot be written. Begin only when there are counts to write. */
void stat_output_open(struct stat_output *output);
FILE *stat_output_begin(struct stat_output *output);

#endif
