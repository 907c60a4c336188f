#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# record_test.sh [SECTION...]: what record follows, how it ends, and what it refuses.
# Most cases sample cycles:u, which spares the reader the time that kernel symbols take.

. ./record_lib.sh

test_following()
{
	record -e cycles:u -F 2000 "$SHAPES" threads 2e7
	check_range "the first thread is named" "$(share comm,ip,sym '^ *left .* spin$')" 20 80
	check_range "and the second" "$(share comm,ip,sym '^ *right .* spin$')" 20 80

	record -e cycles:u "$SHAPES" library 5e6 $((30000 * speed))
	check_range "a library opened late is named" "$(share ip,dso 'libm[.-]')" \
		"$(either steady 5 1)" 99

	# shellcheck disable=SC2016
	record -e cycles:u -F 8000 sh -c 'for i in $(seq 10); do "$0" loop 2e6; done' "$SHAPES"
	low=$(either steady 10 5)
	check_range "children that live for milliseconds are named" \
		"$(samples pid,ip,sym | awk '$NF == "spin" { print $1 }' | sort -u | grep -c .)" "$low" 10
	check_equal "and no user address lacks a file" "$(share ip,dso '[1-9a-f].*unknown')" 0
}

test_replaced()
{
	cp "$SHAPES" "$TMP/program"
	# shellcheck disable=SC2016
	record -e cycles:u sh -c '"$0" loop 1e8; cat "$1" >"$0"' "$TMP/program" "$NOPLOOP"
	check_equal "a program replaced during the run does not get the newcomer's names" \
		"$(share ip,sym,dso ' (noploop|main|leave) .*program')" 0
	check_match "and the reader says why" "$(cat "$TMP/reader-said")" 'program.*(build|changed)'
}

# The news of 3,000 children is more than perf's ring for it holds, or the driver's queue.
test_storm()
{
	record -F max sh -c "$STOP_READER" "$SHAPES" children 100 3000
	check_match "news that was dropped is told" "$said" 'faster than we could follow'
	check_books "a fork storm"
}

