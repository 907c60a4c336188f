#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The PC's stock perf, in each version, opens what record_perf_test.sh recorded on a board.

. ../lib/lib.sh

# account NAME MEANING
account()
{
	sed -n "s/^ *\([0-9][0-9]*\)  $2\$/\1/p" "$kept/$1.said"
}

# run_perf NAME COMMAND...
run_perf()
{
	HOME=$TMP "$perf" "${@:2}" -f -i "$kept/$1.data"
}

check_samples()
{
	local name=$1 label="$perf, ${kept##*/}/$1"

	run_perf "$name" script -G -F period,ip,sym --symfs "$kept/symfs" >"$TMP/script" 2>"$TMP/said"
	check_equal "$label: script finds every sample and its weight" \
		"$(awk '{ sum += $1 } END { printf "%d %.0f", NR, sum }' "$TMP/script")" \
		"$(account "$name" delivered) $(account "$name" 'events in delivered samples')"
	check_match "$label: report names the loop" \
		"$(run_perf "$name" report --stdio --no-children -g none --sort comm,sym \
			--symfs "$kept/symfs" 2>/dev/null | grep -v '^#' | grep -m 1 .)" \
		'% +shapes +\[\.\] spin'
	[ "$perf" != perf-5.10 ] || return 0
	run_perf "$name" data convert --to-json "$TMP/json" >/dev/null 2>&1
	check_equal "$label: data convert has every sample" "$(grep -c '"timestamp"' "$TMP/json")" \
		"$(account "$name" delivered)"
	rm -f "$TMP/json"
}

check_identity()
{
	local label="$perf, ${kept##*/}" ids program kernel

	check_match "$label: the architecture is the board's" "$(run_perf plain report --header-only)" \
		"^# arch : $(<"$kept/arch")\$"
	ids=$(run_perf plain buildid-list 2>/dev/null)
	program=$(readelf -n "$(find "$kept/symfs" -type f)" | awk '/Build ID/ { print $3 }')
	check_match "$label: the program has its build id" "$ids" "^$program .*/shapes\$"
	kernel=$(awk '/kernel.kallsyms/ { print $1 }' <<<"$ids")
	check_match "$label: so has the kernel" "$(<"$kept/kernel-notes")" "474e5500${kernel:-none}"
	check_equal "$label: which keeps the PC's own kernel symbols away" \
		"$(run_perf plain script -F ip,sym,dso 2>/dev/null |
			awk '/kernel.kallsyms/ { print $2 }' | sort -u)" "[unknown]"
}

for kept in "$OUT"/record-*; do
	[ -d "$kept" ] || fail "recordings" "the board left none"
	for perf in perf-6.1 perf-6.12; do
		for name in plain fp dwarf; do
			check_samples "$name"
		done
		check_identity
	done
	# Only make test-all fetches it. It has no JSON, and reads no build id from a mapping.
	perf="perf-5.10"
	command -v $perf >/dev/null || continue
	for name in plain fp dwarf; do
		check_samples "$name"
	done
done
finish
