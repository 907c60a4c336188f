// SPDX-License-Identifier: GPL-2.0
#include <err.h>

#include "util/doubts.h"
#include "util/text.h"

void doubts_add(json_t *doubts, const char *id, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	json_array_append_new(doubts, json_pack("{s:s, s:o}", "reason", id,
						"text", json_vsprintf(format, args)));
	va_end(args);
}

void doubts_add_detail(json_t *doubts, const char *format, ...)
{
	json_t *doubt = json_array_get(doubts, json_array_size(doubts) - 1);
	va_list args;

	if (!json_object_get(doubt, "details"))
		json_object_set_new(doubt, "details", json_array());
	va_start(args, format);
	json_array_append_new(json_object_get(doubt, "details"), json_vsprintf(format, args));
	va_end(args);
}

const char *doubt_text(const json_t *doubts, size_t index)
{
	return json_string_value(json_object_get(json_array_get(doubts, index), "text"));
}

const char *doubt_detail(const json_t *doubts, size_t index, size_t line)
{
	const json_t *details = json_object_get(json_array_get(doubts, index), "details");

	return json_string_value(json_array_get(details, line));
}

void doubts_warn(const char *subject, json_t *doubts)
{
	for (size_t i = 0; i < json_array_size(doubts); i++) {
		warnx("%s: %s%s", text_safe(subject), doubt_text(doubts, i),
		      doubt_detail(doubts, i, 0) ? ":" : "");
		for (size_t line = 0; doubt_detail(doubts, i, line); line++)
			warnx("  %s", doubt_detail(doubts, i, line));
	}
	json_decref(doubts);
}
