#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The board's stock perf opens our files. They stay in $OUT for host/record_perf_after.sh.

. ./record_lib.sh

# check_perf NAME ARG...: record that, and compare perf's view with the accounts.
check_perf()
{
	name=$1 DATA=$kept/$1.data
	shift
	record -F 2000 "$@"
	echo "$said" >"$kept/$name.said"
	perf script -i "$DATA" -G -F comm,period,ip,sym >"$TMP/script" 2>"$TMP/complaints"
	check_equal "$name: perf script has no complaint" "$? $(cat "$TMP/complaints")" "0 "
	check_equal "$name: it finds every sample and its weight" \
		"$(awk '{ sum += $2 } END { printf "%d %.0f", NR, sum }' "$TMP/script")" \
		"$(account delivered) $(account 'events in delivered samples')"
}

require cycles "there is nothing to sample"
command -v perf >/dev/null || { skip "stock perf" perf "it is not installed"; finish; }
load_module
note "$(perf version)"

kept=$OUT/record-$(basename "$PWD")
mkdir -p "$kept/symfs${SHAPES%/*}"
cp "$SHAPES" "$kept/symfs$SHAPES"

check_perf plain "$SHAPES" phases 2e7
check_match "it names the program's code" "$(cat "$TMP/script")" '^ *shapes .* spin$'
check_match "and the kernel's" "$(cat "$TMP/script")" 'sched|svc|swi'
check_match "perf report agrees" "$(perf report -i "$DATA" --stdio --sort sym 2>&1 |
				    grep -v '^#' | grep -m 1 .)" '% +\[\.\] spin'
perf data convert -i "$DATA" --to-json "$TMP/json" >/dev/null 2>&1
check_equal "perf data convert has every sample" "$(grep -c '"timestamp"' "$TMP/json")" \
	"$(account delivered)"
uname -m >"$kept/arch"
tail -c 4096 /sys/kernel/notes | od -A n -v -t x1 | tr -d ' \n' >"$kept/kernel-notes"

check_perf fp -e cycles:u -g "$SHAPES" loop 1e7
check_perf dwarf -e cycles:u --call-graph dwarf,2048 "$SHAPES" loop 1e7
finish
