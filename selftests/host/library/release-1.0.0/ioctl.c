// SPDX-License-Identifier: MIT
/* Count the cycles of a loop with nothing but ioctl() and the ABI header. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include <linux/minipmu.h>

int main(void)
{
	const struct minipmu_config config = {
		.scope = MINIPMU_SCOPE_SELF,
		.nr_events = 1,
		.events = { { .code = MINIPMU_CODE_CYCLES } },
	};
	__u64 cycles;
	int fd, status;

	fd = open(MINIPMU_DEVICE, O_RDWR);
	if (fd < 0)
		err(1, "cannot open %s", MINIPMU_DEVICE);
	if (ioctl(fd, MINIPMU_IOC_CONFIG, &config))
		err(1, "cannot configure the meter");
	if (ioctl(fd, MINIPMU_IOC_START, 0UL))
		err(1, "cannot start the meter");

	for (int i = 0; i < 1000000; i++)
		__asm__ __volatile__("");

	status = ioctl(fd, MINIPMU_IOC_COUNTS(1), &cycles);
	if (status < 0)
		err(1, "cannot read the meter");
	if (status)
		errx(1, "the count is in doubt: MINIPMU_STATUS_* %#x", status);

	printf("%llu cycles for a million turns\n", (unsigned long long)cycles);
	return 0;
}
