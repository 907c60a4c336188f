// SPDX-License-Identifier: GPL-2.0
/* The kernel announces CPUs as it does all devices, in the messages that udev reads. */
#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include <linux/netlink.h>

#include "capture/hotplug.h"

#define KERNEL_GROUP 1

int hotplug_open(void)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_GROUP };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
			NETLINK_KOBJECT_UEVENT);

	if (fd < 0 || !bind(fd, (struct sockaddr *)&address, sizeof(address)))
		return fd;
	close(fd);
	return -1;
}

int hotplug_next(int fd)
{
	for (;;) {
		char heading[64] = "";
		int cpu;

		/* ENOBUFS tells of messages that were lost, and the others follow it. */
		if (recv(fd, heading, sizeof(heading) - 1, 0) < 0 && errno != ENOBUFS)
			return -1;
		if (sscanf(heading, "online@/devices/system/cpu/cpu%d", &cpu) == 1 ||
		    sscanf(heading, "offline@/devices/system/cpu/cpu%d", &cpu) == 1)
			return cpu;
	}
}
