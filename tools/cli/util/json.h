/* SPDX-License-Identifier: GPL-2.0 */
/* Writing JSON. For a string that is not our own, see text_json(). */
#ifndef MINIPMU_JSON_H
#define MINIPMU_JSON_H

#include <jansson.h>

#include "util/alloc.h"

/* Write @value and a newline, and free it. With no @indent it takes one line. */
static inline void print_json_value(FILE *out, json_t *value, int indent)
{
	json_dumpf(allocated(value), out, JSON_INDENT(indent) | JSON_REAL_PRECISION(15));
	fputc('\n', out);
	json_decref(value);
}

#endif
