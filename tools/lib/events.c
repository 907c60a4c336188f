// SPDX-License-Identifier: MIT
/* From a list of names to a meter's events, on this machine. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "events.h"

int minipmu_get_machine(struct minipmu_machine *machine)
{
	char earlier[MINIPMU_SENTENCE_BYTES];
	struct minipmu_info info;
	bool found = false;

	strcpy(earlier, minipmu_error());
	memset(machine, 0, sizeof(*machine));
	if (minipmu_get_info(&info))
		return -1;

	for (unsigned int cpu = 0; cpu < info.nr_cpus; cpu++) {
		struct minipmu_core core;

		if (minipmu_get_core(cpu, &core)) {
			if (errno != ENODEV && errno != ENXIO && errno != ENOENT)
				return -1;
			machine->some_offline |= errno == ENODEV;
		} else if (core.kind < MINIPMU_MAX_KINDS && !machine->kinds[core.kind].midr) {
			machine->kinds[core.kind] = core;
			found = true;
		}
	}
	if (!found)
		return minipmu_fail(ENOENT, "no online CPU has a usable PMU; try 'minipmu check'");
	/* A CPU that is offline was no failure of the caller's, so it leaves no sentence. */
	minipmu_fail(errno, "%s", earlier);
	return 0;
}

static int append_events(const struct minipmu_event_list *list, struct minipmu_config *config)
{
	struct minipmu_event events[MINIPMU_MAX_EVENTS];
	struct minipmu_machine machine;

	if (config->nr_events > MINIPMU_MAX_EVENTS ||
	    list->nr > MINIPMU_MAX_EVENTS - config->nr_events)
		return minipmu_fail(E2BIG, "too many events; a meter takes %d", MINIPMU_MAX_EVENTS);
	if (minipmu_get_machine(&machine))
		return -1;

	for (unsigned int i = 0; i < list->nr; i++) {
		struct minipmu_resolved_event resolved;

		minipmu_event_resolve(&machine, &list->events[i], &resolved);
		if (resolved.support != MINIPMU_SUPPORTED)
			return minipmu_fail(resolved.support == MINIPMU_DEAD ? EIO : EOPNOTSUPP,
					    "cannot count '%s': %s", list->events[i].name,
					    resolved.reason);
		events[i] = resolved.event;
	}
	memcpy(&config->events[config->nr_events], events, list->nr * sizeof(*events));
	config->nr_events += list->nr;
	return 0;
}

int minipmu_parse_events(const char *events, struct minipmu_config *config)
{
	struct minipmu_event_list list = { };
	int ret = minipmu_event_list_parse(&list, events) ?: append_events(&list, config);
	int error = errno;

	free(list.events);
	errno = error;
	return ret;
}
