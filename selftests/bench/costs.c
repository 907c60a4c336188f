// SPDX-License-Identifier: GPL-2.0
/* costs SIDE STEP [CYCLES_PER_NS]: measure one step of run.sh with minipmu, or with perf. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include "../workloads/spin.h"
#include "tools.h"

#define PERIOD		250000
#define FREQUENCY	4000
#define SAMPLED_WORK	250000000
#define FRAMES		MINIPMU_MAX_CALLERS
#define MANY_METERS	100
#define USER_ACCESS	"/proc/sys/kernel/perf_user_access"

STEP(library_1) { return minipmu_read(data, to, 1); }
STEP(library_4) { return minipmu_read(data, to, 4); }
STEP(ioctl_1) { return ioctl((intptr_t)data, MINIPMU_IOC_COUNTS(1), to); }
STEP(ioctl_4) { return ioctl((intptr_t)data, MINIPMU_IOC_COUNTS(4), to); }
STEP(perf_read) { return read(perf_fds[0], to, 5 * sizeof(*to)) < 0; }

static void *our_file(void)
{
	return (void *)(intptr_t)minipmu_fd(meters[0]);
}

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

static void measure_perfs_direct_read(void)
{
	double was = ask("cat " USER_ACCESS " && echo 1 >" USER_ACCESS);

	if (isnan(was))
		return;
	OPEN(.direct = true);
	report("read-1", net_cost_of(perf_direct, NULL));
	ask("echo %.0f >" USER_ACCESS, was);
}
#else
static void measure_perfs_direct_read(void)
{
}
#endif

/* With no user page to read, perf's cheapest read is the system call. */
static void measure_reads(void)
{
	OPEN(.direct = !is_perf, .more_events = 3);
	report("read-4", net_cost_of(is_perf ? perf_read : library_4, meters[0]));
	report("call-4", is_perf ? net_cost_of(perf_read, NULL) : net_cost_of(ioctl_4, our_file()));
	close_all();
	OPEN(.direct = !is_perf);
	report("read-1", net_cost_of(is_perf ? perf_read : library_1, meters[0]));
	report("call-1", is_perf ? net_cost_of(perf_read, NULL) : net_cost_of(ioctl_1, our_file()));
	close_all();
	if (is_perf)
		measure_perfs_direct_read();
}

STEP(region_pair)
{
	minipmu_region_begin("pair");
	spin(2);
	minipmu_region_end("pair");
	return 0;
}

STEP(unmarked)
{
	spin(2);
	return 0;
}

STEP(perf_pair) { return perf_read(data, to) | perf_read(data, to); }

/* For measure_regions() to run, as the environment decides what a region costs. */
static void measure_region_pair(void)
{
	printf("%.2f\n", cost_of(region_pair, NULL) - cost_of(unmarked, NULL));
}

static double cost_of_region(const char *events)
{
	return ask("MINIPMU_REGIONS=%s ./costs - region-pair %f 2>/dev/null", events,
		   cycles_per_ns);
}

static double cost_of_kernel_region(const char *launcher)
{
	double ns = ask("insmod \"$MODULES/marks.ko\" && cd /sys/module/marks/parameters && "
			"%s sh -c 'echo pairs >run' 2>/dev/null && cat pair_ns; rmmod marks",
			launcher);

	return ns / 1000 * cycles_per_ns;
}

static void measure_regions(void)
{
	if (is_perf) {
		OPEN(.no_cycles = true);
		report("region-1", net_cost_of(perf_pair, NULL));
		close_all();
		OPEN(.more_events = 1);
		report("region-2", net_cost_of(perf_pair, NULL));
		return;
	}
	report("region-1", cost_of_region("r08"));
	report("region-2", cost_of_region("cycles,r08"));
	report("region-off", cost_of_region("0"));
	report("region-kernel", cost_of_kernel_region("minipmu regions -k -e r08"));
	report("region-kernel-off", cost_of_kernel_region(""));
}

