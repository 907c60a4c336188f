// SPDX-License-Identifier: MIT
/* Making and steering a meter. */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "meter.h"

#define WIPED_BYTES offsetof(struct minipmu, reader.token_offset)

_Static_assert(WIPED_BYTES % _Alignof(struct minipmu) == 0, "a meter would be misaligned");
_Static_assert(sizeof(struct minipmu) <= 4096, "a meter would outgrow its page");

/* The last that was closed. To map and unmap one costs as much as all that the driver does. */
static struct minipmu *spare;

/*
 * A meter straddles two pages. The first, which ends with the owner, is wiped
 * in a forked child, however it was forked; so that child uses the ioctl.
 */
static struct minipmu *meter_alloc(void)
{
	struct minipmu *meter = __atomic_exchange_n(&spare, NULL, __ATOMIC_ACQUIRE);
	size_t page = getpagesize();
	char *pages;

	if (meter)
		return memset(meter, 0, sizeof(*meter));
	pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (pages == MAP_FAILED)
		return NULL;
	if (madvise(pages, page, MADV_WIPEONFORK)) {
		munmap(pages, 2 * page);
		return NULL;
	}
	return (void *)(pages + page - WIPED_BYTES);
}

static void meter_keep_spare(struct minipmu *meter)
{
	meter = __atomic_exchange_n(&spare, meter, __ATOMIC_ACQ_REL);
	if (meter)
		munmap((char *)meter + WIPED_BYTES - getpagesize(), 2 * getpagesize());
}

/* For dlclose(). */
static __attribute__((__destructor__)) void meter_free_spare(void)
{
	meter_keep_spare(NULL);
}

void minipmu_close(struct minipmu *meter)
{
	int error = errno;

	if (!meter)
		return;
	minipmu_owner_exit(meter);
	minipmu_unmap_rings(meter);
	if (meter->reader.page)
		munmap((void *)meter->reader.page, getpagesize());
	if (meter->fd >= 0)
		close(meter->fd);
	meter_keep_spare(meter);
	errno = error;
}

static const char *const refusals[] = {
	[EACCES] = "kernel addresses need CAP_PERFMON and no lockdown: sample user addresses only",
	[EBUSY] = "perf has pinned the PMU: "
		  "stop the other profiler or the NMI watchdog, or hand the PMU to minipmu",
	[ENOSPC] = "the core has too few counters for these events together: ask for fewer",
	[EIO] = "the counters do not count on this board: 'minipmu check' gives the likely cause",
	[EOPNOTSUPP] = "the core cannot filter by mode, or take such an event number: "
		       "drop :u and :k, or see 'minipmu list'",
	[ENOPROTOOPT] = "this kernel has no tracepoints, so threads cannot be followed: "
			"measure CPUs, or build it with CONFIG_FTRACE",
	[ERANGE] = "a rate or size is beyond the driver's limits: minipmu_get_info() gives them",
	[EMLINK] = "there are too many meters on this thread or on the CPUs: close some",
	[EDQUOT] = "this user's meters hold too much memory: close some, or use smaller rings",
	[EEXIST] = "another program is measuring the kernel's regions: stop it first",
	[ENOMEM] = "there is not enough memory for the meter: use smaller rings",
	[ENOLINK] = "the kernel will not power the PMU or take the driver's hooks: see dmesg",
	[EINVAL] = "the meter's configuration is not valid: "
		   "see struct minipmu_config in <linux/minipmu.h>",
};

static int meter_configure(struct minipmu *meter, const struct minipmu_config *config)
{
	meter->fd = minipmu_open_device();
	if (meter->fd < 0)
		return -1;
	if (!ioctl(meter->fd, MINIPMU_IOC_CONFIG, config))
		return 0;
	if (errno == EACCES && config->scope == MINIPMU_SCOPE_CPUS)
		return minipmu_fail(errno, "measuring whole CPUs needs CAP_PERFMON: run as root");
	if (errno == ENOPROTOOPT && config->sampling.flags & MINIPMU_SAMPLING_WAITS)
		return minipmu_fail(errno, "the module cannot record waits: build it with "
				    "CONFIG_MINIPMU_OFFCPU=y, and arm64 with tracepoints");
	if ((size_t)errno < sizeof(refusals) / sizeof(*refusals) && refusals[errno])
		return minipmu_fail(errno, "%s", refusals[errno]);
	return minipmu_fail(errno, "cannot set up the meter (%m): run 'minipmu check'");
}

static int meter_map_page(struct minipmu *meter)
{
	void *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, meter->fd, 0);

	if (page == MAP_FAILED)
		return minipmu_fail(errno, "cannot map the meter's page (%m): close some meters");
	meter->reader.page = page;
	return 0;
}

/* Threads may run anywhere, so they have a ring on every CPU. */
static int meter_map_all_rings(struct minipmu *meter)
{
	struct minipmu_info info;

	if (minipmu_ask_info(meter->fd, &info))
		return -1;
	for (unsigned int cpu = 0; cpu < info.nr_cpus; cpu++)
		if (minipmu_map_ring(meter, cpu) && errno != ENXIO)
			return -1;
	return 0;
}

