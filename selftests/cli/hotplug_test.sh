#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# hotplug_test.sh [SECTION...]: -a follows a CPU that comes online during the run.

. ./record_lib.sh

ONLINE=/sys/devices/system/cpu/cpu1/online
INSTRUCTIONS=100000000
# For sh -c: bring CPU 1 online, and run a command there.
LATE="echo 1 >$ONLINE; exec taskset -c 1 \"\$0\" \"\$@\""

# count_late ARG...: stat's columns, with CPU 1 offline at the start.
count_late()
{
	echo 0 >$ONLINE
	said=$(minipmu stat -a -x, "$@" 2>&1 >/dev/null)
	status=$?
	echo 1 >$ONLINE
}

# count_in EXTENDED_REGEX: the count in the line that matches.
count_in()
{
	echo "$said" | grep -E -e "$1" | sed 's/^CPU[0-9]*,//' | cut -d, -f1
}

# No core runs ten instructions in a cycle. An emulator's cycles are its host's nanoseconds.
test_counts()
{
	count_late -A --strict -e cycles sh -c "$LATE" "$SHAPES" loop $INSTRUCTIONS
	check_range "the late CPU has its cycles" "$(count_in '^CPU1,')" $((INSTRUCTIONS / 10)) \
		$((INSTRUCTIONS * 1000))
	check_equal "which are exact" $status 0

	count_late -A -e cycles,cs true
	check_equal "a CPU that stays offline has no line" "$(echo "$said" | grep -c '^CPU1,')" 0
	count_late --strict -e cycles,cs true
	check_equal "and casts no doubt" $status 0

	has instructions || { skip "the sum" instructions "they are its measure"; return; }
	count_late --strict -e instructions:u sh -c "$LATE" "$SHAPES" loop $INSTRUCTIONS
	check_range "the sum has its instructions" "$(count_in instructions)" $INSTRUCTIONS \
		$((INSTRUCTIONS * 3 / 2))
}

# Each nap is a context switch. The pause lets stat hear of the CPU first.
test_software_events()
{
	naps="sleep 0.5; exec taskset -c 1 sh -c 'for i in \$(seq 50); do sleep 0.001; done'"

	count_late -A -e cs sh -c "echo 1 >$ONLINE; $naps"
	check_range "the kernel's events are counted there" "$(count_in '^CPU1,')" 50 100000
	check_match "and marked for the moments that they missed" "$said" '^CPU1,.*partial'
	said=$(minipmu stat -C 1 -x, -e cs sh -c "echo 0 >$ONLINE; echo 1 >$ONLINE; $naps" 2>&1)
	check_range "also on a CPU that went and came back" "$(count_in ,cs,)" 50 100000
}

# check_named DESCRIPTION: nearly all of CPU 1's user work is in spin().
check_named()
{
	check_range "$1" "$(samples comm,cpu,ip,sym | awk '/\[0*1\]/ { all++ }
		/^ *shapes .*\[0*1\].* spin$/ { named++ }
		END { if (all) print int(100 * named / all) }')" 70 100
}

test_names()
{
	echo 0 >$ONLINE
	record -a -e cycles:u sh -c "$LATE" "$SHAPES" loop 3e8
	check_named "a program that starts at once on the late CPU is named"
	check_books "a late CPU"

	# Pinned, so that not even sleep starts on CPU 1 before the recorder has heard of it.
	echo 0 >$ONLINE
	record -a -e cycles:u taskset -c 0 sh -c "echo 1 >$ONLINE; sleep 1; $LATE" \
		"$SHAPES" children 2e7 10
	check_named "so are brief ones that start later"
	check_equal "with no need to poll /proc" "$(echo "$said" | grep -c /proc)" 0

	record -C 1 -e cycles:u sh -c "echo 0 >$ONLINE; $LATE" "$SHAPES" loop 3e8
	check_named "and one on a CPU that went and came back"
}

# The recorder is stopped, so that it hears of the CPU only when the program has gone.
test_missed_names()
{
	echo 0 >$ONLINE
	record -a -e cycles:u sh -c "$STOP_READER" sh -c "$LATE" "$SHAPES" loop 5e7
	check_match "names that came too late are told" "$said" 'may lack names'
}

# A network namespace of another user namespace gets no news of devices, as in a container.
test_no_news()
{
	has namespaces || { skip "no news" namespaces "they withhold it"; return; }
	unshare -U -n sleep 600 &
	holder=$!
	wait_for grep -q -x sleep /proc/$holder/comm
	RECORD_AS="nsenter -t $holder -n"
	record -C 1 -e cycles:u sh -c "echo 0 >$ONLINE; echo 1 >$ONLINE; sleep 2; $LATE" \
		"$SHAPES" loop 3e8
	RECORD_AS=
	check_named "a CPU that comes back unannounced, as after a suspend, is watched again"

	echo 0 >$ONLINE
	check_match "and stat marks the kernel's count" \
		"$(nsenter -t $holder -n minipmu stat -a -x, -e cs sh -c "sleep 2; $LATE" true 2>&1)" \
		',cs,.*partial'
	kill $holder
	wait $holder 2>/dev/null
}

# CPU 1 poses as another kind of core, which the driver has never seen.
test_new_kind()
{
	echo 0 >$ONLINE
	load_test_module little_cpus=2
	count_late -A -e r00,cycles sh -c "$LATE" "$SHAPES" loop 1e7
	check_match "an event that may mean something else there is marked" "$said" \
		'^CPU1,<not counted>,,r00,.*partial'
	count_late --strict -e r00 sh -c "$LATE" "$SHAPES" loop 1e7
	check_match "and so is the sum" "$status $said" '^1 .*,r00,.*partial'
	count_late -A --strict -e cycles sh -c "$LATE" "$SHAPES" loop 1e7
	check_match "cycles mean the same everywhere" "$status $(count_in '^CPU1,')" '^0 [1-9]'
	echo 0 >$ONLINE
	record -a -e r00 sh -c "$LATE" "$SHAPES" loop 1e7
	check_match "record tells of it too" "$said" 'r00: .*a core lacked the event'
	load_module
}

require hotplug "no CPU can go offline"
require cycles "there is nothing to measure"
load_module
run_sections "counts software_events names missed_names no_news new_kind" "$@"
