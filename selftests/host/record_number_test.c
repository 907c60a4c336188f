// SPDX-License-Identifier: GPL-2.0
/* The spellings of periods and rates. */
#include <inttypes.h>

#include "kselftest_harness.h"

#include "../../tools/cli/record.h"

TEST(spellings_of_one_number)
{
	static const char *const texts[] = {
		"100000000", "100M", "100m", "100 M", "1e8", "1E8", "1e+08", "1.0e8", "0.1G", ".1g",
		"100000k", "1e5K", "100,000,000", "100_000_000", "100'000'000", "0100000000",
		"0x5f5e100", "0X5F5E100", " 100M\r\n", "100000000.0", "0.0001T",
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		uint64_t number = 0;

		EXPECT_TRUE(record_parse_number(texts[i], &number) && number == 100000000)
			TH_LOG("'%s' gave %" PRIu64, texts[i], number);
	}
}

TEST(not_whole_numbers)
{
	static const char *const texts[] = {
		"", " ", "M", ".", "e8", "-1", "1.5", "1,5M", "1,0000", ",100", "1e-3", "1e", "1MM",
		"1 000", "0x", "0x-1", "0xg", "1.0001k", "nan", "inf", "18446744073709551616",
		"1e20", "19e18", "1e9999", "0x10000000000000000",
	};
	uint64_t number;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		EXPECT_FALSE(record_parse_number(texts[i], &number))
			TH_LOG("'%s' gave %" PRIu64, texts[i], number);
	}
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
		ASSERT_TRUE(record_parse_number(text, &number));
		ASSERT_EQ(wanted, number);
	}
}

TEST_HARNESS_MAIN