/* Spin under a made-up chain of frames, in the one layout that perf can follow. */
#ifdef __aarch64__
static double cost_of_work(void)
{
	unsigned long frames[FRAMES + 1][2], left = SAMPLED_WORK;
	double began;

	for (int i = 0; i < FRAMES; i++) {
		frames[i][0] = (uintptr_t)frames[i + 1];
		frames[i][1] = (uintptr_t)spin;
	}
	began = now();
	asm volatile("mov x9, x29; mov x29, %1; 1: subs %0, %0, #2; bne 1b; mov x29, x9"
		     : "+r" (left) : "r" (frames) : "x9", "cc", "memory");
	return now() - began;
}
#else
static __attribute__((__target__("arm"))) double cost_of_work(void)
{
	unsigned long frames[FRAMES + 1][4] = {}, left = SAMPLED_WORK;
	double began;

	for (int i = 0; i < FRAMES; i++) {
		frames[i][0] = (uintptr_t)&frames[i + 1][3];
		frames[i][1] = (uintptr_t)frames[i + 1];
		frames[i][2] = (uintptr_t)spin;
	}
	began = now();
	asm volatile("mov ip, fp; mov fp, %1; 1: subs %0, %0, #2; bne 1b; mov fp, ip"
		     : "+r" (left) : "r" (&frames[0][3]) : "ip", "cc", "memory");
	return now() - began;
}
#endif

static void measure_samples(const char *figure, struct request request)
{
	double alone = cost_of_work(), sampled;

	open_either(&request);
	sampled = cost_of_work();
	report(figure, (sampled - alone) / count_samples(request.chain ? FRAMES : 0));
}

static void measure_period(void)
{
	measure_samples("period", (struct request){ .period = PERIOD });
}

static void measure_frequency(void)
{
	measure_samples("frequency", (struct request){ .period = FREQUENCY, .frequency = true });
}

static void measure_chains(void)
{
	measure_samples("chain", (struct request){ .period = PERIOD, .chain = true });
}

/* The side says how bare_sampler.ko is to be loaded. */
static void measure_floor(void)
{
	double alone = cost_of_work(), sampled;

	if (isnan(ask("insmod \"$MODULES/bare_sampler.ko\" by_timer=%d brackets=%d && echo 0",
		      !!strstr(side, "timer"), !!strstr(side, "bracketed"))))
		return;
	settle();
	zero_parameter("bare_sampler", "samples");
	sampled = cost_of_work();
	report("floor", (sampled - alone) / parameter("bare_sampler", "samples"));
	ask("rmmod bare_sampler");
}

/* With the test build, which counts them. */
static void measure_accesses(void)
{
	uint64_t count;

	OPEN(.direct = true);
	zero_parameter("minipmu", "accesses");
	for (int call = 0; call < CALLS * CALLS; call++)
		ioctl_1(our_file(), &count);
	report("call-accesses", parameter("minipmu", "accesses") / (CALLS * CALLS));
	close_all();
	OPEN(.period = PERIOD);
	zero_parameter("minipmu", "accesses");
	cost_of_work();
	report("sample-accesses", parameter("minipmu", "accesses") / count_samples(0));
}

static void measure_trip(void)
{
	report("trip", cost_of_trip(start_echo()));
}

static void measure_switches(void)
{
	pid_t echo = start_echo();
	double alone = cost_of_trip(echo);

	OPEN(.more_events = 3);
	report("switch", cost_of_trip(echo) - alone);
	close_all();
	OPEN(.more_events = 3, .direct = !is_perf);
	report("switch-direct", cost_of_trip(echo) - alone);
}

static void measure_waits(void)
{
	pid_t echo = start_echo();
	double alone = cost_of_trip(echo);

	OPEN(.waits = true, .chain = true, .period = 10000);
	report("wait", cost_of_trip(echo) - alone);
}

static void measure_bystanders(void)
{
	static pid_t sleepers[1000];
	pid_t echo = start_echo();
	double alone;

	for (size_t i = 0; i < sizeof(sleepers) / sizeof(*sleepers); i++) {
		sleepers[i] = fork();
		if (!sleepers[i])
			_exit(pause());
	}
	settle();
	alone = cost_of_trip(echo);
	meters[0] = minipmu_create(&(struct minipmu_config){
		.scope = MINIPMU_SCOPE_THREADS,
		.nr_events = 1,
		.events = { { .code = MINIPMU_CODE_CYCLES } },
	});
	for (size_t i = 0; i < sizeof(sleepers) / sizeof(*sleepers); i++)
		if (minipmu_add_thread(meters[0], sleepers[i], 0) || minipmu_start(meters[0]))
			errx(1, "%s", minipmu_error());
	report("bystander", (cost_of_trip(echo) - alone) / 2);
	for (size_t i = 0; i < sizeof(sleepers) / sizeof(*sleepers); i++)
		kill(sleepers[i], SIGKILL);
	while (waitpid(-1, NULL, WNOHANG) > 0)
		;
}

