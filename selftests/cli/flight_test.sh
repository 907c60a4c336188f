#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# flight_test.sh [SECTION...]: record --last, and starting new files without it.

. ./record_lib.sh

STALLS=$PWD/workloads/stalls

fresh_record()
{
	rm -f "$DATA"*
	record "$@"
}

# start ARG...: the same in the background, as $recorder, until its command has made $TMP/ready.
start()
{
	rm -f "$DATA"* "$TMP/ready"
	minipmu record -o "$DATA" "$@" 2>"$TMP/said" &
	recorder=$!
	wait_for test -e "$TMP/ready"
}

# ask FILE: send SIGUSR2, and wait until that has been written.
ask()
{
	kill -USR2 "$recorder"
	wait_for grep -q "^Wrote .* to $1 " "$TMP/said"
}

stop()
{
	kill "$recorder"
	wait "$recorder"
	recorded $?
}

files()
{
	for file in "$DATA"*; do [ ! -e "$file" ] || echo "${file##*/}"; done | xargs
}

# member FILE NAME: the first figure of that name in its report's JSON.
member()
{
	minipmu report -i "$1" --json | sed -n "s/^ *\"$2\": \([0-9][0-9]*\),*\$/\1/p" | head -n 1
}

# weight FILE EVENT [OPTION...]: in thousands.
weight()
{
	file=$1 event=$2
	shift 2
	minipmu report -i "$file" -e "$event" --folded "$@" 2>/dev/null |
		awk '{ sum += $NF } END { printf "%d\n", sum / 1000 }'
}

doubts_of_accounts()
{
	minipmu report -i "$1" --json | grep -E '"(damaged|weights|undelivered|unsampled|lost)",'
}

# hunt WAY CAUSE: the loop misses its deadline in that way, and that is the heaviest stack.
hunt()
{
	fresh_record --last 50ms --after 10ms --max-snapshots 1 --off-cpu --call-graph dwarf,512 \
		"$STALLS" "$1"
	check_equal "$1: there is a snapshot" "$status $(files)" "0 perf.data perf.data.1"
	check_match "$1: the report tells of the trigger" "$(minipmu report -i "$DATA.1" | head -n 3)" \
		"Trigger at .*'step' took .* with a deadline of 1.000 ms"
	minipmu report -i "$DATA.1" -e wall-clock --time trigger --comms loop --folded \
		>"$TMP/stacks" 2>/dev/null
	check_match "$1: the cause comes first" \
		"$(awk '{ print $NF, $0 }' "$TMP/stacks" | sort -n | tail -n 1)" "$2"
}

test_stalls()
{
	has steady || { skip "a loop's deadlines" steady "the loop is late by itself"; return; }
	hunt compute ';step;rebuild_table'
	check_near "the loop's time fills the window and the aftermath, in us" \
		"$(weight "$DATA.1" wall-clock --comms loop)" 60000 6000
	check_near "a wait that is longer is cut to both ends, in us" \
		"$(weight "$DATA.1" off-cpu --comms saver)" 60000 100
	check_equal "its accounts raise no doubt" "$(doubts_of_accounts "$DATA.1")" ""
	hunt lock ';step;read_settings;.*\[sleeping\]'
	check_match "the holder is seen asleep meanwhile" "$(minipmu report -i "$DATA.1" -e off-cpu \
		--time trigger --comms saver --folded 2>&1)" 'save_settings;.*sleep'

	has test-build || { skip "a handler" test-build "its module comes with that"; return; }
	insmod "$MODULES/hog_handlers.ko" every_ns=9730000 irq_ns=4000000
	hunt none "$(either tracepoints hog_irq_handler 'interrupts off')"
	rmmod hog_handlers
}

test_crash()
{
	fresh_record --last 200ms -g "$STALLS" crash
	check_equal "a crash is passed on, and leaves one file" "$status $(files)" "134 perf.data"
	check_match "which says so" "$(minipmu report -i "$DATA")" 'killed by signal 6'
	check_match "and has names" "$(samples sym)" control
}

test_limits()
{
	fresh_record --last 20ms --snapshot-gap 100ms --max-snapshots 2 -F 1000 "$STALLS" ask
	check_equal "snapshots are limited in number" "$(files)" "perf.data perf.data.1 perf.data.2"
	check_range "and in rate, in ms" \
		$((($(member "$DATA.2" time_ns) - $(member "$DATA.1" time_ns)) / 1000000)) 100 9999
	check_match "the rest are counted" "$said" 'At least [0-9]+ more requests'
	check_match "the program's words are kept" "$(minipmu report -i "$DATA.2")" 'asked: once more'

	cp "$DATA.1" "$TMP/first"
	record --last 1s --max-snapshots 1 -F 1000 "$STALLS" ask
	check "another run displaces no snapshot" cmp "$DATA.1" "$TMP/first"
	check "but goes on with the numbers" test -s "$DATA.3"
}

