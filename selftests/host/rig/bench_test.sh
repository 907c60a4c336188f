#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The bench must fail past a bound, and when a figure that has one is missing.

. ../lib/lib.sh

cat >"$TMP/rows" <<END
figure		beside		fast	slow	title
ours/read	perf/read	0.50	0.80	A read
ours/ipis	-		0	-	Interrupts
END

# judge DESCRIPTION BOARD STATUS PATTERN FIGURE...
judge()
{
	description=$1 board=$2 expected=$3 pattern=$4
	shift 4
	printf '%s\n' "$@" >"$TMP/figures"
	table=$(cd "$TMP" && awk -v bounds="$board" -f "$TOP/selftests/bench/table.awk" figures rows)
	check_match "$description" "$? $(echo "$table" | paste -s -d ' ')" "^$expected .*$pattern"
}

judge "a ratio at its bound passes" fast 0 'A read +50 +100 +0.50' \
	'ours read 50' 'perf read 100' 'ours ipis 0'
judge "one past it fails" fast 1 '0.51 +PAST ITS BOUND of 0.50' \
	'ours read 51' 'perf read 100' 'ours ipis 0'
judge "each board has its own bounds" slow 0 '0.51' 'ours read 51' 'perf read 100'
judge "a figure that stands alone is judged itself" fast 1 'Interrupts +1 +PAST' \
	'ours read 50' 'perf read 100' 'ours ipis 1'
judge "a missing figure fails" fast 1 'Interrupts +was not measured' 'ours read 50' 'perf read 100'
judge "so does a missing one of perf's" slow 1 'A read +was not measured' 'ours read 50'
judge "a board with no bounds only prints" '' 0 '9.00' 'ours read 900' 'perf read 100'
finish
