/* SPDX-License-Identifier: GPL-2.0 */
/* The device with no library in between, for tests of what it accepts and what it hands out. */
#ifndef MINIPMU_TEST_DEVICE_H
#define MINIPMU_TEST_DEVICE_H

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>

#include "meters.h"

#define RING_BYTES	(256 << 10)
#define NOT_ROOT	1000

static inline int open_device(void)
{
	return open(MINIPMU_DEVICE, O_RDWR | O_CLOEXEC);
}

/* 0, or the errno. */
static inline int request(int fd, unsigned long number, const void *argument)
{
	return ioctl(fd, number, argument) < 0 ? errno : 0;
}

static inline struct minipmu_info driver_info(void)
{
	struct minipmu_info info = {};

	minipmu_get_info(&info);
	return info;
}

/* Cycles, which every board has, at 2,000 samples a second. */
static inline struct minipmu_config sampling_cycles(enum minipmu_scope scope, uint32_t flags)
{
	struct minipmu_config config = counting(scope, CYCLES);

	config.sampling.period = 2000;
	config.sampling.flags = MINIPMU_SAMPLING_FREQUENCY | flags;
	config.sampling.ring_bytes = RING_BYTES;
	return config;
}

/* A stopped meter's file, or -1 with errno. */
static inline int configured(struct minipmu_config config)
{
	int fd = open_device();
	int err = fd < 0 ? errno : request(fd, MINIPMU_IOC_CONFIG, &config);

	if (!err)
		return fd;
	close(fd);
	errno = err;
	return -1;
}

/* What making such a meter gives: 0, or the errno. */
static inline int verdict_on(struct minipmu_config config)
{
	int fd = configured(config);

	return fd < 0 ? errno : close(fd);
}

static inline int add_thread(int fd, pid_t tid)
{
	return request(fd, MINIPMU_IOC_ADD_THREAD, &(struct minipmu_target){ .id = tid });
}

static inline int add_cpu(int fd, unsigned int cpu)
{
	return request(fd, MINIPMU_IOC_ADD_CPU, &(struct minipmu_target){ .id = cpu });
}

/* On failure every status bit is set. */
static inline struct minipmu_result totals(int fd)
{
	struct minipmu_result result = { .cpu = MINIPMU_ALL_CPUS };

	if (request(fd, MINIPMU_IOC_READ, &result))
		result.status = ~0U;
	return result;
}

static inline short events_now(int fd)
{
	struct pollfd poller = { fd, .events = POLLIN };

	poll(&poller, 1, 0);
	return poller.revents;
}

/* Returns NULL on failure. */
static inline struct minipmu_ring *map_ring(int fd, unsigned int cpu)
{
	struct minipmu_ring_info info = { .cpu = cpu };
	void *ring;

	if (request(fd, MINIPMU_IOC_RING, &info))
		return NULL;
	ring = mmap(NULL, info.mmap_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
		    info.mmap_offset);
	return ring == MAP_FAILED ? NULL : ring;
}

static inline bool all_zero(const void *memory, size_t bytes)
{
	const char *byte = memory;

	return !bytes || (!*byte && !memcmp(byte, byte + 1, bytes - 1));
}

#define IS_ZERO(object) all_zero(&(object), sizeof(object))

/* A child that does nothing until it is killed. */
static inline pid_t idle_child(void)
{
	pid_t child = fork();

	while (!child)
		pause();
	return child;
}

static inline void end_child(pid_t child)
{
	if (child > 0 && !kill(child, SIGKILL))
		waitpid(child, NULL, 0);
}

#endif
