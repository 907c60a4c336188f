// SPDX-License-Identifier: MIT
/* Print where this program is, a thousand times a second. */
#include <err.h>
#include <stdio.h>

#include <minipmu.h>

static void work(void)
{
	for (int i = 0; i < 50000000; i++)
		__asm__ __volatile__("");
}

int main(void)
{
	struct minipmu *meter = minipmu_open_profiler("cycles", 1000);
	const struct minipmu_sample *sample;
	struct minipmu_result result;

	minipmu_start(meter);
	work();
	minipmu_stop(meter);
	if (minipmu_get_result(meter, MINIPMU_ALL_CPUS, &result))
		errx(1, "%s", minipmu_error());

	while ((sample = minipmu_next_sample(meter)))
		printf("%#llx stands for %llu cycles\n", sample->ip, sample->weight);
	printf("%llu of %llu samples delivered; %s\n", result.accounts.delivered,
	       result.accounts.expected, minipmu_status_text(result.status));
	minipmu_close(meter);
	return 0;
}