/* For measure_stat() to run. */
static void measure_ping_pong(void)
{
	printf("%.0f\n", cost_of_trip(start_echo()));
}

static void measure_stat(void)
{
	double alone = ask("./costs - ping-pong");
	double counted = ask("%s stat ./costs - ping-pong 2>/dev/null", side);

	report("stat", 100 * (counted - alone) / alone);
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

static void measure_record(void)
{
	double kib, plain = cost_of_command("", &kib);
	char tool[64];

	snprintf(tool, sizeof(tool), "%s record -e cycles -F 1000 -o /tmp/bench.data", side);
	report("record", (cost_of_command(tool, &kib) - plain) / 1e6);
	report("record-kib", kib);
}

static void measure_flight(void)
{
	static const char tool[] = "minipmu record --last 700ms -F 1000 -o /tmp/bench.data";
	double kib, plain = cost_of_command("", &kib);

	report("last", (cost_of_command(tool, &kib) - plain) / 1e6);
	report("last-kib", kib);
}

/* In turn: a few dozen functions of the kernel, some of the C library, and a loop. */
static void keep_busy(double seconds)
{
	char text[32];

	for (double end = now() + seconds * 1e9 * cycles_per_ns; now() < end;) {
		for (double until = now() + 1e6; now() < until;)
			close(open("/proc/self/stat", O_RDONLY));
		for (int i = 0; i < 1000; i++)
			snprintf(text, sizeof(text), "%g", end + i);
		spin(5000000);
	}
}

static double cpu_cycles(pid_t pid)
{
	struct timespec time;
	clockid_t clock;

	if (waitpid(pid, NULL, WNOHANG) || clock_getcpuclockid(pid, &clock) ||
	    clock_gettime(clock, &time))
		return NAN;
	return (time.tv_sec * 1e9 + time.tv_nsec) * cycles_per_ns;
}

/* top's own part of a busy core, once it has read the names that it needs. */
static void measure_top(void)
{
	double began, before;
	pid_t top = fork();

	if (!top)
		_exit(execlp("sh", "sh", "-c", "exec minipmu top -C 0 -d 0.5 >/dev/null", NULL));
	keep_busy(3);
	began = now();
	before = cpu_cycles(top);
	keep_busy(1);
	report("top", 100 * (cpu_cycles(top) - before) / (now() - began));
	kill(top, SIGTERM);
	waitpid(top, NULL, 0);
}

static double open_and_close(void)
{
	double began = now();

	OPEN(.direct = true);
	close_all();
	return now() - began;
}

static double open_and_close_afresh(void)
{
	settle();
	return open_and_close();
}

static void measure_opening(void)
{
	report("open", median_of(open_and_close_afresh) / 1e3);
	report("reopen", median_of(open_and_close) / 1e3);
}

/*
 * The watch sees all of a stretch only if it falls due just as that begins, so the work is
 * shifted against it. The top tenth of the runs is left out, for some will have met a tick.
 */
static double longest_stall_in(double (*work)(void))
{
	enum { RUNS = 120, STEP_NS = 97 };
	double stalls[RUNS];

	for (int run = 0; run < RUNS; run++) {
		zero_parameter("irq_watch", "longest_ns");
		spin(2 * (unsigned long)((run + 1) * STEP_NS * cycles_per_ns / 2));
		work();
		stalls[run] = parameter("irq_watch", "longest_ns") * cycles_per_ns;
	}
	qsort(stalls, RUNS, sizeof(*stalls), by_value);
	return stalls[RUNS * 9 / 10 - 1];
}

static double fork_and_exit(void)
{
	if (!fork())
		_exit(0);
	return wait(NULL);
}

/* In a new process, all the events begin their periods together. */
static double fork_and_work(void)
{
	if (!fork()) {
		spin(3 * PERIOD);
		_exit(0);
	}
	return wait(NULL);
}

/* The floor of a first meter on a borrowed PMU: a perf event like the guard, and no more. */
static double open_and_close_guard(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_RAW, .pinned = 1, .exclusive = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);

	if (fd < 0)
		err(1, "perf has no counter");
	return close(fd);
}

