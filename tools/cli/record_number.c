// SPDX-License-Identifier: GPL-2.0
/* Periods and rates as people write them. A double would round those above 2^53. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "record.h"

#define DIGITS "0123456789"
#define BLANKS " \t\r\n"

/* @digits * 10^@exponent, read from the left. */
struct decimal {
	const char *rest;
	uint64_t digits;
	int exponent;
	bool overflow;
};

/* Exactly three digits must follow, so that a decimal comma is not taken for this. */
static bool at_separator(const char *text)
{
	return *text && strchr(",_'", *text) && strspn(text + 1, DIGITS) == 3;
}

static int take_digits(struct decimal *number)
{
	int nr = 0;

	for (; isdigit((unsigned char)*number->rest); number->rest++, nr++)
		number->overflow |= __builtin_mul_overflow(number->digits, 10, &number->digits) ||
				    __builtin_add_overflow(number->digits, *number->rest - '0',
							   &number->digits);
	return nr;
}

static bool take_mantissa(struct decimal *number)
{
	int whole = take_digits(number);

	while (whole && at_separator(number->rest)) {
		number->rest++;
		take_digits(number);
	}
	if (*number->rest == '.') {
		number->rest++;
		number->exponent = -take_digits(number);
	}
	return whole || number->exponent;
}

static bool take_exponent(struct decimal *number)
{
	const char *digits;
	size_t length;

	if (tolower((unsigned char)*number->rest) != 'e')
		return true;
	digits = number->rest + 1 + (number->rest[1] == '+');
	length = strspn(digits, DIGITS);
	if (length < 1 || length > 3)
		return false;
	number->exponent += atoi(digits);
	number->rest = digits + length;
	return true;
}

static void take_suffix(struct decimal *number)
{
	static const char suffixes[] = "kmgt";
	const char *suffix;

	number->rest += strspn(number->rest, BLANKS);
	suffix = memchr(suffixes, tolower((unsigned char)*number->rest), strlen(suffixes));
	if (suffix) {
		number->exponent += 3 * (suffix - suffixes + 1);
		number->rest++;
	}
}

static bool is_blank(const char *text)
{
	return !text[strspn(text, BLANKS)];
}

static bool parse_hex(const char *text, uint64_t *result)
{
	char *end;

	errno = 0;
	*result = strtoull(text, &end, 16);
	return !errno && is_blank(end);
}

bool record_parse_number(const char *text, uint64_t *result)
{
	struct decimal number = { .rest = text + strspn(text, BLANKS) };

	if (!strncasecmp(number.rest, "0x", 2))
		return parse_hex(number.rest, result);
	if (!take_mantissa(&number) || !take_exponent(&number))
		return false;
	take_suffix(&number);

	for (; number.exponent > 0; number.exponent--)
		number.overflow |= __builtin_mul_overflow(number.digits, 10, &number.digits);
	for (; number.exponent < 0 && number.digits % 10 == 0; number.exponent++)
		number.digits /= 10;
	*result = number.digits;
	return !number.overflow && !number.exponent && is_blank(number.rest);
}
