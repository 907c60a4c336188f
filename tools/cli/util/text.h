/* SPDX-License-Identifier: GPL-2.0 */
/* Names of commands, files and symbols can hold any bytes. These keep them text. */
#ifndef MINIPMU_TEXT_H
#define MINIPMU_TEXT_H

#include <jansson.h>

/*
 * @text for a terminal or a line of output: control characters, and bytes that
 * are not UTF-8, become \xNN. The result lasts for TEXT_BUFFERS calls.
 */
#define TEXT_BUFFERS 8
const char *text_safe(const char *text);

/* The same, also escaping the ASCII characters in @separators. */
const char *text_field(const char *text, const char *separators);

/* A JSON string, in which bytes that are not UTF-8 become U+FFFD. */
json_t *text_json(const char *text);

#endif
