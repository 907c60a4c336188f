// SPDX-License-Identifier: GPL-2.0
/*
 * What each step costs with minipmu and with perf, in cycles.
 *
 *   costs round-trip          print the cost of a pipe round trip, in nanoseconds
 *   costs FILE NANOSECONDS    print the table; the number is the above, before insmod
 *
 * Perf cannot run where minipmu owns the PMU, so its figures are saved in FILE
 * when it can, and taken from there when it cannot.
 */
#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <linux/perf_event.h>
#include <minipmu.h>

#include "../workloads/spin.h"

#define CALLS		200
#define ROUNDS		9
#define PERIOD		250000
#define SAMPLED_WORK	250000000
#define RING_BYTES	(512 << 10)
#define USER_ACCESS	"/proc/sys/kernel/perf_user_access"

enum step { DIRECT_1, DIRECT_4, READ_1, READ_4, SAMPLE, SWITCH, SWITCH_DIRECT, RECORD, RECORD_KIB,
	    STEPS };

static double cycles_per_ns = 1;
static struct minipmu *meter;
static struct perf_event_mmap_page *perf_page;
static int perf_fds[4], nr_perf_fds, ping[2], pong[2];
static uint64_t counts[5];

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (time.tv_sec * 1e9 + time.tv_nsec) * cycles_per_ns;
}

/* The best of several rounds, which is one that no tick fell into. */
static __attribute__((__noinline__)) double cost_of(int (*step)(struct minipmu *, uint64_t *))
{
	double best = INFINITY;

	asm("" : "+r" (step));
	for (int round = 0; round < ROUNDS; round++) {
		double began = now();
		int failed = 0;

		for (int call = 0; call < CALLS; call++)
			failed |= step(meter, counts);
		best = fmin(best, (now() - began) / CALLS);
		if (failed)
			errx(1, "a step failed or was in doubt: %s", minipmu_error());
	}
	return best;
}

#define STEP(name) \
	static int name(__attribute__((__unused__)) struct minipmu *m, \
			__attribute__((__unused__)) uint64_t *to)

STEP(nothing) { return 0; }
STEP(direct_1) { return minipmu_read(m, to, 1); }
STEP(direct_4) { return minipmu_read(m, to, 4); }
STEP(ioctl_1) { return ioctl(perf_fds[0], MINIPMU_IOC_COUNTS(1), to); }
STEP(ioctl_4) { return ioctl(perf_fds[0], MINIPMU_IOC_COUNTS(4), to); }
STEP(perf_read) { return read(perf_fds[0], to, sizeof(counts)) < 0; }
STEP(round_trip) { return write(ping[1], to, 1) != 1 || read(pong[0], to, 1) != 1; }

#ifdef __aarch64__
/* The least that perf's page allows: a 64-bit cycle counter, and no times. */
STEP(perf_direct)
{
	const struct perf_event_mmap_page *page = perf_page;
	uint32_t seq, unused;
	int64_t value;

	do {
		seq = __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE);
		if (!page->cap_user_rdpmc || page->index != 32)
			return 1;
		asm volatile("isb; mrs %0, pmccntr_el0; isb" : "=r" (value) : : "memory");
		unused = 64 - page->pmc_width;
		value = (int64_t)((uint64_t)value << unused) >> unused;
		*to = page->offset + value;
	} while (__atomic_load_n(&page->lock, __ATOMIC_ACQUIRE) != seq);
	return 0;
}
#endif

static double net_cost_of(int (*step)(struct minipmu *, uint64_t *))
{
	return cost_of(step) - cost_of(nothing);
}

static void set_policy(int policy)
{
	struct sched_param param = { .sched_priority = policy == SCHED_FIFO };

	if (sched_setscheduler(0, policy, &param))
		err(1, "cannot change the scheduling policy");
}

/* Under SCHED_FIFO a round trip is always two switches, by the same path. */
static double cost_of_trip(void)
{
	double cost;

	set_policy(SCHED_FIFO);
	cost = cost_of(round_trip);
	set_policy(SCHED_OTHER);
	return cost;
}

static double cost_of_work(void)
{
	double began = now();

	spin(SAMPLED_WORK);
	return now() - began;
}

/* Cycles, and then instructions as often as needed. */
static void open_ours(unsigned int nr_events, enum minipmu_scope scope, uint64_t period)
{
	struct minipmu_config config = {
		.scope = scope,
		.flags = scope == MINIPMU_SCOPE_SELF ? MINIPMU_CONFIG_DIRECT : 0,
		.nr_events = nr_events,
		.sampling = { .period = period, .ring_bytes = period ? RING_BYTES : 0 },
	};

	for (unsigned int i = 0; i < nr_events; i++)
		config.events[i].code = i ? MINIPMU_CODE_INSTRUCTIONS : MINIPMU_CODE_CYCLES;
	minipmu_close(meter);
	meter = minipmu_create(&config);
	if (minipmu_start(meter))
		errx(1, "%s", minipmu_error());
	perf_fds[0] = minipmu_fd(meter);
}

static void close_ours(void)
{
	minipmu_close(meter);
	meter = NULL;
}

