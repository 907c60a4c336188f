// SPDX-License-Identifier: GPL-2.0
/*
 * What the kernel counts by itself. perf's software events need no PMU and
 * follow any target; where they are absent or forbidden, a command's resource
 * usage still gives its totals.
 */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli.h"
#include "stat.h"

static const uint64_t perf_configs[] = {
	[MINIPMU_CONTEXT_SWITCHES] = PERF_COUNT_SW_CONTEXT_SWITCHES,
	[MINIPMU_CPU_MIGRATIONS] = PERF_COUNT_SW_CPU_MIGRATIONS,
	[MINIPMU_PAGE_FAULTS] = PERF_COUNT_SW_PAGE_FAULTS,
};

static bool counted_by_perf(enum minipmu_software software)
{
	return software < ARRAY_SIZE(perf_configs) && perf_configs[software];
}

static uint64_t children_usage(enum minipmu_software software)
{
	struct rusage usage;

	getrusage(RUSAGE_CHILDREN, &usage);
	if (software == MINIPMU_PAGE_FAULTS)
		return (uint64_t)usage.ru_minflt + usage.ru_majflt;
	return (uint64_t)usage.ru_nvcsw + usage.ru_nivcsw;
}

static int open_event(const struct stat_event *event, pid_t tid, int cpu, bool on_exec)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = PERF_ATTR_SIZE_VER0,
		.config = perf_configs[event->named->software],
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
		.inherit = tid > 0,
		.disabled = on_exec,
		.enable_on_exec = on_exec,
	};

	return syscall(SYS_perf_event_open, &attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/* A thread that has gone meanwhile is no failure, nor is a CPU that is offline. */
static bool open_file(struct stat_event *event, pid_t tid, int cpu, bool on_exec)
{
	struct stat_files *files = &event->files;
	int fd = open_event(event, tid, cpu, on_exec);

	if (fd < 0 && (cpu < 0 || errno != ENODEV))
		return errno == ESRCH;
	files->each = xreallocarray(files->each, files->nr + 1, sizeof(*files->each));
	files->each[files->nr++] = (struct stat_file){ .fd = fd };
	return true;
}

/* Each thread takes a file for each event. */
static void allow_many_files(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

static bool open_threads(const struct target *target, struct stat_event *event)
{
	struct id_list threads = target_threads(target);
	bool opened = true;

	allow_many_files();
	for (unsigned int i = 0; i < threads.nr && opened; i++)
		opened = open_file(event, threads.ids[i], -1, false);
	free(threads.ids);
	return opened;
}

static bool open_files(const struct target *target, struct stat_event *event)
{
	if (target->kind == TARGET_COMMAND)
		return open_file(event, target->child, -1, true);
	if (target->kind == TARGET_TASKS)
		return open_threads(target, event);
	for (unsigned int i = 0; i < target->cpus.nr; i++)
		if (!open_file(event, -1, target->cpus.ids[i], false))
			return false;
	return true;
}

void stat_software_open(const struct stat_session *stat, struct stat_event *event)
{
	int error;

	if (!counted_by_perf(event->named->software) || open_files(&stat->target, event))
		return;

	error = errno;
	stat_software_close(event);
	event->files.usage_at_start = children_usage(event->named->software);
	snprintf(event->resolved.reason, sizeof(event->resolved.reason),
		 "the kernel reports this only through perf events: %s",
		 error == ENOSYS ? "it was built without them" :
		 error == EACCES ? "kernel.perf_event_paranoid denies them to this user" :
				   strerror(error));
}

static void close_file(struct stat_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
}

void stat_software_close(struct stat_event *event)
{
	while (event->files.nr)
		close_file(&event->files.each[--event->files.nr]);
}

/* Add to @totals what the open file has counted, if there is one. */
static bool add_file(const struct stat_file *file, struct stat_file_totals *totals)
{
	struct stat_file_totals now = { };

	if (file->fd >= 0 && read(file->fd, &now, sizeof(now)) != sizeof(now))
		return false;
	totals->count += now.count;
	totals->enabled_ns += now.enabled_ns;
	return true;
}

void stat_software_reopen(const struct stat_session *stat, struct stat_event *event,
			  unsigned int index, uint64_t online_ns)
{
	struct stat_file *file = event->files.nr ? &event->files.each[index] : NULL;

	if (!file || !add_file(file, &file->earlier))
		return;
	close_file(file);
	file->fd = open_event(event, -1, stat->target.cpus.ids[index], false);
	if (file->fd < 0 && errno == ENODEV)
		return;
	/* A CPU runs before we hear of it, even where the two clocks cannot show that. */
	file->missed_ns++;
	if (online_ns > file->earlier.enabled_ns + file->missed_ns)
		file->missed_ns = online_ns - file->earlier.enabled_ns;
}

static void read_files(const struct stat_session *stat, const struct stat_file *files,
		       unsigned int nr, struct stat_reading *reading)
{
	struct stat_file_totals totals = { };
	uint64_t missed_ns = 0;

	for (const struct stat_file *file = files; file < files + nr; file++) {
		if (!add_file(file, &totals)) {
			reading->unavailable = "the kernel's count could not be read";
			return;
		}
		totals.count += file->earlier.count;
		totals.enabled_ns += file->earlier.enabled_ns;
		missed_ns += file->missed_ns;
	}
	reading->count = totals.count;

	/* Only the times show a CPU that came back without news; perf's clock is not ours. */
	if (stat->target.kind == TARGET_CPUS &&
	    totals.enabled_ns + missed_ns < reading->clock_ns / 100 * 99)
		missed_ns = reading->clock_ns - totals.enabled_ns;
	if (missed_ns) {
		reading->running_ns -= MIN(missed_ns, reading->clock_ns);
		reading->status |= MINIPMU_STATUS_PARTIAL;
		reading->caveat = "the kernel did not count on a CPU that had just come online";
	}
}

static void read_without_perf(const struct stat_session *stat, const struct stat_event *event,
			      struct stat_reading *reading)
{
	enum minipmu_software software = event->named->software;

	if (software == MINIPMU_CPU_MIGRATIONS && stat->target.nr_cpus == 1)
		return;

	/* The usage is known only once the command has ended, and is never zero then. */
	if (software != MINIPMU_CPU_MIGRATIONS && stat->target.kind == TARGET_COMMAND &&
	    !stat->interval_ms)
		reading->count = children_usage(software) - event->files.usage_at_start;
	if (reading->count)
		reading->caveat = "from the command's resource usage, "
				  "which leaves out children that it did not wait for";
	else
		reading->unavailable = event->resolved.reason;
}

void stat_software_read(const struct stat_session *stat, const struct stat_event *event,
			unsigned int place, struct stat_reading *reading)
{
	const struct stat_files *files = &event->files;

	if (event->named->software == MINIPMU_TASK_CLOCK)
		reading->count = reading->clock_ns;
	else if (event->named->software == MINIPMU_DURATION)
		reading->count = monotonic_ns() - stat->start_ns;
	else if (!files->nr)
		read_without_perf(stat, event, reading);
	else if (stat->per_cpu)
		read_files(stat, &files->each[place], 1, reading);
	else
		read_files(stat, files->each, files->nr, reading);
}
