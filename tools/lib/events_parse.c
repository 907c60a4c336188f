// SPDX-License-Identifier: MIT
/* Lists of events, and their syntax. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events_table.h"
#include "meter.h"

#define SPACES		" \t\r\n"
#define SEPARATORS	"," SPACES
#define WORD_ENDS	":{}" SEPARATORS
#define HEX_DIGITS	"0123456789abcdefABCDEF"

/* So much of a mistake is quoted that the rest of the sentence still fits. */
static int quoted(size_t length)
{
	return length < 80 ? length : 80;
}

static int fail_unknown(const char *name)
{
	const char *nearest[MINIPMU_MAX_NEAREST];
	unsigned int nr = minipmu_nearest_names(name, nearest);
	char guess[MINIPMU_MAX_NEAREST * MINIPMU_NAME_BYTES];
	int length = 0;

	if (!nr || !name[strspn(name, "0123456789")])
		return minipmu_fail(EINVAL,
				    "unknown event '%s'; 'minipmu list' gives the names, "
				    "and a number is written in hex, as r11 or 0x11",
				    name);
	for (unsigned int i = 0; i < nr; i++)
		length += sprintf(guess + length, "%s%s", !i ? "" : i + 1 < nr ? ", " : " or ",
				  nearest[i]);
	return minipmu_fail(EINVAL, "unknown event '%s'; did you mean %s?", name, guess);
}

/* r11, 0x11 or r0x11. */
static int parse_number(struct minipmu_named_event *event)
{
	const char *digits = event->name;
	unsigned long code;

	digits += *digits == 'r' || *digits == 'R';
	digits += strncasecmp(digits, "0x", 2) ? 0 : 2;
	if (digits == event->name || !*digits || digits[strspn(digits, HEX_DIGITS)])
		return fail_unknown(event->name);

	code = strtoul(digits, NULL, 16);
	if (code >= MINIPMU_CODE_ABSENT)
		return minipmu_fail(EINVAL, "event number '%s' is too large; the highest is %#x",
				    event->name, MINIPMU_CODE_ABSENT - 1);
	event->raw_code = code;
	return 0;
}

static void set_canonical(struct minipmu_named_event *event, const char *canonical)
{
	const struct minipmu_generic_event *generic = minipmu_find_generic(canonical);

	event->canonical = canonical;
	event->generic = generic;
	event->software = generic ? generic->software : MINIPMU_SOFTWARE_NONE;
}

static int parse_name(struct minipmu_named_event *event, const char **text)
{
	const char *canonical;
	size_t length = strcspn(*text, WORD_ENDS);

	if (!length)
		return minipmu_fail(EINVAL, "expected an event's name at '%.*s'",
				    quoted(strlen(*text)), *text);
	if (length >= MINIPMU_NAME_BYTES - strlen(":uk"))
		return minipmu_fail(EINVAL, "'%.*s' is too long to be an event's name",
				    quoted(length), *text);
	memcpy(event->name, *text, length);
	*text += length;

	canonical = minipmu_canonical_name(event->name);
	if (!canonical)
		return parse_number(event);
	set_canonical(event, canonical);
	return 0;
}

/* Returns the modes that a modifier names, none if there is no modifier, or -1. */
static int parse_modifier(const char **text)
{
	size_t length;
	int modes = 0;

	if (**text != ':')
		return 0;
	length = strcspn(++*text, "{}" SEPARATORS);
	if (!length || strspn(*text, "uUkK") != length)
		return minipmu_fail(EINVAL,
				    "unknown modifier ':%.*s'; there are :u (user) and :k (kernel)",
				    quoted(length), *text);
	for (; length--; ++*text)
		modes |= strchr("uU", **text) ? MINIPMU_EVENT_USER_ONLY : MINIPMU_EVENT_KERNEL_ONLY;
	return modes;
}

static int append(struct minipmu_event_list *list, const struct minipmu_named_event *event)
{
	struct minipmu_named_event *events;

	if (list->nr >= MINIPMU_LIST_EVENTS)
		return minipmu_fail(E2BIG, "too many events; the limit is %d", MINIPMU_LIST_EVENTS);
	events = realloc(list->events, (list->nr + 1) * sizeof(*event));
	if (!events)
		return minipmu_fail(ENOMEM, "out of memory");
	list->events = events;
	events[list->nr++] = *event;
	return 0;
}

static int parse_event(struct minipmu_event_list *list, const char **text, unsigned int group)
{
	struct minipmu_named_event event = { .group = group };
	int modes;

	if (parse_name(&event, text))
		return -1;
	modes = parse_modifier(text);
	if (modes < 0)
		return -1;
	if (modes && event.software)
		return minipmu_fail(EINVAL, "'%s' is not counted by mode; leave out its modifier",
				    event.name);
	event.flags = modes;
	return append(list, &event);
}

static bool skip_separators(const char **text)
{
	*text += strspn(*text, SEPARATORS);
	return **text;
}

static int parse_group(struct minipmu_event_list *list, const char **text)
{
	const char *start = (*text)++;
	unsigned int first = list->nr;
	int modes;

	while (skip_separators(text) && **text != '}')
		if (parse_event(list, text, first))
			return -1;
	if (!**text)
		return minipmu_fail(EINVAL, "'%.*s' lacks its closing brace",
				    quoted(strlen(start)), start);
	if (list->nr == first)
		return minipmu_fail(EINVAL, "'{}' is a group with no events");
	++*text;

	modes = parse_modifier(text);
	if (modes < 0)
		return -1;
	for (unsigned int i = first; i < list->nr; i++)
		if (!list->events[i].software)
			list->events[i].flags |= modes;
	return 0;
}

const char *minipmu_modifier(unsigned int flags)
{
	static const char * const modifiers[] = {
		[0] = "",
		[MINIPMU_EVENT_USER_ONLY] = ":u",
		[MINIPMU_EVENT_KERNEL_ONLY] = ":k",
		[MINIPMU_BOTH_MODES] = ":uk",
	};

	return modifiers[flags & MINIPMU_BOTH_MODES];
}

int minipmu_event_list_parse(struct minipmu_event_list *list, const char *text)
{
	unsigned int first = list->nr;

	if (!text || !skip_separators(&text))
		return minipmu_fail(EINVAL, "the list of events is empty; try cycles,instructions");
	do {
		if (*text == '{' ? parse_group(list, &text) : parse_event(list, &text, list->nr)) {
			list->nr = first;
			return -1;
		}
	} while (skip_separators(&text));

	for (unsigned int i = first; i < list->nr; i++) {
		strcat(list->events[i].name, minipmu_modifier(list->events[i].flags));
		if (list->events[i].flags == MINIPMU_BOTH_MODES)
			list->events[i].flags = 0;
	}
	return 0;
}

int minipmu_event_list_all(struct minipmu_event_list *list)
{
	struct minipmu_name_walk walk = MINIPMU_ALL_NAMES;
	unsigned int first = list->nr;
	const char *name;

	while ((name = minipmu_next_name(&walk))) {
		struct minipmu_named_event event = { .group = list->nr };
		unsigned int i = first;

		/* A name comes once for each number that it stands for, and each alias. */
		while (i < list->nr && strcmp(list->events[i].name, name))
			i++;
		strcpy(event.name, name);
		set_canonical(&event, name);
		if (i == list->nr && append(list, &event)) {
			list->nr = first;
			return -1;
		}
	}
	return 0;
}
