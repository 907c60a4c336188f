/* SPDX-License-Identifier: GPL-2.0 */
/* What the command under test has printed. */
#ifndef MINIPMU_TEST_SAID_H
#define MINIPMU_TEST_SAID_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "util/text.h"

static char said[16384];

static inline bool has_said(const char *text)
{
	if (strstr(said, text))
		return true;
	fprintf(stderr, "# no '%s' in '%s'\n", text, text_safe(said));
	return false;
}

#endif