/* These two need irq_watch.ko. */
static void measure_stalls(void)
{
	open_and_close();
	report("stall-open", longest_stall_in(open_and_close));
	if (is_perf)
		report("stall-guard", longest_stall_in(open_and_close_guard));
	for (int i = 0; i < MANY_METERS; i++)
		OPEN(.inherit = true);
	report("stall-fork", longest_stall_in(fork_and_exit));
}

static __attribute__((__noinline__)) void measure_stack_stalls(void)
{
	volatile char deep[3 * 8192];

	memset((char *)deep, 0, sizeof(deep));
	/* On ARMv7, perf would run only one event of cycles at a time. */
	for (int i = 0; i < 4; i++)
		OPEN(.inherit = true, .period = PERIOD, .stack_bytes = 8192, .no_cycles = true);
	report("stall-stacks", longest_stall_in(fork_and_work));
	deep[0] = 0;
}

static double interrupts_of_other_cores(void)
{
	return ask("awk '/IPI/ { for (i = 3; $i ~ /^[0-9]+$/; i++) n += $i } END { print n }' "
		   "/proc/interrupts");
}

/* A meter that has no page is read the long way. */
static void measure_cores(void)
{
	double before, quiet;
	uint64_t counts[5];

	OPEN(.inherit = true);
	quiet = interrupts_of_other_cores();
	before = interrupts_of_other_cores();
	for (int call = 0; call < CALLS; call++)
		if (ioctl_1(our_file(), counts))
			errx(1, "a read failed");
	report("ipis", fmax(interrupts_of_other_cores() - before - (before - quiet), 0) / CALLS);
}

/* Cycles in a nanosecond, what brings the samples, and who has the PMU. */
static void describe_board(void)
{
	struct minipmu_result result;
	struct minipmu_core core;
	bool borrowed;

	OPEN(.direct = true);
	spin(SAMPLED_WORK / 5);
	if (minipmu_get_result(meters[0], MINIPMU_ALL_CPUS, &result) || minipmu_get_core(0, &core))
		errx(1, "%s", minipmu_error());
	borrowed = core.flags & MINIPMU_CORE_BORROWED;
	printf("%.3f %s %s\n", (double)result.counts[0] / result.running_ns,
	       core.irq != MINIPMU_IRQ_WORKS ? "timer" : borrowed ? "borrowed" : "own",
	       borrowed ? "borrowed" : "owned");
}

static const struct step {
	const char *name;
	void (*measure)(void);
} steps[] = {
	{ "board", describe_board }, { "reads", measure_reads }, { "period", measure_period },
	{ "frequency", measure_frequency }, { "chains", measure_chains },
	{ "floor", measure_floor }, { "accesses", measure_accesses }, { "trip", measure_trip },
	{ "switches", measure_switches }, { "bystanders", measure_bystanders },
	{ "ping-pong", measure_ping_pong }, { "stat", measure_stat }, { "record", measure_record },
	{ "opening", measure_opening }, { "stalls", measure_stalls },
	{ "stack-stalls", measure_stack_stalls }, { "cores", measure_cores },
	{ "top", measure_top }, { "waits", measure_waits }, { "flight", measure_flight },
	{ "regions", measure_regions }, { "region-pair", measure_region_pair },
};

int main(int argc, char **argv)
{
	cpu_set_t first = {};

	if (argc < 3)
		errx(2, "run this through run.sh");
	side = argv[1];
	is_perf = !strcmp(side, "perf");
	cycles_per_ns = argc > 3 ? atof(argv[3]) : 1;
	CPU_SET(0, &first);
	if (sched_setaffinity(0, sizeof(first), &first))
		err(1, "cannot move to CPU 0");

	for (size_t i = 0; i < sizeof(steps) / sizeof(*steps); i++) {
		if (strcmp(argv[2], steps[i].name))
			continue;
		if (strcmp(side, "-"))
			settle();
		steps[i].measure();
		return 0;
	}
	errx(2, "no step '%s'", argv[2]);
}
