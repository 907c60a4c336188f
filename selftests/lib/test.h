/* SPDX-License-Identifier: GPL-2.0 */
/* What the C tests share: features, known workloads, and short ways to a meter. */
#ifndef MINIPMU_TEST_H
#define MINIPMU_TEST_H

#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <kselftest_harness.h>
#include <minipmu.h>

#include "../faults/tamper_ioctl.h"
#include "../workloads/spin.h"

#define MILLION		1000000ULL
#define PARAMETERS	"/sys/module/minipmu/parameters/"
#define RELOAD		"rmmod minipmu && insmod \"$MODULES/minipmu-test.ko\""

#define EVENT(number, mode) ((struct minipmu_event){ .code = (number), .flags = (mode) })
#define INCREMENTS		EVENT(0, 0)
#define CYCLES			EVENT(MINIPMU_CODE_CYCLES, 0)
#define INSTRUCTIONS		EVENT(MINIPMU_CODE_INSTRUCTIONS, 0)
#define USER_INSTRUCTIONS	EVENT(MINIPMU_CODE_INSTRUCTIONS, MINIPMU_EVENT_USER_ONLY)

static inline struct minipmu_core this_core(void)
{
	struct minipmu_core core = {};

	minipmu_get_core(sched_getcpu(), &core);
	return core;
}

/* As run.sh does, for a test that is started by hand; and before any case has dropped root. */
static __attribute__((__constructor__)) void detect_features(void)
{
	char line[512];
	FILE *detector;

	if (getenv("MINIPMU_FEATURES"))
		return;
	detector = popen("./detect.sh", "r");
	if (!detector || !fgets(line, sizeof(line), detector) || pclose(detector))
		ksft_exit_fail_msg("run this in the folder that holds detect.sh\n");
	setenv("MINIPMU_FEATURES", strtok(line, "\n"), 1);
}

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

#define NEED(feature, why) do {							\
	const char *needed = (feature);						\
										\
	if (!has(needed))							\
		SKIP(return, "needs %s: %s", needed, why);			\
} while (0)

/* Whether the driver gives root direct reads. */
static inline bool allows_direct_reads(void)
{
	return !(has("arm") && has("pmuv3") && has("borrow"));
}

#define NEED_DIRECT() do {							\
	if (!allows_direct_reads())						\
		NEED("own", "a 32-bit kernel's PMUv3 driver allows no direct reads"); \
} while (0)

#define EXPECT_WITHIN(value, low, high) do {					\
	int64_t got = (value), least = (low), most = (high);			\
										\
	EXPECT_TRUE(least <= got && got <= most)				\
		TH_LOG("%" PRId64 " is not in %" PRId64 " to %" PRId64, got, least, most); \
} while (0)

#define EXPECT_INSTRUCTIONS(value, low, high) \
	EXPECT_WITHIN(value, (low) - miscount(low), (high) + miscount(high))

/* For a call that returns -1 and sets errno. */
#define EXPECT_ERRNO(error, call) EXPECT_EQ(error, (call) == -1 ? errno : 0)

#define ASSERT_METER(meter) ({ ASSERT_NE(NULL, meter) TH_LOG("%s", minipmu_error()); })

static inline __attribute__((__format__(__printf__, 2, 3)))
bool write_file(const char *path, const char *format, ...)
{
	int fd = open(path, O_WRONLY);
	va_list args;
	bool written;

	va_start(args, format);
	written = fd >= 0 && vdprintf(fd, format, args) > 0;
	va_end(args);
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

static inline struct minipmu_config counting(enum minipmu_scope scope, struct minipmu_event event)
{
	return (struct minipmu_config){ .scope = scope, .nr_events = 1, .events = { event } };
}

/* A started meter on the calling thread, or on all online CPUs; or NULL. */
static inline struct minipmu *started(struct minipmu_config config)
{
	struct minipmu *meter = minipmu_create(&config);
	int err = 0;

	if (config.scope == MINIPMU_SCOPE_THREADS)
		err = minipmu_add_thread(meter, 0, 0);
	for (unsigned int cpu = 0; config.scope == MINIPMU_SCOPE_CPUS && cpu < online_cpus(); cpu++)
		err |= minipmu_add_cpu(meter, cpu);
	if (!err && !minipmu_start(meter))
		return meter;
	minipmu_close(meter);
	return NULL;
}

/* On failure every status bit is set. */
static inline struct minipmu_result result_on(struct minipmu *meter, unsigned int cpu)
{
	struct minipmu_result result = {};

	if (minipmu_get_result(meter, cpu, &result))
		result.status = ~0U;
	return result;
}

static inline struct minipmu_result result_of(struct minipmu *meter)
{
	return result_on(meter, MINIPMU_ALL_CPUS);
}

static inline uint64_t count_of(struct minipmu *meter)
{
	return result_of(meter).counts[0];
}

/* In a test build: count @times software increments on the caller's core. */
static inline bool increment(struct minipmu *meter, unsigned long times)
{
	return !ioctl(minipmu_fd(meter), MP_TEST_IOC_INCREMENT, times);
}

#endif
