#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# off_cpu_test.sh [SECTION...]: record --off-cpu, and its views. The workload times itself.

. ./record_lib.sh

WAITS=$PWD/workloads/waits
# Debian's 32-bit C library has no unwind tables for its locks.
if has arm64; then LOCKED=';main;take_lock;'; else LOCKED='^waits;.*futex_wait'; fi

# weight EVENT EXTENDED_REGEX [OPTION...]: the microseconds in the stacks that match.
weight()
{
	event=$1 wanted=$2
	shift 2
	minipmu report -i "$DATA" -e "$event" --folded "$@" 2>"$TMP/reader-said" |
		grep -E "$wanted" | awk '{ sum += $NF } END { printf "%d\n", sum / 1000 }'
}

# check_time DESCRIPTION MICROSECONDS FUNCTIONS: within 2 % of what those took.
check_time()
{
	took=$(grep -E "^($3) " "$TMP/took" | awk '{ sum += $2 } END { printf "%d", sum / 1000 }')
	check_near "$1" "$2" "$took" $((took * $(either steady 2 30) / 100 + $(leeway "$took")))
}

check_sleeps()
{
	check_time "$1: long naps" "$(weight off-cpu ';main;long_naps;.*\[sleeping\]')" long_naps
	# A debug kernel runs for about as long over a short nap as it sleeps.
	check_time "$1: all 300 ms of naps" \
		"$(weight "$(either debug wall-clock off-cpu)" ';main;.*_naps;')" '.*_naps'
	check_time "$1: a lock" "$(weight off-cpu "$LOCKED")" take_lock
}

test_sleeps()
{
	record --off-cpu --call-graph dwarf,1024 -F 1000 "$WAITS" >"$TMP/took"
	check_equal "it is recorded" "$status" 0
	needs "there is no warning" steady "a CPU that is held up loses samples" &&
		check_equal "there is no warning" "$(warnings)" ""
	check_sleeps dwarf
	check_equal "no stack ends in the scheduler" "$(weight off-cpu 'schedule[^;]*;\[')" 0
	check_equal "being recorded does not hold up its exit" "$(weight off-cpu 'do_exit;.*(synchronize_rcu|wait_rcu_gp)')" 0
	check_time "a thread's running and waiting add up" \
		"$(weight wall-clock ";main;(.*_naps|work)|$LOCKED")" '.*'
	check_time "and running is in nanoseconds too" "$(weight wall-clock ';main;work')" work

	end=$(minipmu script -i "$DATA" -e off-cpu -F time,period |
	      awk '$2 > 19000000 { print $1 + 0; exit }' OFMT=%.6f)
	check_near "--time keeps only its part of a wait" "$(weight off-cpu . --time \
		"$(awk -v end="$end" 'BEGIN { printf "%.6f,%.6f", end - 0.015, end - 0.010 }')")" 5000 2

	minipmu pack -i "$DATA" -o "$TMP/packed" 2>/dev/null
	check_equal "pack keeps the waits" \
		"$(minipmu report -i "$TMP/packed" -e off-cpu --folded 2>&1)" \
		"$(minipmu report -i "$DATA" -e off-cpu --folded 2>&1)"
	needs_stock_perf || return
	check_equal "stock perf reads the same weights" \
		"$(perf script -i "$DATA" -F event,period 2>&1 | awk '/off-cpu/ { print $1 }' | xargs)" \
		"$(minipmu script -i "$DATA" -e off-cpu -F period | xargs)"
}

test_frame_pointers()
{
	has arm64 || { skip "frame pointers" arm64 "a 32-bit C library has none"; return; }
	record --off-cpu -g -F 1000 "$WAITS" >"$TMP/took"
	check_time "-g: all 300 ms of naps" "$(weight off-cpu ';main;.*_naps;')" '.*_naps'
}

test_preempted()
{
	taskset -c 0 "$NOPLOOP" 600 &
	pid=$!
	record --off-cpu -F 1000 taskset -c 0 "$WAITS" >"$TMP/took"
	kill $pid
	wait $pid 2>/dev/null
	check_range "two busy threads share the core, in ms" \
		$(($(weight off-cpu ';\[pre-empted by noploop\]') / 1000)) 25 75
}

test_unfinished()
{
	sleep 60 &
	pid=$!
	wait_for grep -q 'sleep) S' /proc/$pid/stat
	record --off-cpu --call-graph dwarf -p $pid sleep 0.2
	kill $pid
	wait $pid 2>/dev/null
	check_equal "a thread that never ran is no failure" "$status" 0
	check_range "its wait counts, with its stack, in ms" \
		$(($(weight off-cpu 'nanosleep.*\[sleeping\]') / 1000)) 200 "$(either steady 400 9999)"
}

test_unprivileged()
{
	mode=$(stat -c %a /dev/minipmu)
	chmod 666 /dev/minipmu
	rm -f "$DATA"*
	taskset -c 0 "$NOPLOOP" 600 &
	pid=$!
	RECORD_AS=as_user
	record --off-cpu --call-graph dwarf,1024 -F 1000 taskset -c 0 "$WAITS" >"$TMP/took"
	RECORD_AS=
	kill $pid
	wait $pid 2>/dev/null
	chmod "$mode" /dev/minipmu
	check_time "an ordinary user's naps" "$(weight off-cpu ';main;.*_naps;')" '.*_naps'
	check_range "and pre-emptions, in ms" $(($(weight off-cpu '\[pre-empted\]') / 1000)) 25 99
	check_equal "name neither another user's thread nor the kernel" \
		"$(grep -c noploop "$DATA") $(weight off-cpu 'do_nanosleep')" "0 0"
}

test_refusals()
{
	record --off-cpu -a true
	check_match "-a is refused" "$status $said" '^2 .*--off-cpu follows threads'
	record "$SHAPES" loop 5e6
	check_match "wall-clock time needs waits" \
		"$(minipmu report -i "$DATA" -e wall-clock 2>&1)" 'record with --off-cpu'
}

require cycles "there is nothing to sample"
load_module
run_sections "sleeps frame_pointers preempted unfinished unprivileged refusals" "$@"
