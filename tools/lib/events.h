/* SPDX-License-Identifier: MIT */
/*
 * Event names, for the library and the CLI. Parsing needs no machine: it takes
 * any name that some core has. Resolving then says what a machine makes of it.
 */
#ifndef MINIPMU_EVENTS_H
#define MINIPMU_EVENTS_H

#include <stdbool.h>

#include <minipmu.h>

#define MINIPMU_NAME_BYTES	64
#define MINIPMU_LIST_EVENTS	1024

/* What the kernel counts without a PMU. Only stat offers these. */
enum minipmu_software {
	MINIPMU_HARDWARE,
	MINIPMU_TASK_CLOCK,
	MINIPMU_CONTEXT_SWITCHES,
	MINIPMU_CPU_MIGRATIONS,
	MINIPMU_PAGE_FAULTS,
	MINIPMU_DURATION,
};

/**
 * struct minipmu_named_event - one entry of a list
 * @name: as it was typed, with its modifier
 * @canonical: the tables' spelling, such as "cycles"; NULL for a raw number
 * @raw_code: that number
 * @flags: MINIPMU_EVENT_USER_ONLY or MINIPMU_EVENT_KERNEL_ONLY
 * @group: the index of the first entry in its braces, or its own
 * @software: which software event it is, if any
 */
struct minipmu_named_event {
	char name[MINIPMU_NAME_BYTES];
	const char *canonical;
	unsigned int raw_code;
	unsigned int flags;
	unsigned int group;
	enum minipmu_software software;
};

/* Starts zeroed; free() @events afterwards. */
struct minipmu_event_list {
	struct minipmu_named_event *events;
	unsigned int nr;
};

/* Append a list such as "cycles, {instructions,r11}:u". A failure appends nothing. */
int minipmu_event_list_parse(struct minipmu_event_list *list, const char *text);

/**
 * struct minipmu_machine - the cores that events are looked up for
 * @kinds: one online core of each kind, at that index. Other entries have no MIDR
 * @some_offline: so a kind may be missing
 */
struct minipmu_machine {
	struct minipmu_core kinds[MINIPMU_MAX_KINDS];
	bool some_offline;
};

int minipmu_get_machine(struct minipmu_machine *machine);

/* From best to worst. An event is as well off as on the kind of core that suits it best. */
enum minipmu_support {
	MINIPMU_SUPPORTED,
	MINIPMU_UNFILTERED,	/* it would count, but only without its modifier */
	MINIPMU_DEAD,		/* the counter that it needs failed the self-test */
	MINIPMU_UNSUPPORTED,	/* no core has it, or it is a software event */
};

/* What bears on whether an event's zero can be believed. */
enum minipmu_nature {
	MINIPMU_ORDINARY,	/* it may well not happen */
	MINIPMU_INSTRUCTIONS,	/* it happens whenever code runs */
	MINIPMU_UNLISTED,	/* a number that some core here is not known to have */
};

enum minipmu_nature minipmu_event_nature(const struct minipmu_machine *machine,
					 const struct minipmu_event *event);

#define MINIPMU_MAX_ERRATA 4

/**
 * struct minipmu_resolved_event - an event on one machine
 * @support: whether it can be counted
 * @reason: a sentence that says why not, without the event's name
 * @event: for the driver; valid for MINIPMU_UNFILTERED too, once its flag is cleared
 * @code: its number on the first kind of core that suits it best
 * @min_period: the smallest sensible sampling period
 * @errata: sentences on how its count is known to be off, then NULL
 * @entry: its line in the tables, for one of the cores; NULL if there is none
 * @nature: of @event
 */
struct minipmu_resolved_event {
	enum minipmu_support support;
	char reason[192];
	struct minipmu_event event;
	unsigned int code;
	unsigned int min_period;
	const char *errata[MINIPMU_MAX_ERRATA + 1];
	const struct minipmu_table_event *entry;
	enum minipmu_nature nature;
};

void minipmu_event_resolve(const struct minipmu_machine *machine,
			   const struct minipmu_named_event *named,
			   struct minipmu_resolved_event *resolved);

/* Such as "Cortex-A9", or "unknown core". */
const char *minipmu_core_name(uint32_t midr);

#endif
