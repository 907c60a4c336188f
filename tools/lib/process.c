// SPDX-License-Identifier: MIT
/* Following all the threads of a process that is running already. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "meter.h"

/* A thread's exit can make /proc skip another, so one pass that finds nothing is too few. */
#define CLEAN_PASSES	2
/* Where threads end all the time no pass is clean, but this many would catch a straggler. */
#define FRUITLESS_PASSES 64

/* What a pass over a process's threads has found. */
#define SOME_FOLLOWED	0x1
#define SOME_GONE	0x2	/* perhaps unfollowed, and after starting another */
#define SOME_ADDED	0x4
#define FAILED		0x8

/* Most tries fail harmlessly, and minipmu_add_thread() would leave a sentence for each. */
static unsigned int add_thread(struct minipmu *meter, pid_t tid)
{
	struct minipmu_target target = { .id = tid };

	if (!ioctl(meter->fd, MINIPMU_IOC_ADD_THREAD, &target))
		return SOME_ADDED;
	if (errno != EEXIST && errno != ESRCH && !minipmu_add_thread(meter, tid, 0))
		return SOME_ADDED;
	return errno == EEXIST ? SOME_FOLLOWED : errno == ESRCH ? SOME_GONE : FAILED;
}

static unsigned int add_listed_threads(struct minipmu *meter, pid_t pid)
{
	struct dirent **entries;
	unsigned int found = 0;
	char path[32];
	int nr;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	nr = scandir(path, &entries, NULL, NULL);
	if (nr < 0 && (errno == ENOENT || errno == ESRCH))
		return 0;
	if (nr < 0) {
		minipmu_fail(errno, "cannot list the threads of process %d (%m): "
			     "close some files, or free memory", pid);
		return FAILED;
	}
	/* The youngest first, as they are the likeliest to end. */
	while (nr--) {
		pid_t tid = atoi(entries[nr]->d_name);

		if (tid && !(found & FAILED))
			found |= add_thread(meter, tid);
		free(entries[nr]);
	}
	free(entries);
	return found;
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
int minipmu_add_process(struct minipmu *meter, pid_t pid)
{
	unsigned int clean = 0, fruitless = 0, ever = 0;

	if (minipmu_fd(meter) < 0)
		return -1;
	while (clean < CLEAN_PASSES && fruitless < FRUITLESS_PASSES) {
		unsigned int found = add_listed_threads(meter, pid);

		if (found & FAILED)
			return -1;
		ever |= found;
		clean = found & (SOME_GONE | SOME_ADDED) ? 0 : clean + 1;
		fruitless = found & SOME_ADDED ? 0 : fruitless + 1;
	}
	if (!(ever & (SOME_ADDED | SOME_FOLLOWED)))
		return minipmu_fail(ESRCH, "process %d has exited", pid);
	shared_set(meter->has_target, true);
	return 0;
}

struct minipmu *minipmu_open_process(const char *events)
{
	struct minipmu_config config = {
		.scope = MINIPMU_SCOPE_THREADS,
		.flags = MINIPMU_CONFIG_INHERIT,
	};
	struct minipmu *meter;

	if (check_proc())
		return NULL;
	meter = minipmu_create_named(events, &config);
	if (minipmu_add_process(meter, getpid())) {
		minipmu_close(meter);
		return NULL;
	}
	meter->follows_opener = true;
	return meter;
}
