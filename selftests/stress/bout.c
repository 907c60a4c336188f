// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <sys/syscall.h>

#include "bout.h"

unsigned int setting(const char *name, unsigned int usual)
{
	return getenv(name) ? strtoul(getenv(name), NULL, 0) : usual;
}

unsigned int crowd_seconds(void)
{
	return setting("STRESS_SECONDS", 10);
}

__thread unsigned int seed;

uint32_t random_word(void)
{
	uint32_t high = rand_r(&seed);

	return high << 16 ^ rand_r(&seed);
}

uint32_t below(uint32_t limit)
{
	return random_word() % limit;
}

bool one_in(uint32_t chances)
{
	return !below(chances);
}

/* Below 2 to the power of @bits, and as likely to have few digits as many. */
uint32_t any_size(unsigned int bits)
{
	return below(2U << below(bits));
}

/* Put the calling thread's capabilities into effect, or aside. */
void hold_capabilities(bool held)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3];

	CHECK(!syscall(SYS_capget, &header, data));
	for (size_t i = 0; i < ARRAY_SIZE(data); i++)
		data[i].effective = held ? data[i].permitted : 0;
	CHECK(!syscall(SYS_capset, &header, data));
}

unsigned int nr_cpus(void)
{
	static __thread unsigned int count;

	if (!count)
		count = sysconf(_SC_NPROCESSORS_CONF);
	return count;
}

/*
 * With or without the module, PREEMPT_RT warns in affine_move_task() if a thread
 * is sent to a CPU just as that goes offline. This keeps the two apart, until
 * the file that it returns is closed. A thread already there is still evicted.
 */
int lock_cpus(int how)
{
	int fd = open("/sys/devices/system/cpu/online", O_RDONLY);

	CHECK(fd >= 0);
	if (!flock(fd, how))
		return fd;
	CHECK(errno == EWOULDBLOCK);
	close(fd);
	return -1;
}
