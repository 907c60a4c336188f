#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What stock perf writes with -z and with -o -, read through a pipe, has the samples that it finds.

. ./record_lib.sh

needs_stock_perf || finish

# check_perf LABEL OUTPUT ARG...: we find the samples that perf does.
check_perf()
{
	label=$1 output=$2
	shift 2
	# A small ring makes perf cut records in two.
	perf record -q -N --no-bpf-event -e cpu-clock -c 100003 -g -m 4 -o "$output" "$@" \
		"$SHAPES" loop 3e7 >"$TMP/stream" 2>/dev/null
	[ "$output" != - ] || output=$TMP/stream
	perf script -i "$output" -G -F tid,time,period,ip 2>/dev/null | xargs >"$TMP/theirs"
	# shellcheck disable=SC2002
	cat "$output" | minipmu script -i - -G -F tid,time,period,ip 2>"$TMP/log" | xargs >"$TMP/ours"
	check_range "$label: it has samples" "$(wc -w <"$TMP/theirs")" 100 1000000
	check "$label: we find the same" cmp "$TMP/ours" "$TMP/theirs"
}

check_perf "perf record -z" "$TMP/compressed" -z
check_perf "perf record -o -" -
check_match "its event has its name" "$(minipmu script -i "$TMP/stream" -F event 2>&1)" cpu-clock
finish
