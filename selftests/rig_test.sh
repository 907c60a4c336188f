#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Other tests skip or choose by the board's features, so compare those with what the kernel shows.

. ./lib.sh

answer()
{
	if "$@"; then echo yes; else echo no; fi
}

require emulated "a real board has no row in the table"
for feature in arm arm64 smp borrow tracepoints $(has events && echo filter); do
	check_equal "the board table is right about $feature" \
		"$(answer has "$feature")" "$(answer detect "$feature")"
done
check_equal "as_user drops root" "$(as_user id -u)" 1000
finish
