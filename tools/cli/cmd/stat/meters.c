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
	stat_rotation_init(&stat->rotation, stat->nr_sets, monotonic_ns());
	stat->turns = xcalloc(stat_nr_rows(stat), sizeof(*stat->turns));
}

void stat_close(struct stat_session *stat)
{
	free(stat->turns);
	stat_rotation_free(&stat->rotation);
	for (unsigned int i = 0; i < stat->list.nr; i++)
		stat_software_close(&stat->events[i]);
	for (unsigned int i = 0; i < stat->nr_meters; i++)
		minipmu_close(stat->meters[i].handle);
}

static void for_set(struct stat_session *stat, unsigned int set, int (*action)(struct minipmu *))
{
	for (unsigned int i = 0; i < stat->nr_meters; i++)
		if (stat->meters[i].set == set && action(stat->meters[i].handle))
			library_error();
}

static unsigned int cpu_of(const struct stat_session *stat, unsigned int place)
{
	return stat->per_cpu ? stat->target.cpus.ids[place] : MINIPMU_ALL_CPUS;
}

static void tally_meter(struct stat_session *stat, const struct stat_meter *meter,
			unsigned int place)
{
	struct minipmu_result result;

	if (minipmu_get_result(meter->handle, cpu_of(stat, place), &result))
		library_error();
	for (unsigned int i = 0; i < stat->list.nr; i++) {
		struct stat_turns *turns = &stat->turns[place * stat->list.nr + i];
		uint64_t count = result.counts[stat->events[i].index];

		if (stat->events[i].meter != meter)
			continue;
		stat_tally_add(&turns->tally, count - turns->count,
			       result.enabled_ns - turns->enabled_ns);
		turns->count = count;
		turns->enabled_ns = result.enabled_ns;
	}
}

static void tally_turn(struct stat_session *stat, unsigned int set)
{
	for (unsigned int i = 0; i < stat->nr_meters; i++) {
		if (stat->meters[i].set != set)
			continue;
		for (unsigned int place = 0; place < stat_nr_places(stat); place++)
			tally_meter(stat, &stat->meters[i], place);
	}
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

static void follow_cpu(struct stat_session *stat, unsigned int index)
{
	struct target *target = &stat->target;
	unsigned int cpu = target->cpus.ids[index];
	bool plugged = id_list_has(&target->plugged, cpu);
	struct minipmu_result result;

	if (!plugged && id_list_has(&target->seen, cpu))
		return;
	if (minipmu_get_result(stat->clock->handle, cpu, &result))
		library_error();
	if (!plugged && !result.enabled_ns)
		return;
	id_list_add(&target->seen, cpu);
	for (unsigned int i = 0; i < stat->list.nr; i++)
		stat_software_reopen(stat, &stat->events[i], index, result.enabled_ns);
}

/* Take in the CPUs that there is news of, and any that has come online without. */
void stat_follow_cpus(struct stat_session *stat)
{
	for (unsigned int index = 0; index < stat->target.cpus.nr; index++)
		follow_cpu(stat, index);
	stat->target.plugged.nr = 0;
}

/* Fills @results, one for each meter, and returns the clock's time. */
static struct stat_reading read_meters(const struct stat_session *stat, unsigned int cpu,
				       struct minipmu_result *results)
{
	const struct minipmu_result *clock = &results[stat->clock - stat->meters];
	unsigned int next_set = 0;
	uint64_t turns_ns = 0;

	for (unsigned int i = 0; i < stat->nr_meters; i++) {
		if (minipmu_get_result(stat->meters[i].handle, cpu, &results[i]))
			library_error();
		/* A set's first meter speaks for it. */
		if (stat->meters[i].set == next_set) {
			turns_ns += results[i].enabled_ns;
			next_set++;
		}
	}
	return (struct stat_reading){
		.clock_ns = clock->enabled_ns,
		.turns_ns = turns_ns,
		.enabled_ns = clock->enabled_ns,
		.running_ns = clock->enabled_ns,
		.status = clock->status & THREADS_LEFT_OUT,
	};
}

static void read_place(const struct stat_session *stat, unsigned int place,
		       struct minipmu_result *results, struct stat_reading *readings)
{
	struct stat_reading time = read_meters(stat, cpu_of(stat, place), results);

	for (unsigned int i = 0; i < stat->list.nr; i++) {
		const struct stat_event *event = &stat->events[i];
		const struct minipmu_result *result;

		readings[i] = time;
		if (event->named->software)
			stat_software_read(stat, event, place, &readings[i]);
		if (!event->meter)
			continue;

		result = &results[event->meter - stat->meters];
		readings[i] = (struct stat_reading){
			.count = result->counts[event->index],
			/* Meters start one after the other, which is no reason to scale. */
			.clock_ns = stat->nr_sets > 1 ? time.clock_ns : result->enabled_ns,
			.turns_ns = time.turns_ns,
			.enabled_ns = result->enabled_ns,
			.running_ns = result->running_ns,
			.status = result->status,
		};
	}
}

void stat_read(struct stat_session *stat, struct stat_reading *readings)
{
	struct minipmu_result *results = xcalloc(stat->nr_meters, sizeof(*results));

	stat_follow_cpus(stat);
	for (unsigned int place = 0; place < stat_nr_places(stat); place++)
		read_place(stat, place, results, &readings[place * stat->list.nr]);
	for (unsigned int row = 0; row < stat_nr_rows(stat); row++) {
		readings[row].tally = stat->turns[row].tally;
		stat->turns[row].tally = (struct stat_tally){ };
	}
	free(results);
}
