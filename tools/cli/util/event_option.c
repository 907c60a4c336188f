// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include <minipmu_events.h>

#include "util/error.h"
#include "util/event_option.h"
#include "util/options.h"
#include "util/text.h"

void option_events(void *list, const char *text)
{
	if (minipmu_event_list_parse(list, text))
		usage_error("%s", text_safe(minipmu_error()));

	/* The shell splits "-e cycles, instructions" in two. */
	while (text[strlen(text) - 1] == ',' && *option_unread &&
	       !minipmu_event_list_parse(list, *option_unread))
		text = *option_unread++;
}