static void close_perf(void)
{
	while (nr_perf_fds)
		close(perf_fds[--nr_perf_fds]);
}

static bool open_perf(int nr_events, struct perf_event_attr attr)
{
	close_perf();
	attr.size = sizeof(attr);
	attr.read_format = nr_events > 1 ? PERF_FORMAT_GROUP : 0;
	for (int i = 0; i < nr_events; i++) {
		attr.type = i ? PERF_TYPE_RAW : PERF_TYPE_HARDWARE;
		attr.config = i ? MINIPMU_CODE_INSTRUCTIONS : PERF_COUNT_HW_CPU_CYCLES;
		perf_fds[i] = syscall(SYS_perf_event_open, &attr, 0, -1, i ? perf_fds[0] : -1, 0);
		if (perf_fds[i] < 0)
			return false;
		nr_perf_fds++;
	}
	return true;
}

static void map_perf(size_t bytes)
{
	perf_page = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, perf_fds[0], 0);
	if (perf_page == MAP_FAILED)
		err(1, "cannot map perf's page");
}

/* The processor time and the peak memory of a command and its children. */
static double cost_of_command(const char *tool, double *kib)
{
	struct rusage usage;
	char command[256];
	int status;
	pid_t child;

	snprintf(command, sizeof(command), "exec %s ../workloads/insns 1000000000 2>/dev/null",
		 tool);
	child = fork();
	if (!child)
		_exit(execlp("sh", "sh", "-c", command, NULL));
	if (wait4(child, &status, 0, &usage) < 0 || status)
		return *kib = NAN;
	*kib = usage.ru_maxrss;
	return ((usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e9 +
		(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e3) * cycles_per_ns;
}

static void measure_record(double *costs, const char *tool)
{
	double plain = cost_of_command("", &costs[RECORD_KIB]);

	costs[RECORD] = cost_of_command(tool, &costs[RECORD_KIB]) - plain;
}

static double cost_of_perf_direct(void)
{
	double cost = NAN;
#ifdef __aarch64__
	int sysctl = open(USER_ACCESS, O_RDWR);
	char was;

	if (read(sysctl, &was, 1) == 1 && pwrite(sysctl, "1", 1, 0) == 1) {
		/* The two bits ask for a 64-bit counter, and for user access. */
		struct perf_event_attr attr = { .config1 = 3 };

		if (open_perf(1, attr)) {
			map_perf(getpagesize());
			cost = net_cost_of(perf_direct);
			munmap(perf_page, getpagesize());
		}
		close_perf();
		if (pwrite(sysctl, &was, 1, 0) != 1)
			err(1, "cannot restore %s", USER_ACCESS);
	}
	close(sysctl);
#endif
	return cost;
}

static bool measure_perf(double *costs, double trip, double work)
{
	struct perf_event_attr plain = {}, sampling = {
		.sample_period = PERIOD,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
	};
	size_t sample_bytes = sizeof(struct perf_event_header) + 3 * sizeof(uint64_t);

	if (!open_perf(1, plain))
		return false;
	costs[READ_1] = net_cost_of(perf_read);
	open_perf(4, plain);
	costs[READ_4] = net_cost_of(perf_read);
	costs[SWITCH] = cost_of_trip() - trip;
	costs[SWITCH_DIRECT] = costs[SWITCH];

	open_perf(1, sampling);
	map_perf(getpagesize() + RING_BYTES);
	costs[SAMPLE] = cost_of_work() - work;
	costs[SAMPLE] /= perf_page->data_head ? perf_page->data_head / sample_bytes : NAN;
	munmap(perf_page, getpagesize() + RING_BYTES);
	close_perf();

	/* With no user page to read, perf's cheapest read is the system call. */
	costs[DIRECT_1] = cost_of_perf_direct();
	if (isnan(costs[DIRECT_1]))
		costs[DIRECT_1] = costs[READ_1];
	costs[DIRECT_4] = costs[READ_4];
	measure_record(costs, "perf record -e cycles -F 1000 -o /tmp/bench.data");
	return true;
}

/* Returns what woke the driver for its samples. */
static const char *measure_ours(double *costs, double trip, double work)
{
	struct minipmu_result result;
	struct minipmu_core core;

	open_ours(1, MINIPMU_SCOPE_SELF, 0);
	costs[DIRECT_1] = minipmu_why_not_direct(meter) ? NAN : net_cost_of(direct_1);
	costs[READ_1] = net_cost_of(ioctl_1);
	open_ours(4, MINIPMU_SCOPE_SELF, 0);
	costs[DIRECT_4] = minipmu_why_not_direct(meter) ? NAN : net_cost_of(direct_4);
	costs[READ_4] = net_cost_of(ioctl_4);
	costs[SWITCH_DIRECT] = minipmu_why_not_direct(meter) ? NAN : cost_of_trip() - trip;
	open_ours(4, MINIPMU_SCOPE_THREADS, 0);
	if (minipmu_add_thread(meter, 0, 0))
		errx(1, "%s", minipmu_error());
	costs[SWITCH] = cost_of_trip() - trip;

	open_ours(1, MINIPMU_SCOPE_SELF, PERIOD);
	costs[SAMPLE] = cost_of_work() - work;
	if (minipmu_get_result(meter, MINIPMU_ALL_CPUS, &result) || minipmu_get_core(0, &core))
		errx(1, "%s", minipmu_error());
	costs[SAMPLE] /= result.accounts.delivered;
	close_ours();

	measure_record(costs, "minipmu record -e cycles -F 1000 -o /tmp/bench.data");
	if (result.accounts.by_timer > result.accounts.delivered / 2)
		return "one sample, by timer";
	return core.flags & MINIPMU_CORE_BORROWED ? "one sample, borrowed interrupt" :
						    "one sample, own interrupt";
}

static void print_row(const char *step, double ours, double perf)
{
	if (isnan(ours))
		printf("%-52s %11s\n", step, "-");
	else if (isnan(perf))
		printf("%-52s %11ld\n", step, lround(ours));
	else
		printf("%-52s %11.0f %11.0f %6.2f\n", step, ours, perf, ours / perf);
}

static pid_t start_sleeper(void)
{
	pid_t child = fork();

	if (!child)
		_exit(pause());
	return child;
}

static void measure_bystander(int nr_followed)
{
	pid_t *sleepers = calloc(nr_followed, sizeof(*sleepers));
	double followed;
	char step[64];

	for (int i = 0; i < nr_followed; i++)
		sleepers[i] = start_sleeper();
	/* Perf's switch hooks stay on for a second after record has closed its events. */
	sleep(3);

	open_ours(4, MINIPMU_SCOPE_THREADS, 0);
	for (int i = 0; i < nr_followed; i++)
		if (minipmu_add_thread(meter, sleepers[i], 0))
			errx(1, "%s", minipmu_error());
	snprintf(step, sizeof(step), "another task's switch, %d followed", nr_followed);
	followed = cost_of_trip();
	close_ours();
	print_row(step, (followed - cost_of_trip()) / 2, NAN);

	for (int i = 0; i < nr_followed; i++) {
		kill(sleepers[i], SIGKILL);
		waitpid(sleepers[i], NULL, 0);
	}
	free(sleepers);
}

/* A partner on the same CPU, who goes when we do. */
static void start_echo(void)
{
	cpu_set_t first = {};
	char byte;

	CPU_SET(0, &first);
	if (sched_setaffinity(0, sizeof(first), &first) || pipe(ping) || pipe(pong))
		err(1, "cannot set up the round trip");
	if (fork())
		return;
	close(ping[1]);
	set_policy(SCHED_FIFO);
	while (read(ping[0], &byte, 1) == 1 && write(pong[1], &byte, 1) == 1)
		;
	_exit(0);
}

static void calibrate(void)
{
	struct minipmu_result result;

	open_ours(1, MINIPMU_SCOPE_SELF, 0);
	spin(SAMPLED_WORK / 5);
	minipmu_get_result(meter, MINIPMU_ALL_CPUS, &result);
	cycles_per_ns = (double)result.counts[0] / result.running_ns;
	close_ours();
}

static void keep_or_recall(const char *path, double *costs, bool measured)
{
	FILE *file = fopen(path, measured ? "w" : "r");

	for (int step = 0; step < STEPS; step++)
		if (measured && file)
			fprintf(file, "%f\n", costs[step]);
		else if (!measured && (!file || fscanf(file, "%lf", &costs[step]) != 1))
			costs[step] = NAN;
	if (file)
		fclose(file);
}

int main(int argc, char **argv)
{
	const char *names[STEPS] = {
		[DIRECT_1] = "direct read of cycles",
		[DIRECT_4] = "direct read of 4 counters",
		[READ_1] = "system call read of 1 counter",
		[READ_4] = "system call read of 4 counters",
		[SWITCH] = "switching a task with 4 events out and in",
		[SWITCH_DIRECT] = "the same, keeping direct reads ready",
		[RECORD] = "record -F 1000, added to 10^9 instructions",
		[RECORD_KIB] = "record -F 1000, peak memory in KiB",
	};
	double ours[STEPS], perf[STEPS], trip, work;

	start_echo();
	if (argc == 2 && !strcmp(argv[1], "round-trip"))
		return printf("%.0f\n", cost_of_trip()) < 0;
	if (argc != 3)
		errx(2, "run this through run.sh");

	calibrate();
	trip = cost_of_trip();
	work = cost_of_work();
	names[SAMPLE] = measure_ours(ours, trip, work);

	printf("%-52s %11s %11s %6s\n", "cycles", "minipmu", "perf", "ratio");
	print_row("a switch with no meter open", (trip - atof(argv[2]) * cycles_per_ns) / 2, NAN);
	measure_bystander(10);
	measure_bystander(1000);

	/* Last, since perf's switch hooks stay on for a second after its last event. */
	keep_or_recall(argv[1], perf, measure_perf(perf, trip, work));
	for (int step = 0; step < STEPS; step++)
		print_row(names[step], ours[step], perf[step]);
	return 0;
}