struct minipmu *minipmu_create(const struct minipmu_config *config)
{
	bool self = config->scope == MINIPMU_SCOPE_SELF;
	struct minipmu *meter = meter_alloc();

	if (!meter) {
		minipmu_fail(errno, "cannot allocate a meter (%m): close some, or free memory");
		return NULL;
	}
	meter->self = self;
	meter->samples = config->sampling.period;
	meter->nr_events = config->nr_events;
	memcpy(meter->events, config->events, sizeof(meter->events));
	meter->has_target = self;
	meter->follows_opener = self;

	if (meter_configure(meter, config) || minipmu_examine_events(meter) ||
	    (self && meter_map_page(meter)) || minipmu_owner_init(meter) ||
	    (config->scope != MINIPMU_SCOPE_CPUS && meter->samples && meter_map_all_rings(meter))) {
		minipmu_close(meter);
		return NULL;
	}
	return meter;
}

int minipmu_add_thread(struct minipmu *meter, pid_t tid, unsigned int flags)
{
	struct minipmu_target target = { .id = tid, .flags = flags };

	if (minipmu_fd(meter) < 0)
		return -1;
	if (!ioctl(meter->fd, MINIPMU_IOC_ADD_THREAD, &target)) {
		shared_set(meter->has_target, true);
		if (flags & MINIPMU_TARGET_ON_EXEC)
			shared_set(meter->follows_program, true);
		return 0;
	}
	switch (errno) {
	case ESRCH:
		return minipmu_fail(errno, "there is no thread %d: it may have exited", tid);
	case EACCES:
		return minipmu_fail(errno, "measuring thread %d of another process needs "
				    "CAP_PERFMON: run as root", tid);
	case EEXIST:
		return minipmu_fail(errno, "thread %d is followed already: add it once", tid);
	case ENOSPC:
		return minipmu_fail(errno, "the meter has no room for thread %d: raise max_threads",
				    tid);
	case EMLINK:
		return minipmu_fail(errno, "thread %d has too many meters: close some", tid);
	default:
		return minipmu_fail(errno, "cannot follow thread %d (%m): "
				    "use MINIPMU_SCOPE_THREADS and known flags", tid);
	}
}

int minipmu_add_cpu(struct minipmu *meter, unsigned int cpu)
{
	struct minipmu_target target = { .id = cpu };

	if (minipmu_fd(meter) < 0)
		return -1;
	if (!ioctl(meter->fd, MINIPMU_IOC_ADD_CPU, &target)) {
		shared_set(meter->has_target, true);
		return meter->samples ? minipmu_map_ring(meter, cpu) : 0;
	}
	switch (errno) {
	case ENXIO:
		return minipmu_fail_cpu(cpu);
	case EEXIST:
		return minipmu_fail(errno, "CPU %u is measured already: add it once", cpu);
	case ENOMEM:
		return minipmu_fail(errno, "there is no memory for CPU %u's ring: "
				    "use a smaller one", cpu);
	default:
		return minipmu_fail(errno, "cannot measure CPU %u (%m): use MINIPMU_SCOPE_CPUS",
				    cpu);
	}
}

static int meter_control(struct minipmu *meter, unsigned long request, const char *verb)
{
	if (ioctl(meter->fd, request, 0UL))
		return minipmu_fail(errno, "cannot %s the meter (%m): leave its file open", verb);
	return 0;
}

/*
 * Run the meter for a moment and reset it, so that events which do count are read
 * directly from the first. A sampler is left to its first read: a reset keeps samples.
 */
static __attribute__((__cold__, __noinline__)) void meter_rehearse(struct minipmu *meter)
{
	struct minipmu_result result;

	if (!meter->reader.page || meter->reader.page->direct != MINIPMU_DIRECT_ON ||
	    meter->samples || minipmu_get_result(meter, MINIPMU_ALL_CPUS, &result) ||
	    !(result.status & MINIPMU_STATUS_NOT_STARTED))
		return;
	ioctl(meter->fd, MINIPMU_IOC_START, 0UL);
	minipmu_get_result(meter, MINIPMU_ALL_CPUS, &result);
	ioctl(meter->fd, MINIPMU_IOC_STOP, 0UL);
	ioctl(meter->fd, MINIPMU_IOC_RESET, 0UL);
}

int minipmu_start(struct minipmu *meter)
{
	if (minipmu_fd(meter) < 0 || minipmu_owner_check_begin(meter))
		return -1;
	if (!shared_get(meter->has_run) && minipmu_awaits_proof(meter))
		meter_rehearse(meter);
	if (meter_control(meter, MINIPMU_IOC_START, "start"))
		return -1;
	shared_set(meter->started, true);
	shared_set(meter->has_run, true);
	return 0;
}

int minipmu_stop(struct minipmu *meter)
{
	if (minipmu_fd(meter) < 0 || minipmu_owner_check_end(meter) ||
	    meter_control(meter, MINIPMU_IOC_STOP, "stop"))
		return -1;
	shared_set(meter->started, false);
	return 0;
}

int minipmu_reset(struct minipmu *meter)
{
	if (minipmu_fd(meter) < 0 || minipmu_owner_check_begin(meter))
		return -1;
	shared_set(meter->has_run, shared_get(meter->started));
	return meter_control(meter, MINIPMU_IOC_RESET, "reset");
}
