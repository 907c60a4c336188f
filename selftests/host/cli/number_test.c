// SPDX-License-Identifier: GPL-2.0
/* The spellings of counts, rates, sizes, durations and percentages. */
#include <inttypes.h>

#include "kselftest_harness.h"

#include "util/number.h"

TEST(spellings_of_one_number)
{
	static const char *const texts[] = {
		"100000000", "100M", "100m", "100 M", "1e8", "1E8", "1e+08", "1.0e8", "0.1G", ".1g",
		"100000k", "1e5K", "100,000,000", "100_000_000", "100'000'000", "0100000000",
		"0x5f5e100", "0X5F5E100", " 100M\r\n", "100000000.0", "0.0001T",
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		uint64_t number = 0;

		EXPECT_TRUE(!number_parse(texts[i], NUMBER_COUNT, &number) && number == 100000000)
			TH_LOG("'%s' gave %" PRIu64, texts[i], number);
	}
}

TEST(not_whole_numbers)
{
	static const char *const texts[] = {
		"", " ", "M", ".", "e8", "-1", "1.5", "1,5M", "1,0000", ",100", "1e-3", "1e", "1MM",
		"1 000", "0x", "0x-1", "0xg", "1.0001k", "nan", "inf", "18446744073709551616",
		"1e20", "19e18", "1e9999", "0x10000000000000000", "0,500", "1234,567", "1.000.000",
		"1s", "1Hz", "1KB", "1%",
	};
	uint64_t number;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		EXPECT_EQ(NUMBER_BAD, number_parse(texts[i], NUMBER_COUNT, &number))
			TH_LOG("'%s' gave %" PRIu64, texts[i], number);
	}
}

struct spelling {
	const char *text;
	enum number_kind kind;
	uint64_t value;
};

TEST(units)
{
	const struct spelling spellings[] = {
		{ "2.5kHz", NUMBER_HERTZ, 2500 }, { "1,000 hz", NUMBER_HERTZ, 1000 },
		{ "1.024k", NUMBER_HERTZ, 1024 }, { "1.000e3", NUMBER_COUNT, 1000 },
		{ "1000.000", NUMBER_COUNT, 1000 }, { "2000e-3", NUMBER_COUNT, 2 },
		{ "16k", NUMBER_BYTES, 16384 }, { "0x1B", NUMBER_BYTES, 27 },
		{ "3", NUMBER_PAGES, 3 * getpagesize() }, { "4096B", NUMBER_PAGES, 4096 },
		{ "1.5MiB", NUMBER_PAGES, 3 << 19 }, { "0.125 GB", NUMBER_PAGES, 1 << 27 },
		{ "100", NUMBER_MILLISECONDS, 100 }, { "100ms", NUMBER_MILLISECONDS, 100 },
		{ "1s", NUMBER_MILLISECONDS, 1000 }, { "1.500s", NUMBER_MILLISECONDS, 1500 },
		{ "2000us", NUMBER_MILLISECONDS, 2 }, { "0.5min", NUMBER_MILLISECONDS, 30000 },
		{ "24h", NUMBER_MILLISECONDS, 86400000 }, { "1e6", NUMBER_NANOSECONDS, 1000000 },
		{ "0.08s", NUMBER_NANOSECONDS, 80000000 },
		{ "1e-3 s", NUMBER_NANOSECONDS, 1000000 },
	};

	for (const struct spelling *it = spellings; it < spellings + ARRAY_SIZE(spellings); it++) {
		uint64_t number = 0;

		EXPECT_TRUE(!number_parse(it->text, it->kind, &number) && number == it->value)
			TH_LOG("'%s' gave %" PRIu64, it->text, number);
	}
}

TEST(wrong_units)
{
	static const struct spelling spellings[] = {
		{ "1m", NUMBER_MILLISECONDS, 0 }, { "500us", NUMBER_MILLISECONDS, 0 },
		{ "1.5", NUMBER_MILLISECONDS, 0 }, { "1ss", NUMBER_NANOSECONDS, 0 },
		{ "1e9h", NUMBER_NANOSECONDS, 0 }, { "0.3K", NUMBER_BYTES, 0 },
		{ "1ms", NUMBER_BYTES, 0 }, { "1kB", NUMBER_HERTZ, 0 },
	};
	uint64_t number;

	for (const struct spelling *it = spellings; it < spellings + ARRAY_SIZE(spellings); it++) {
		EXPECT_EQ(NUMBER_BAD, number_parse(it->text, it->kind, &number))
			TH_LOG("'%s' gave %" PRIu64, it->text, number);
	}
}

TEST(a_point_that_may_mark_thousands)
{
	uint64_t number;

	for (enum number_kind kind = NUMBER_COUNT; kind <= NUMBER_MILLISECONDS; kind++) {
		EXPECT_EQ(NUMBER_AMBIGUOUS, number_parse("1.000", kind, &number));
		EXPECT_EQ(NUMBER_AMBIGUOUS, number_parse("250.500", kind, &number));
	}
	EXPECT_EQ(NUMBER_AMBIGUOUS, number_parse("4.000 Hz", NUMBER_HERTZ, &number));
	EXPECT_EQ(NUMBER_AMBIGUOUS, number_parse("1.000ms", NUMBER_MILLISECONDS, &number));
	EXPECT_EQ(NUMBER_AMBIGUOUS, number_parse("8.000B", NUMBER_PAGES, &number));
}

TEST(percentages)
{
	EXPECT_TRUE(number_percent_option("1.000", "") == 1);
	EXPECT_TRUE(number_percent_option("0.15 %", "") == 0.15);
	EXPECT_TRUE(number_percent_option("1e-3", "") == 0.001);
	EXPECT_TRUE(number_percent_option("1e2%", "") == 100);
}

TEST(every_bit_survives)
{
	unsigned short seed[3] = { 1, 2, 3 };

	for (int i = 0; i < 1000; i++) {
		uint64_t high = (uint32_t)jrand48(seed), low = (uint32_t)jrand48(seed);
		uint64_t wanted = (high << 32 | low) >> i % 64, number;
		char text[32];

		snprintf(text, sizeof(text), "%" PRIu64 ".%03" PRIu64 "k",
			 wanted / 1000, wanted % 1000);
		ASSERT_EQ(NUMBER_GOOD, number_parse(text, NUMBER_COUNT, &number));
		ASSERT_EQ(wanted, number);
	}
}

TEST_HARNESS_MAIN
