// SPDX-License-Identifier: MIT
/* Reaching the driver, and asking it about the machine. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "error.h"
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

/* Returns 0, an errno from the driver, or -1 if it could not be asked. */
static int ask(unsigned long request, void *question)
{
	int fd = minipmu_open_device();
	int error;

	if (fd < 0)
		return -1;
	error = ioctl(fd, request, question) ? errno : 0;
	close(fd);
	return error;
}

int minipmu_get_info(struct minipmu_info *info)
{
	int error = ask(MINIPMU_IOC_INFO, info);

	if (error > 0)
		return minipmu_fail(error, "%s does not answer as minipmu (%s): "
				    "load a matching module",
				    MINIPMU_DEVICE, strerror(error));
	return error;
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
	close(fd);
	return failed ? -1 : 0;
}

/*
 * Finish the self-test where the driver cannot, in user mode. Every core has one of
 * these events. The caller's core stands for all: one property covers the whole SoC.
 */
static void test_user_events(struct minipmu_core *core)
{
	uint64_t count = 0;

	if (count_in_user_mode(MINIPMU_CODE_INSTRUCTIONS, &count) ||
	    (!count && count_in_user_mode(CODE_L1D_CACHE, &count)))
		core->flags &= ~MINIPMU_CORE_TESTED;
	else if (count)
		core->flags |= MINIPMU_CORE_EVENTS_COUNT;
	else
		core->nr_usable = 0;
}

int minipmu_get_core(unsigned int cpu, struct minipmu_core *core)
{
	int error;

	*core = (struct minipmu_core){ .cpu = cpu };
	error = ask(MINIPMU_IOC_CORE, core);
	switch (error) {
	case 0:
		if (core->flags & MINIPMU_CORE_USER_EVENTS_ONLY)
			test_user_events(core);
		return 0;
	case -1:
		return -1;
	case ENXIO:
		return minipmu_fail(error, "there is no CPU %u: "
				    "see /sys/devices/system/cpu/possible",
				    cpu);
	case ENODEV:
		return minipmu_fail(error, "CPU %u is offline: "
				    "write 1 to /sys/devices/system/cpu/cpu%u/online",
				    cpu, cpu);
	case ENOENT:
		return minipmu_fail(error, "CPU %u has no PMU that minipmu can drive: use another",
				    cpu);
	default:
		return minipmu_fail(error, "cannot examine CPU %u (%s): see dmesg for the cause",
				    cpu, strerror(error));
	}
}
