/* SPDX-License-Identifier: GPL-2.0 */
/* The board under a test: its features and what they allow, its CPUs, and time spent on them. */
#ifndef MINIPMU_TEST_BOARD_H
#define MINIPMU_TEST_BOARD_H

#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../workloads/spin.h"

#define MILLION		1000000ULL
#define PARAMETERS	"/sys/module/minipmu/parameters/"

/* The words are in ./features. */
static inline bool has(const char *feature)
{
	char list[512], word[64];

	if (!strcmp(feature, "test-build"))
		return !access(PARAMETERS "fail_step", F_OK);
	snprintf(list, sizeof(list), " %s ", getenv("MINIPMU_FEATURES") ?: "");
	snprintf(word, sizeof(word), " %s ", feature);
	return strstr(list, word);
}

/*
 * How far a real core's count of @instructions may be off. The architecture asks
 * only for "reasonable accuracy", and the Cortex-A53 overcounts (erratum 855827).
 */
static inline int64_t miscount(uint64_t instructions)
{
	return has("exact") ? 0 : 100 + instructions / 200;
}

/* How many of so many @samples a real board may delay, merge or leave to the timer. */
static inline int64_t leeway(uint64_t samples)
{
	return has("exact") ? 0 : 2 + samples / 10;
}

/* A period in cycles that gives a fast core as much time as @cycles give an exact board. */
static inline uint64_t stretched(uint64_t cycles)
{
	return has("steady") && !has("exact") ? 4 * cycles : cycles;
}

/* Whether the driver gives root direct reads. */
static inline bool allows_direct_reads(void)
{
	return !(has("arm") && has("pmuv3") && has("borrow"));
}

/* Not by vdprintf(), which first seeks, and gives up when /dev/kmsg refuses that. */
static inline __attribute__((__format__(__printf__, 2, 3)))
bool write_file(const char *path, const char *format, ...)
{
	int fd = open(path, O_WRONLY), length;
	char text[4096];
	va_list args;
	bool written;

	va_start(args, format);
	length = vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	written = fd >= 0 && length < (int)sizeof(text) && write(fd, text, length) > 0;
	close(fd);
	return written;
}

static inline uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* Whether @ip is in spin(), whose address may have the Thumb bit. */
static inline bool in_spin(uint64_t ip)
{
	return ip - ((uintptr_t)spin & ~1UL) < 16;
}

static inline void spin_for_ms(unsigned int ms)
{
	uint64_t end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + ms * MILLION;

	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end)
		spin(200000);
}

static inline unsigned int online_cpus(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN);
}

/* Move thread @tid, or the caller if that is 0. */
static inline bool move_to(pid_t tid, unsigned int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return !sched_setaffinity(tid, sizeof(set), &set);
}

static inline bool set_online(unsigned int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/online", cpu);
	return write_file(path, "%d", online);
}

/* The exit status of child @pid, or -1. */
static inline int reap(pid_t pid)
{
	int status;

	return waitpid(pid, &status, 0) == pid && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

#endif
