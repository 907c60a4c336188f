// SPDX-License-Identifier: MIT
/* region [EVENT]: count an event, by default cycles, over one piece of code. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include <minipmu.h>

static void work(void)
{
	for (int i = 0; i < 1000000; i++)
		__asm__ __volatile__("");
}

int main(int argc, char **argv)
{
	const char *event = argc > 1 ? argv[1] : "cycles";
	struct minipmu *meter = minipmu_open(event);
	uint64_t count;
	int status;

	minipmu_start(meter);
	work();
	status = minipmu_read(meter, &count, 1);
	minipmu_close(meter);

	if (status)
		errx(1, "%s", status < 0 ? minipmu_error() : minipmu_status_text(status));
	printf("%" PRIu64 " %s\n", count, event);
	return 0;
}
