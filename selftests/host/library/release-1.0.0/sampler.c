// SPDX-License-Identifier: MIT
/* Print where this program is, once every million cycles. */
#include <err.h>
#include <stdio.h>

#include <minipmu.h>

static void work(void)
{
	for (int i = 0; i < 10000000; i++)
		__asm__ __volatile__("");
}

int main(void)
{
	struct minipmu *meter = minipmu_open_sampler("cycles", 1000000);
	const struct minipmu_sample *sample;
	struct minipmu_result result;

	minipmu_start(meter);
	work();
	minipmu_stop(meter);
	if (minipmu_get_result(meter, MINIPMU_ALL_CPUS, &result))
		errx(1, "%s", minipmu_error());

	while ((sample = minipmu_next_sample(meter)))
		printf("%#llx after %llu cycles\n", sample->ip, sample->weight);
	printf("%llu of %llu samples delivered; %s\n", result.accounts.delivered,
	       result.accounts.expected, minipmu_status_text(result.status));
	minipmu_close(meter);
	return 0;
}
