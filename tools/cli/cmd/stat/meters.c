// SPDX-License-Identifier: GPL-2.0
/* Running the planned meters in turn, and reading them. */
#include <stdlib.h>

#include "cmd/stat/stat.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/error.h"

/* The doubts that touch the time as well as the counts. */
#define THREADS_LEFT_OUT (MINIPMU_STATUS_THREADS_LOST | MINIPMU_STATUS_SETUID)

void stat_open(struct stat_session *stat)
{
	/* The newest meter gets counters first, and that should be the first one named. */
	for (unsigned int i = stat->nr_meters; i--;) {
		struct stat_meter *meter = &stat->meters[i];

		target_configure(&stat->target, &meter->config);
		meter->handle = target_create_meter(&stat->target, &meter->config);
		if (!meter->handle)
			library_error();
	}
	for (unsigned int i = 0; i < stat->list.nr; i++)
		stat_software_open(stat, &stat->events[i]);
	stat->turns = xcalloc(stat_nr_rows(stat), sizeof(*stat->turns));
	stat->readings = xcalloc(stat_nr_rows(stat), sizeof(*stat->readings));
}

void stat_close(struct stat_session *stat)
{
	free(stat->readings);
	free(stat->turns);
	for (unsigned int i = 0; i < stat->list.nr; i++)
		stat_software_close(&stat->events[i], stat->target.cpus.nr);
	for (unsigned int i = 0; i < stat->nr_meters; i++)
		minipmu_close(stat->meters[i].handle);
}

static void for_set(struct stat_session *stat, unsigned int set, int (*action)(struct minipmu *))
{
	for (unsigned int i = 0; i < stat->nr_meters; i++)
		if (stat->meters[i].set == set && action(stat->meters[i].handle))
			library_error();
}

static const struct minipmu_result *read_meter(struct stat_meter *meter, unsigned int cpu)
{
	if (minipmu_get_result(meter->handle, cpu, &meter->result))
		library_error();
	return &meter->result;
}

static unsigned int cpu_of(const struct stat_session *stat, unsigned int place)
{
	return stat->per_cpu ? stat->target.cpus.ids[place] : MINIPMU_ALL_CPUS;
}

static void tally_meter(struct stat_session *stat, struct stat_meter *meter, unsigned int place)
{
	const struct minipmu_result *result = read_meter(meter, cpu_of(stat, place));

	for (unsigned int i = 0; i < stat->list.nr; i++) {
		struct stat_turns *turns = &stat->turns[place * stat->list.nr + i];
		uint64_t count = result->counts[stat->events[i].index];

		if (stat->events[i].meter != meter)
			continue;
		stat_tally_add(&turns->tally, count - turns->count,
			       result->enabled_ns - turns->enabled_ns);
		turns->count = count;
		turns->enabled_ns = result->enabled_ns;
	}
}

static void tally_turn(struct stat_session *stat, unsigned int set)
{
	for (unsigned int place = 0; place < stat_nr_places(stat); place++)
		for (unsigned int i = 0; i < stat->nr_meters; i++)
			if (stat->meters[i].set == set)
				tally_meter(stat, &stat->meters[i], place);
}

void stat_start(struct stat_session *stat)
{
	stat_rotation_begin(&stat->rotation, 0);
	for_set(stat, STAT_ALWAYS, minipmu_start);
	for_set(stat, stat->rotation.set, minipmu_start);
}

void stat_stop(struct stat_session *stat)
{
	for_set(stat, stat->rotation.set, minipmu_stop);
	for_set(stat, STAT_ALWAYS, minipmu_stop);
	tally_turn(stat, stat->rotation.set);
}

void stat_rotate(struct stat_session *stat, bool new_interval)
{
	uint64_t span_ns = monotonic_ns() - stat->start_ns;
	unsigned int ended = stat->rotation.set;

	if (stat->interval_ms && span_ns > stat->interval_ms * NSEC_PER_MSEC)
		span_ns = stat->interval_ms * NSEC_PER_MSEC;
	if (new_interval)
		stat_rotation_begin(&stat->rotation, span_ns);
	else
		stat_rotation_next(&stat->rotation, span_ns);

	/* Nothing counts between these two. */
	for_set(stat, ended, minipmu_stop);
	for_set(stat, stat->rotation.set, minipmu_start);
	tally_turn(stat, ended);
}

/* Take in the CPUs that there is news of, and any that has come online without. */
void stat_follow_cpus(struct stat_session *stat)
{
	struct target *target = &stat->target;

	for (unsigned int index = 0; index < target->cpus.nr; index++) {
		unsigned int cpu = target->cpus.ids[index];
		bool plugged = id_list_has(&target->plugged, cpu);
		uint64_t online_ns;

		if (!plugged && id_list_has(&target->seen, cpu))
			continue;
		online_ns = read_meter(stat->clock, cpu)->enabled_ns;
		if (!plugged && !online_ns)
			continue;
		id_list_add(&target->seen, cpu);
		for (unsigned int i = 0; i < stat->list.nr; i++)
			stat_software_reopen(stat, &stat->events[i], index, online_ns);
	}
	target->plugged.nr = 0;
}

/* Read them all, and return the time that has been any set's turn. */
static uint64_t read_meters(struct stat_session *stat, unsigned int cpu)
{
	unsigned int next_set = 0;
	uint64_t turns_ns = 0;

	for (unsigned int i = 0; i < stat->nr_meters; i++) {
		const struct minipmu_result *result = read_meter(&stat->meters[i], cpu);

		/* A set's first meter speaks for it. */
		if (stat->meters[i].set == next_set) {
			turns_ns += result->enabled_ns;
			next_set++;
		}
	}
	return turns_ns;
}

static void read_place(struct stat_session *stat, unsigned int place, struct stat_reading *readings)
{
	struct stat_turns *turns = &stat->turns[place * stat->list.nr];
	const struct minipmu_result *clock = &stat->clock->result;
	uint64_t turns_ns = read_meters(stat, cpu_of(stat, place));

	for (unsigned int i = 0; i < stat->list.nr; i++) {
		const struct stat_event *event = &stat->events[i];
		const struct minipmu_result *result = event->meter ? &event->meter->result : clock;

		readings[i] = (struct stat_reading){
			.count = event->meter ? result->counts[event->index] : 0,
			/* Meters start one after the other, which is no reason to scale. */
			.clock_ns = stat->nr_sets > 1 ? clock->enabled_ns : result->enabled_ns,
			.turns_ns = turns_ns,
			.enabled_ns = result->enabled_ns,
			.running_ns = event->meter ? result->running_ns : clock->enabled_ns,
			.status = event->meter ? result->status : clock->status & THREADS_LEFT_OUT,
			.tally = turns[i].tally,
		};
		turns[i].tally = (struct stat_tally){ };
		if (event->named->software)
			stat_software_read(stat, event, place, &readings[i]);
	}
}

void stat_read(struct stat_session *stat, struct stat_reading *readings)
{
	stat_follow_cpus(stat);
	for (unsigned int place = 0; place < stat_nr_places(stat); place++)
		read_place(stat, place, &readings[place * stat->list.nr]);
}
