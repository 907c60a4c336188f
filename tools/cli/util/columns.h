/* SPDX-License-Identifier: GPL-2.0 */
/* Laying out text for a terminal of 80 columns. */
#ifndef MINIPMU_COLUMNS_H
#define MINIPMU_COLUMNS_H

#include <stdio.h>

/* End a line that has reached @column with @text, in lines that are indented by @indent. */
void print_wrapped(FILE *out, int column, int indent, const char *text);

#endif
