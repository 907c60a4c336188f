/* SPDX-License-Identifier: GPL-2.0 */
/* The harness, with our skips and checks. Only one file of a program may include it. */
#ifndef MINIPMU_TEST_H
#define MINIPMU_TEST_H

#include <kselftest_harness.h>

#include "board.h"
#include "meters.h"

#define RELOAD		"rmmod minipmu && insmod \"$MODULES/minipmu-test.ko\""

/* As run.sh does, for a test that is started by hand; and before any case has dropped root. */
static __attribute__((__constructor__)) void detect_features(void)
{
	char line[512];
	FILE *detector;

	if (getenv("MINIPMU_FEATURES"))
		return;
	detector = popen("./detect.sh", "r");
	if (!detector || !fgets(line, sizeof(line), detector) || pclose(detector))
		ksft_exit_fail_msg("run this in the folder that holds detect.sh\n");
	setenv("MINIPMU_FEATURES", strtok(line, "\n"), 1);
}

#define NEED(feature, why) do {							\
	const char *needed = (feature);						\
										\
	if (!has(needed))							\
		SKIP(return, "needs %s: %s", needed, why);			\
} while (0)

#define NEED_DIRECT() do {							\
	if (!allows_direct_reads())						\
		NEED("own", "a 32-bit kernel's PMUv3 driver allows no direct reads"); \
} while (0)

#define EXPECT_WITHIN(value, low, high) do {					\
	int64_t got = (value), least = (low), most = (high);			\
										\
	EXPECT_TRUE(least <= got && got <= most)				\
		TH_LOG("%" PRId64 " is not in %" PRId64 " to %" PRId64, got, least, most); \
} while (0)

#define EXPECT_INSTRUCTIONS(value, low, high) \
	EXPECT_WITHIN(value, (low) - miscount(low), (high) + miscount(high))

/* For a call that returns -1 and sets errno. */
#define EXPECT_ERRNO(error, call) EXPECT_EQ(error, (call) == -1 ? errno : 0)

#define ASSERT_METER(meter) ({ ASSERT_NE(NULL, meter) TH_LOG("%s", minipmu_error()); })

#endif