test_window()
{
	cp "$NOPLOOP" "$TMP/brief"
	# shellcheck disable=SC2016
	start --last 300ms -F 1000 sh -c '"$0" 600 & trap "kill $!" TERM; sleep 0.4
		touch "$2/ready"; read -r _ <"$2/go"; "$1" 0.05; kill -USR2 $PPID; wait' \
		"$NOPLOOP" "$TMP/brief" "$(mkfifo "$TMP/go" && echo "$TMP")"
	check_equal "nothing is written unasked" "$(files)" ""
	echo >"$TMP/go"
	wait_for grep -q '^Wrote' "$TMP/said"
	"$STALLS" ask
	rm "$TMP/brief" "$TMP/go"
	stop
	check_equal "SIGUSR2 makes a snapshot, and a stranger's call none" "$(files)" \
		"perf.data perf.data.1"
	check_equal "it is as long as was asked" \
		$(($(member "$DATA.1" to_ns) - $(member "$DATA.1" from_ns))) 300000000
	rows=$(minipmu report -i "$DATA.1" -s comm,dso,sym)
	check_match "a process from before the window has its names" "$rows" 'noploop +noploop +[a-z]'
	check_match "and so has one that ended in it" "$rows" 'brief +brief +[a-z]'
	check_equal "the accounts raise no doubt" "$(doubts_of_accounts "$DATA.1")" ""
}

test_accounts()
{
	fresh_record --last 130ms -F 1000 "$NOPLOOP" 0.45
	check_books "the last 130 ms"
	check_range "they tell of the window's running time, in ms" "$(running_ms)" \
		"$(either steady 115 1)" 135
	fresh_record --last 32K "$NOPLOOP" 0.3
	check_books "the last 32K"
	check_range "a size holds only so many samples" "$(account delivered)" 100 400
	fresh_record --last 1s --last 32K "$NOPLOOP" 0.3
	check_match "it is said if that cuts a time short" "$(warnings)" '32 KiB held only the last'
}

test_switch()
{
	# shellcheck disable=SC2016
	start -F 1000 -g sh -c '"$0" 0.05; touch "$1"; exec "$0" 600' "$NOPLOOP" "$TMP/ready"
	sleep 0.1
	ask "$DATA.1"
	sleep 0.1
	stop
	check_equal "SIGUSR2 starts a new file" "$(files)" "perf.data perf.data.1"
	check_books "the second file"
	check_equal "the first is whole too" "$(doubts_of_accounts "$DATA.1")" ""
	check_match "the second has the names of what ran already" \
		"$(minipmu report -i "$DATA" -s comm,dso,sym)" 'noploop +noploop +[a-z]'

	fresh_record --switch-output=100ms --switch-max-files 2 -e cycles:u -F 1000 "$NOPLOOP" 0.6
	check_match "a time does so too, and the oldest files go" "$status $(files)" \
		'^0 (perf.data )?perf.data.[2-9] perf.data.[3-9]$'
}

peak_kib()
{
	awk '/^VmHWM/ { print $2 }' "/proc/$recorder/status"
}

test_memory()
{
	mkfifo "$TMP/go"
	# shellcheck disable=SC2016
	start --last 100ms sh -c 'for count in 5000 5000; do workloads/storm forks $count >/dev/null
		touch "$0/ready"; read -r _ <"$0/go"; done' "$TMP"
	before=$(peak_kib)
	rm "$TMP/ready"
	echo >"$TMP/go"
	wait_for test -e "$TMP/ready"
	# It takes some thousands to reach the peak, which then depends a little on their pace.
	check_range "5,000 more processes take next to no more memory, in KiB" \
		$(($(peak_kib) - before)) 0 500
	stop
	rm "$TMP/go"
}

# refused MESSAGE OPTION...
refused()
{
	message=$1
	shift
	fresh_record "$@" touch "$DATA.ran"
	check_match "$* is refused" "$status $(files) $said" "^[12]  .*$message"
}

test_refusals()
{
	refused 'needs a clear unit' --last 700
	refused 'needs a clear unit' --last 5m
	refused 'half of the memory' --last 1T
	refused 'need --last' --after 10ms
	refused 'leave out --switch-output' --last 1s --switch-output
	refused 'must name a file' --last 1s -o -
	refused 'cannot write' --last 1s -o "$TMP/none/perf.data"
}

require cycles "there is nothing to sample"
load_module
run_sections "stalls crash limits window accounts switch memory refusals" "$@"