test_tasks()
{
	"$SHAPES" threads 1e11 &
	pid=$!
	wait_for sh -c "grep -q -x right /proc/$pid/task/*/comm"
	tid=$(grep -l -x right /proc/$pid/task/*/comm | cut -d / -f 5)

	record -e cycles:u -p $pid -F 2000 sleep 0.05
	check_equal "-p covers the threads" "$(samples comm | sort -u | xargs)" "left right"
	check_range "and knows what was mapped before" "$(share ip,sym ' spin$')" 80 100
	record -e cycles:u -t "$tid" -F 2000 sleep 0.05
	check_equal "-t covers one thread" "$(samples tid | sort -u | xargs)" "$tid"
	check_range "and knows its process's mappings" "$(share ip,sym ' spin$')" 80 100
	kill $pid
	wait $pid 2>/dev/null

	mkfifo "$TMP/go"
	# shellcheck disable=SC2016
	sh -c 'read -r _ <"$1"; exec "$0" loop 1e7' "$SHAPES" "$TMP/go" &
	pid=$!
	start_recording -e cycles:u -p $pid
	echo >"$TMP/go"
	end_recording
	check_equal "with no command, -p ends with the process" "$status" 0
	check_range "having followed its exec" "$(share comm,ip,sym 'shapes .* spin$')" 30 100
}

test_habits()
{
	# shellcheck disable=SC2016
	record --all-user -D 500 -T -P -k mono \
		sh -c '"$0" threads 5e6; sleep 1; exec "$0" loop 2e7' "$SHAPES"
	check_range "-D samples what comes after the delay" "$(share comm '^ *shapes *$')" 90 100
	check_equal "--all-user leaves the kernel out" "$(share ip,dso kernel)" 0
	record --all-user -i -c 100003 "$SHAPES" threads 5e6
	check_equal "-i leaves new threads out" "$(samples comm | grep -c -E 'left|right')" 0
}

test_cpus()
{
	last=$(($(nproc) - 1))
	taskset -c $last "$NOPLOOP" 600 &
	pid=$!
	wait_for grep -q -x noploop /proc/$pid/comm
	record -e cycles:u -a -F 2000 "$SHAPES" loop 2e7
	check_range "-a names what ran already" "$(share comm,ip,sym 'noploop .* noploop$')" 5 95
	check_range "and what starts later" "$(share comm,ip,sym 'shapes .* spin$')" 1 95
	check_books "-a"
	record -C $last -F 2000 sleep 0.05
	check_equal "-C samples that CPU alone" "$(samples cpu | tr -d '[]' | awk '{ print $1 + 0 }' |
						    sort -u)" $last
	kill $pid
	wait $pid 2>/dev/null
}

# A withheld address is zero.
kernel_addresses()
{
	samples ip,dso | awk '/kernel/ && $1 != "0" { n++ } END { if (NR) print n + 0 }'
}

test_modes()
{
	set -- dd if=/dev/zero of=/dev/null bs=64k count=$((500 * speed)) status=none
	record "$@"
	check_range "kernel samples are named" "$(share ip,sym,dso '[a-z] .*kernel')" 50 100
	record -e cycles:u -F 8000 "$@"
	check_equal ":u gives user addresses" "$(kernel_addresses)" 0
	check_equal "and weighs only user work" "$(echo "$said" | grep -c 'kernel work')" 0
	if ! has filter; then
		check_range "for which the kernel's samples, most of them, are dropped" \
			$((100 * $(account "$DROPPED") / $(account 'samples expected'))) 50 99
		check_books "dropped samples"
		record -e cycles:u -c 100000 "$SHAPES" loop 5e6
		has irq || check_match "a grid of them is in doubt" "$said" 'a timer placed.*--jitter'
		check_refused ":k without a filter" 'cannot sample cycles:k' -e cycles:k
	fi
}

test_two_events()
{
	has events || { skip "two events" events "one needs an event counter"; return; }
	has instructions || { skip "two events" instructions "it is the second"; return; }
	record -e cycles,r08 -F 2000 "$SHAPES" loop 1e7
	check_equal "each event has its accounts" \
		"$(echo "$said" | awk '/^Sampled/ { print $2 }' | xargs)" "cycles r08"
	check_equal "and both are in the file" "$(nr_samples)" \
		"$(echo "$said" | awk '$2 == "delivered" && $1 { sum += $1; n++ } END { if (n == 2) print sum }')"
}

test_unprivileged()
{
	paranoid=$(cat /proc/sys/kernel/perf_event_paranoid) mode=$(stat -c %a /dev/minipmu)
	chmod 666 /dev/minipmu
	rm -f "$DATA"*
	RECORD_AS=as_user

	echo 3 >/proc/sys/kernel/perf_event_paranoid
	# shellcheck disable=SC2016
	record -F 1000 sh -c '"$0" threads 4e7; "$0" library 4e7 "$1"' "$SHAPES" $((300000 * speed))
	check_equal "an ordinary user can record" "$status" 0
	check_match "is told what is hidden" "$said" 'need CAP_PERFMON'
	check_match "and what that does to the weights" "$said" 'weights include kernel work'
	check_equal "and sees no kernel address" "$(kernel_addresses)" 0
	check_range "and name nearly every sample" "$(share ip,dso 'shapes|lib|ld-')" 90 100
	check_range "also in a library opened late" "$(share ip,dso 'libm[.-]')" 5 99
	check_equal "and the threads" "$(samples comm | sort -u | grep -c -E 'left|right')" 2
	check_refused "-a for an ordinary user" 'CAP_PERFMON|root' -a

	# Each is over long before the next sample.
	# shellcheck disable=SC2016
	record -F 500 sh -c 'for i in $(seq 100); do "$0" loop 3e5; done' "$SHAPES"
	check_range "brief processes are named" "$(samples ip,sym | grep -c ' spin$')" 3 9999
	check_equal "and no user address lacks a file" \
		"$(samples ip,dso | grep -c '[1-9a-f].*unknown')" 0

	echo 2 >/proc/sys/kernel/perf_event_paranoid
	record "$SHAPES" loop 1e7
	check_range "the same where perf is allowed" "$(share ip,sym ' spin$')" 30 100

	RECORD_AS=
	echo "$paranoid" >/proc/sys/kernel/perf_event_paranoid
	chmod "$mode" /dev/minipmu
}

# start_recording ARG...: in the background, as $recorder. Returns when it is under way.
start_recording()
{
	minipmu record -o "$DATA" "$@" 2>"$TMP/said" &
	recorder=$!
	wait_for sh -c "ls -l /proc/$recorder/fd | grep -q eventpoll &&
			grep -q '^State:.S' /proc/$recorder/status"
}

end_recording()
{
	wait "$recorder" 2>/dev/null
	recorded $?
}

test_signals()
{
	for signal in INT:130 TERM:143 HUP:129; do
		# In the foreground, as the shell makes a background job ignore SIGINT.
		# shellcheck disable=SC2016
		record sh -c '"$0" loop 5e6; kill -"$1" $PPID; exec sleep 60' "$SHAPES" "${signal%:*}"
		check_equal "SIG${signal%:*} ends the command too" "$status" "${signal#*:}"
		check_books "SIG${signal%:*}"
		check_equal "SIG${signal%:*} leaves a whole file" \
			"$(grep -v '% of the samples' "$TMP/reader-said")" ""
	done

	start_recording -a
	"$SHAPES" loop 5e6
	kill -TERM "$recorder"
	end_recording
	check_equal "a signal is the ordinary end of -a" "$status" 0
}

test_killed()
{
	# shellcheck disable=SC2016
	record -e cycles:u -F 2000 sh -c '"$0" loop 2e7; sleep 1; kill -9 $PPID' "$SHAPES" 2>/dev/null
	check_equal "kill -9 ends it" "$status" 137
	low=$(either steady $((39 - $(leeway 40))) 5)
	check_range "what is a second old is in the file" "$(samples ip,sym | grep -c ' spin$')" "$low" 9999
	needs_stock_perf || return
	check_equal "and perf reads it, with no complaint" \
		"$(perf script -i "$DATA" -F ip 2>&1 | xargs)" "$(samples ip | xargs)"
}

test_full_disk()
{
	mkdir "$TMP/small"
	mount -t tmpfs -o size=64k tmpfs "$TMP/small"
	DATA=$TMP/small/perf.data
	# shellcheck disable=SC2016
	record --call-graph dwarf,1024 sh -c '"$0" loop 5e7; echo done >"$1"' "$SHAPES" "$TMP/done"
	check_equal "a full disk is a failure" "$status" 1
	check_match "that names its cause" "$said" 'cut short \(No space left'
	check_range "the disk is used up" "$(stat -c %s "$DATA")" 60000 65536
	check_match "what was written is readable" "$said" "its $(nr_samples) samples can be read"
	check "the command runs to its end" test -e "$TMP/done"
	check_refused "a disk that is full already" 'No space left'
	umount "$TMP/small"
	DATA=$TMP/perf.data
}

test_old_file()
{
	rm -f "$DATA"*
	echo first >"$DATA"
	record "$SHAPES" loop 5e6
	check_equal "the last file is kept as .old" "$(cat "$DATA.old")" first
	check_equal "the new one is private" "$(stat -c %a "$DATA")" 600

	before=$(md5sum "$DATA"*)
	record "$TMP/no such command"
	check_equal "a missing command gives 127" "$status" 127
	check_equal "and displaces nothing" "$(md5sum "$DATA"*)" "$before"

	ln -s "$DATA" "$TMP/link"
	record -o "$TMP/link" "$SHAPES" loop 5e6
	check_equal "a link stays a link" "$(readlink "$TMP/link")" "$DATA"
	check_books "through a link"

	mknod "$TMP/null" c 1 3
	# shellcheck disable=SC2016
	record -q -o "$TMP/null" sh -c '"$0" loop 5e6; exit 7' "$SHAPES"
	check_equal "the status is the command's, and -q gives no accounts" "$status$(account delivered)" 7
	check "a device stays a device" test -c "$TMP/null"
}

# check_refused DESCRIPTION EXTENDED_REGEX OPTION...
check_refused()
{
	refused=$1 reason=$2
	shift 2
	record "$@" touch "$TMP/ran"
	if [ "$status" = 1 ] && [ ! -e "$TMP/ran" ]; then
		check_match "$refused is refused before the command starts" "$said" "$reason"
	else
		fail "$refused is refused before the command starts" "status $status: $said"
		rm -f "$TMP/ran"
	fi
}

test_refusals()
{
	check_refused "an event that no core has" 'cannot sample ref-cycles: .' -e ref-cycles
	check_refused "a software event" 'cannot sample page-faults: .' -e page-faults
	has events || check_refused "a dead counter" 'cannot sample r08: .' -e r08
	check_refused "too many events" 'counter|cannot sample' -e "$(yes r00 | head -n 32 | paste -s -d ,)"
	check_refused "a choking rate" 'limit of [0-9]+ samples' -F 1G
	check_refused "a huge ring" 'limit of [0-9]+K' -m 16G
	check_refused "a ring too small for stacks" 'at least [0-9]+K' -m 1 --call-graph dwarf
	check_refused "a huge stack copy" 'limit of [0-9]+' --call-graph dwarf,1G
	check_refused "a missing folder" 'cannot write .*No such file' -o "$TMP/missing/perf.data"
	check_refused "a folder" 'cannot write .*Is a directory' -o "$TMP"
	mkfifo "$TMP/pipe"
	check_refused "a pipe" 'not a pipe' -o "$TMP/pipe"

	record -F max -m 3 "$SHAPES" loop 2e6
	check_equal "-F max and a ring that needs rounding are taken" "$status" 0
}

# The command reads its parent's peak after a little work, and after five times as much.
# The second part makes 2 MB of samples, of which a ring's worth may be waiting to be cleaned.
test_memory()
{
	# shellcheck disable=SC2016
	record -F 4000 -m 64 --call-graph dwarf sh -c 'for work in 2e7 1e8; do
		"$0" loop $work; grep VmHWM /proc/$PPID/status; done' "$SHAPES" >"$TMP/peaks"
	note "$(cat "$TMP/peaks")"
	check_range "memory does not grow with the run, in KiB" \
		"$(awk '{ growth = $2 - last; last = $2 } END { print growth }' "$TMP/peaks")" \
		0 $((64 + 256 * $(nproc)))
}

test_progress()
{
	# shellcheck disable=SC2016
	set -- minipmu record -o "$DATA" sh -c '"$0" loop 5e6; sleep 1.2' "$SHAPES"
	check_match "a terminal shows progress" "$(TERM=vt100 workloads/on_terminal "$@")" \
		'\[1 s, [1-9][0-9]* samples, 0 lost, [0-9]+ KiB\]'
	check_equal "a pipe gets none" "$(TERM=vt100 "$@" 2>&1 | grep -c ' lost, ')" 0
}

require cycles "there is nothing to sample"
load_module
run_sections "following replaced storm tasks habits cpus modes two_events unprivileged signals killed
	      full_disk old_file refusals memory progress" "$@"
