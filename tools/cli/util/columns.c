// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "util/columns.h"

#define WIDTH 79

void print_wrapped(FILE *out, int column, int indent, const char *text)
{
	for (const char *word = text; *word; word += strspn(word, " ")) {
		int length = strcspn(word, " ");

		if (word == text ? column >= indent : column + length >= WIDTH) {
			fputc('\n', out);
			column = 0;
		}
		column += fprintf(out, "%*s%.*s", column < indent ? indent - column : 1, "",
				  length, word);
		word += length;
	}
	fputc('\n', out);
}
