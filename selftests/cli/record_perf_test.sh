#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The board's stock perf opens our files. They stay in $OUT for host/cli/record_perf_after.sh.

. ./record_lib.sh
. ./board_lib.sh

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
needs_stock_perf || finish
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
# Debian's perf unwinds no 32-bit code here, in its own files either.
! programs_are_64_bit || check_match "perf unwinds our registers and stack" \
	"$(perf script -i "$DATA" -F ip,sym --no-inline | xargs)" ' spin [0-9a-f]+ loop [0-9a-f]+ main '

DATA=$TMP/perf.data
if has instructions; then
	record -e cycles:u,r08:u -c 200000 -m 1 sh -c "$STOP_READER" "$SHAPES" \
		loop $((5000000 * $(page_kib)))
	check_equal "perf tells two events apart" \
		"$(perf script -i "$DATA" -F event 2>/dev/null | tr -d ' ' | sort | uniq -c | xargs)" \
		"$(echo "$said" | awk '/^Sampled/ { name = $2 } $2 == "delivered" { print $1, name ":" }' |
		   xargs)"
	check_equal "and finds their losses" \
		"$(perf script -i "$DATA" --show-lost-events -F pid 2>/dev/null |
		   awk '/PERF_RECORD_LOST/ { sum += $NF } END { print sum }')" \
		"$(echo "$said" | awk '/[0-9]  lost to/ { sum += $1 } END { print sum }')"
else
	skip "two events" instructions "it is the second"
fi
finish
