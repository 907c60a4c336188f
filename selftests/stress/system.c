// SPDX-License-Identifier: GPL-2.0
#include <sys/syscall.h>

#include "bout.h"
#include "system.h"

#define DEBUGFS "/sys/kernel/debug/"

void bout_of_hotplug(void)
{
	unsigned int cpu = 1 + below(nr_cpus() - 1);
	int lock = lock_cpus(LOCK_EX);

	CHECK(lock >= 0 && set_online(cpu, false));
	close(lock);
	usleep(any_size(18));
	CHECK(set_online(cpu, true));
	/* Mostly online, or there would be little to race with. */
	usleep(200000 + any_size(20));
}

/* Loading waits for every hotplug in its way, which takes a checked kernel a second. */
void bout_of_rare_hotplug(void)
{
	bout_of_hotplug();
	sleep(10);
}

int open_perf(struct perf_event_attr attr, pid_t pid, int cpu)
{
	attr.size = sizeof(attr);
	attr.type = PERF_TYPE_HARDWARE;
	attr.config = PERF_COUNT_HW_CPU_CYCLES;
	return syscall(SYS_perf_event_open, &attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static void use_perf(bool pinned)
{
	struct perf_event_attr attr = { .pinned = pinned, .sample_period = below(2) << 23 };
	int thread = open_perf(attr, 0, -1);
	int cpu = open_perf(attr, -1, below(nr_cpus()));
	uint64_t count;

	CHECK(thread >= 0 && (cpu >= 0 || errno == ENODEV));
	for (int i = 0; i < 4; i++) {
		spin(200000);
		usleep(any_size(15));
		CHECK(read(thread, &count, sizeof(count)) >= 0);
	}
	close(thread);
	close(cpu);
}

void bout_of_perf(void)
{
	use_perf(false);
}

/* When pinned, this one can refuse the driver the PMU, or take it back. */
void bout_of_pinned_perf(void)
{
	use_perf(one_in(2));
	usleep(200000 + any_size(19));
}

/* 0, or the errno. */
int load_module(bool test_build, const char *parameters)
{
	char path[256];
	int fd, err;

	snprintf(path, sizeof(path), "%s/minipmu%s.ko", getenv("MODULES") ?: "/",
		 test_build ? "-test" : "");
	fd = open(path, O_RDONLY);
	err = syscall(SYS_finit_module, fd, parameters, 0) ? errno : 0;
	close(fd);
	return err;
}

int unload_module(void)
{
	return syscall(SYS_delete_module, "minipmu", O_NONBLOCK) ? errno : 0;
}

/* Each kind of meter from open() to close(). Returns 0, or the first errno. */
int live_a_meter(enum minipmu_scope scope)
{
	struct minipmu_config config = sampling_cycles(scope, 0);
	struct minipmu_ring *ring = NULL;
	int fd, err = 0;

	config.sampling.ring_bytes = getpagesize();
	fd = configured(config);
	if (fd < 0)
		return errno;
	if (scope != MINIPMU_SCOPE_SELF)
		err = scope == MINIPMU_SCOPE_CPUS ? add_cpu(fd, 0) : add_thread(fd, 0);
	err = err ?: request(fd, MINIPMU_IOC_START, NULL);
	if (!err) {
		ring = map_ring(fd, 0);
		err = ring ? munmap(ring, 2 * getpagesize()) : errno;
	}
	close(fd);
	return err;
}

/*
 * @countdown is a file that takes n, fails the nth allocation from then on, and
 * reads as zero once it has. Returns how many of the failures were reported.
 */
unsigned int fail_each_allocation(const char *countdown, enum minipmu_scope scope)
{
	int fd = open(countdown, O_RDWR), err;
	unsigned int refusals = 0;
	char text[16];

	for (int nth = 1; ; nth++) {
		CHECK(pwrite(fd, text, sprintf(text, "%d", nth), 0) > 0);
		err = live_a_meter(scope);
		CHECK(pread(fd, text, sizeof(text), 0) > 0 && pwrite(fd, "0", 1, 0) > 0);
		if (text[0] != '0')
			break;
		errno = err;
		CHECK(!err || err == ENOMEM);
		refusals += !!err;
	}
	CHECK(!err);
	close(fd);
	return refusals;
}

/* The kernel's fault injection, which acts on one thread, and spares most calls unless told. */
const char *kernel_countdown(void)
{
	CHECK(write_file(DEBUGFS "failslab/ignore-gfp-wait", "N"));
	CHECK(write_file(DEBUGFS "failslab/verbose", "0"));
	CHECK(write_file(DEBUGFS "fail_page_alloc/ignore-gfp-wait", "N"));
	CHECK(write_file(DEBUGFS "fail_page_alloc/ignore-gfp-highmem", "N"));
	CHECK(write_file(DEBUGFS "fail_page_alloc/min-order", "0"));
	CHECK(write_file(DEBUGFS "fail_page_alloc/verbose", "0"));
	return "/proc/thread-self/fail-nth";
}

void bout_of_no_memory(void)
{
	CHECK(fail_each_allocation(kernel_countdown(), below(MINIPMU_SCOPE_CPUS + 1)));
}
