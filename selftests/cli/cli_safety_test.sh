#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# cli_safety_test.sh [SECTION...]: a run that measured nothing destroys nothing, and says why.

. ./record_lib.sh

DIR=$TMP/files
DATA=$DIR/perf.data

start_afresh()
{
	rm -rf "$DIR"
	mkdir "$DIR"
	echo older >"$DATA.old"
	echo good >"$DATA"
	before=$(md5sum "$DIR"/*)
}

# check_untouched DESCRIPTION STATUS
check_untouched()
{
	check_equal "$1" "$status $(md5sum "$DIR"/*)" "$2 $before"
}

test_no_samples()
{
	start_afresh
	record -c 1T true
	check_untouched "a recording with no samples displaces nothing" 1
	check_match "and says so" "$said" 'perf.data is left as it was'
	start_afresh
	record -c 1T -o "$DIR/new" true
	check_untouched "nor does it leave a file" 1

	start_afresh
	# shellcheck disable=SC2016
	record -c 1T sh -c 'sleep 1; kill -9 $PPID' 2>/dev/null
	check_untouched "nor if it is killed" 137
}

test_killed()
{
	start_afresh
	# shellcheck disable=SC2016
	record -e cycles:u sh -c '"$0" loop 2e7; sleep 1; kill -9 $PPID' "$SHAPES" 2>/dev/null
	check_range "a killed recording opens" "$(samples ip,sym | grep -c ' spin$')" 1 99999
	check_equal "and has kept its predecessor" "$(cat "$DATA.old")" good
}

# The header fits, and no sample does.
test_no_room()
{
	start_afresh
	RECORD_AS="prlimit --fsize=2048"
	record "$SHAPES" loop 2e7
	RECORD_AS=
	check_untouched "samples that cannot be written displace nothing" 1
}

# count_into FILE ARG...
count_into()
{
	minipmu stat -x, -e cycles -o "$@" 2>"$TMP/said"
	recorded $?
}

test_counts()
{
	for option in -r1 -r3 -I100 --append; do
		start_afresh
		count_into "$DATA" $option "$TMP/no such command"
		count_into "$DIR/new" $option "$TMP/no such command"
		check_untouched "stat $option of a missing command changes no file" 127
	done

	start_afresh
	# shellcheck disable=SC2016
	count_into "$DATA" sh -c 'kill -9 $PPID' 2>/dev/null
	check_untouched "nor does a stat that is killed" 137

	count_into "$DIR/missing/counts" touch "$DIR/ran"
	check_untouched "a file that cannot be written is refused before the command starts" 1

	seq 1000 >"$DATA"
	count_into "$DATA" true
	count_into "$DATA" --append true
	check_equal "counts replace the file, or are appended" "$(cut -d, -f3 "$DATA" | xargs)" \
		"cycles cycles"
	count_into /proc/self/fd/1 echo hello >"$DATA"
	check_equal "a file that is also the command's output keeps that" \
		"$(cut -d, -f3 "$DATA" | xargs)" "hello cycles"
}

# A limit on the address space denies the rings, and takes no memory from others.
test_large_rings()
{
	start_afresh
	RECORD_AS="prlimit --as=$((48 << 20))"
	for target in -q -a; do
		record $target -m 64M touch "$DIR/ran"
		check_untouched "rings that do not fit destroy nothing, with $target" 1
		check_match "and the error names -m, the total and the cause" "$said" \
			"not enough memory.* $((64 * $(possible_cpus)))M in all.*-m"
	done
	RECORD_AS=
}

# With stacks, the default is 4M on each CPU. The limit leaves a little less over what small rings
# need: on four CPUs, rings of 1M only just fit. A real file would need megabytes for names.
test_default_rings()
{
	start_afresh
	# shellcheck disable=SC2016
	kib=$(record -m 64K --call-graph dwarf sh -c 'grep VmPeak /proc/$PPID/status' | tr -d -c 0-9)
	RECORD_AS="prlimit --as=$(((kib + 3900) << 10))"
	record -o /dev/null --call-graph dwarf "$SHAPES" loop 2e7
	RECORD_AS=
	check_equal "rings of the default size shrink to fit" "$status" 0
}

possible_cpus()
{
	echo $(($(sed 's/.*[,-]//' /sys/devices/system/cpu/possible) + 1))
}

# own_kib RING_SIZE: the memory that record has besides its rings, having filled them for a while.
# Without --raw-stacks it may also hold the last second's samples, until it can clean them.
own_kib()
{
	# shellcheck disable=SC2016
	record -o /dev/null -m "$1" --call-graph dwarf --raw-stacks sh -c \
		'"$0" loop 2e8; sleep 1; grep RssAnon /proc/$PPID/status' "$SHAPES" | tr -d -c 0-9
}

test_own_memory()
{
	small=$(own_kib 256K)
	check_range "record's own memory does not follow -m, in KiB" "$(own_kib 16M)" \
		1 $((small + 256))
}

require cycles "there is nothing to measure"
load_module
run_sections "no_samples killed no_room counts large_rings default_rings own_memory" "$@"
