// SPDX-License-Identifier: MIT
/* Reaching the driver, by a new file or a meter's, and asking it about the machine. */
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "meter.h"

#define CODE_L1D_CACHE 0x04

int minipmu_open_device(void)
{
	int fd = open(MINIPMU_DEVICE, O_RDWR | O_CLOEXEC);

	if (fd >= 0)
		return fd;
	switch (errno) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return minipmu_fail(errno, "the minipmu module is not loaded: "
				    "run 'modprobe minipmu' or 'insmod minipmu.ko' as root");
	case EACCES:
	case EPERM:
		return minipmu_fail(errno, "no permission to open %s: "
				    "run as root, or join the minipmu group",
				    MINIPMU_DEVICE);
	case EMFILE:
		return minipmu_fail(errno, "too many open files for another meter: "
				    "close some, or raise 'ulimit -n'");
	default:
		return minipmu_fail(errno, "cannot open %s (%m): look for the cause in dmesg",
				    MINIPMU_DEVICE);
	}
}

/* Returns @ret, with errno as it was. */
static int close_device(int fd, int ret)
{
	int error = errno;

	close(fd);
	errno = error;
	return ret;
}

int minipmu_ask_info(int fd, struct minipmu_info *info)
{
	if (!ioctl(fd, MINIPMU_IOC_INFO, info))
		return 0;
	return minipmu_fail(errno, "%s does not answer as minipmu (%m): load a matching module",
			    MINIPMU_DEVICE);
}

int minipmu_get_info(struct minipmu_info *info)
{
	int fd = minipmu_open_device();

	return fd < 0 ? -1 : close_device(fd, minipmu_ask_info(fd, info));
}

/* Leaves no sentence, as a CPU that is missing need not be a failure. */
static int ask_core(int fd, unsigned int cpu, struct minipmu_core *core)
{
	*core = (struct minipmu_core){ .cpu = cpu };
	if (ioctl(fd, MINIPMU_IOC_CORE, core))
		return -1;
	/* The driver's test is not the last word on these: see finish_self_test(). */
	if (core->flags & MINIPMU_CORE_USER_EVENTS_ONLY)
		core->flags &= ~MINIPMU_CORE_TESTED;
	return 0;
}

int minipmu_fail_cpu(unsigned int cpu)
{
	switch (errno) {
	case ENXIO:
		return minipmu_fail(errno, "there is no CPU %u: "
				    "see /sys/devices/system/cpu/possible", cpu);
	case ENODEV:
		return minipmu_fail(errno, "CPU %u is offline: "
				    "write 1 to /sys/devices/system/cpu/cpu%u/online", cpu, cpu);
	case ENOENT:
		return minipmu_fail(errno, "CPU %u has no PMU that minipmu can drive: use another",
				    cpu);
	default:
		return minipmu_fail(errno, "cannot examine CPU %u (%m): see dmesg for the cause",
				    cpu);
	}
}

int minipmu_ask_machine(int fd, struct minipmu_machine *machine)
{
	struct minipmu_info info;
	bool found = false;

	*machine = (struct minipmu_machine){ };
	if (minipmu_ask_info(fd, &info))
		return -1;

	for (unsigned int cpu = 0; cpu < info.nr_cpus; cpu++) {
		struct minipmu_core core;

		if (ask_core(fd, cpu, &core)) {
			if (errno != ENODEV && errno != ENXIO && errno != ENOENT)
				return minipmu_fail_cpu(cpu);
			machine->some_offline |= errno == ENODEV;
		} else if (core.kind < MINIPMU_MAX_KINDS && !machine->kinds[core.kind].midr) {
			machine->kinds[core.kind] = core;
			found = true;
		}
	}
	if (!found)
		return minipmu_fail(ENOENT, "no online CPU has a usable PMU; try 'minipmu check'");
	return 0;
}

int minipmu_get_machine(struct minipmu_machine *machine)
{
	int fd = minipmu_open_device();

	return fd < 0 ? -1 : close_device(fd, minipmu_ask_machine(fd, machine));
}

/* Fails if the event could not be tried. */
static int count_in_user_mode(uint16_t code, uint64_t *count)
{
	struct minipmu_config config = { .nr_events = 1, .events[0].code = code };
	int fd = minipmu_open_device(), failed;

	if (fd < 0)
		return -1;
	failed = ioctl(fd, MINIPMU_IOC_CONFIG, &config) || ioctl(fd, MINIPMU_IOC_START, 0UL);
	for (volatile int turn = 0; turn < 100; turn++)
		;
	failed = failed || (ioctl(fd, MINIPMU_IOC_COUNTS(1), count) & MINIPMU_STATUS_PARTIAL);
	return close_device(fd, failed ? -1 : 0);
}

/*
 * Finish the self-test where the driver cannot, in user mode. Every core has one of
 * these events. The caller's core stands for all: one property covers the whole SoC.
 */
static void finish_self_test(struct minipmu_core *core)
{
	uint64_t count = 0;

	if (!(core->flags & MINIPMU_CORE_USER_EVENTS_ONLY) ||
	    count_in_user_mode(MINIPMU_CODE_INSTRUCTIONS, &count) ||
	    (!count && count_in_user_mode(CODE_L1D_CACHE, &count)))
		return;
	core->flags |= MINIPMU_CORE_TESTED;
	if (count)
		core->flags |= MINIPMU_CORE_EVENTS_COUNT;
	else
		core->nr_usable = 0;
}

int minipmu_probe_machine(struct minipmu_machine *machine)
{
	if (minipmu_get_machine(machine))
		return -1;
	for (unsigned int kind = 0; kind < MINIPMU_MAX_KINDS; kind++)
		finish_self_test(&machine->kinds[kind]);
	return 0;
}

/* Despite its name this probes, since it promises to tell whether user-mode events count. */
int minipmu_get_core(unsigned int cpu, struct minipmu_core *core)
{
	int fd = minipmu_open_device();

	if (fd < 0)
		return -1;
	if (close_device(fd, ask_core(fd, cpu, core)))
		return minipmu_fail_cpu(cpu);
	finish_self_test(core);
	return 0;
}

/* A NULL meter comes from a failed open, whose sentence is the one to keep. */
int minipmu_fd(const struct minipmu *meter)
{
	if (meter)
		return meter->fd;
	errno = EBADF;
	return -1;
}
