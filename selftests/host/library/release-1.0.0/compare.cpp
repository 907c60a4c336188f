// SPDX-License-Identifier: MIT
/* compare [EVENT]: two ways to search a sorted array, by default in cycles. */
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <iterator>
#include <numeric>

#include <err.h>
#include <minipmu.h>

static int numbers[1000];

static void linear(void *found)
{
	*static_cast<int **>(found) = std::find(numbers, std::end(numbers), 900);
}

static void binary(void *found)
{
	*static_cast<int **>(found) = std::lower_bound(numbers, std::end(numbers), 900);
}

static void show(minipmu *meter, const char *name, void (*routine)(void *))
{
	minipmu_spread spread;
	int *found;
	int status = minipmu_measure(meter, routine, &found, 1001, &spread, 1);

	if (status)
		errx(1, "%s", status < 0 ? minipmu_error() : minipmu_status_text(status));
	std::printf("%s: min %" PRIu64 ", median %" PRIu64 ", max %" PRIu64 "\n",
		    name, spread.min, spread.median, spread.max);
}

int main(int argc, char **argv)
{
	minipmu *meter = minipmu_open(argc > 1 ? argv[1] : "cycles");

	std::iota(numbers, std::end(numbers), 0);
	show(meter, "linear", linear);
	show(meter, "binary", binary);
	minipmu_close(meter);
	return 0;
}
