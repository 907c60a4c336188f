// SPDX-License-Identifier: MIT
/* Following all the threads of a process that is running already. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "error.h"
#include "meter.h"

/* A thread's exit can make /proc skip another, so one pass that finds nothing is too few. */
#define CLEAN_PASSES	2
/* Where threads end all the time no pass is clean, but this many would catch a straggler. */
#define FRUITLESS_PASSES 64

/* From best to worst. */
enum pass {
	ALL_FOLLOWED,
	SOME_GONE,	/* perhaps unfollowed, and after starting another */
	SOME_ADDED,
	FAILED,
};

/* Most tries fail harmlessly, and minipmu_add_thread() would leave a sentence for each. */
static enum pass add_thread(struct minipmu *meter, pid_t tid)
{
	struct minipmu_target target = { .id = tid };

	if (!ioctl(meter->fd, MINIPMU_IOC_ADD_THREAD, &target))
		return SOME_ADDED;
	if (errno == EEXIST || errno == ESRCH)
		return errno == EEXIST ? ALL_FOLLOWED : SOME_GONE;
	minipmu_fail(errno, "cannot follow thread %d (%m): close some meters, or end some threads",
		     tid);
	return FAILED;
}

static enum pass add_listed_threads(struct minipmu *meter)
{
	enum pass worst = ALL_FOLLOWED;
	struct dirent **entries;
	int nr = scandir("/proc/self/task", &entries, NULL, NULL);

	if (nr < 0) {
		minipmu_fail(errno, "cannot list the threads of this process (%m): "
			     "close some files, or free memory");
		return FAILED;
	}
	/* The youngest first, as they are the likeliest to end. */
	while (nr--) {
		pid_t tid = atoi(entries[nr]->d_name);
		enum pass found = tid && worst != FAILED ? add_thread(meter, tid) : worst;

		if (found > worst)
			worst = found;
		free(entries[nr]);
	}
	free(entries);
	return worst;
}

/* The /proc of another pid namespace would give numbers that mean other threads. */
static int check_proc(void)
{
	char path[48];

	snprintf(path, sizeof(path), "/proc/self/task/%ld", syscall(SYS_gettid));
	if (!access(path, F_OK))
		return 0;
	return minipmu_fail(errno, "cannot find the threads of this process: "
			    "mount /proc for its pid namespace");
}

/*
 * The driver follows what a followed thread starts. One that is not followed yet
 * can start another behind our back, so look again until nothing is new.
 */
static int add_own_threads(struct minipmu *meter)
{
	unsigned int clean = 0, fruitless = 0;

	while (clean < CLEAN_PASSES && fruitless < FRUITLESS_PASSES) {
		enum pass pass = add_listed_threads(meter);

		if (pass == FAILED)
			return -1;
		clean = pass == ALL_FOLLOWED ? clean + 1 : 0;
		fruitless = pass == SOME_ADDED ? 0 : fruitless + 1;
	}
	return 0;
}

struct minipmu *minipmu_open_process(const char *events)
{
	struct minipmu_config config = {
		.scope = MINIPMU_SCOPE_THREADS,
		.flags = MINIPMU_CONFIG_INHERIT,
	};
	struct minipmu *meter;

	if (check_proc() || minipmu_parse_events(events, &config))
		return NULL;
	meter = minipmu_create(&config);
	if (!meter || add_own_threads(meter)) {
		minipmu_close(meter);
		return NULL;
	}
	meter->has_target = true;
	meter->follows_opener = true;
	return meter;
}
