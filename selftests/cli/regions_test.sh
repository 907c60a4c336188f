#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# regions_test.sh [SECTION...]: named regions, against the known instructions of
# workloads/regions and of the modules marks.ko and timer_regions.ko.
. ./lib.sh

WORKLOAD=workloads/regions
# Without a filter, a total also has the kernel's ticks and switches.
EVENT=$(either filter r08:u r08)
KERNEL_PERCENT=$(either filter 0 2)

# run ARGUMENT...: the JSON goes to a file. Sets $status, and $said to what went to stderr.
run()
{
	rm -f "$TMP/json"
	said=$(minipmu regions -j -o "$TMP/json" "$@" 2>&1 >"$TMP/stdout")
	status=$?
}

# figure REGION MEMBER: from each line of that region.
figure()
{
	sed -n "/^{\"region\": \"$1\",/s/.*\"$2\": \"*\([^,}\"]*\).*/\1/p" "$TMP/json"
}

# check_figure REGION MEMBER INSTRUCTIONS [PERCENT]: within 1 %, and so much more above.
check_figure()
{
	off=$(($3 / 100 + $(miscount "$3")))
	check_range "$section: $1 has a $2 of $3" "$(figure "$1" "$2" | head -n 1)" \
		$(($3 - off)) $(($3 + off + $3 * ${4:-0} / 100))
}

# check_calls REGION CALLS LEFT_OUT
check_calls()
{
	check_equal "$section: $1 has $2 calls, and $3 left out" \
		"$(figure "$1" calls) $(figure "$1" left-out) $(figure "$1" status)" \
		"$2 $3 $([ "$3" = 0 ] && echo counted || echo calls-lost)"
}

check_nested()
{
	check_equal "$section: nothing is in doubt" "$status $said" "0 "
	check_equal "$section: every call is counted" \
		"$(for region in outer middle inner; do figure $region calls | uniq; done | xargs)" \
		"2000 2000 4000"
	check_figure outer total 10000000 "$KERNEL_PERCENT"
	check_figure outer self 4000000 "$KERNEL_PERCENT"
	check_figure middle self 2000000 $((2 * KERNEL_PERCENT))
	check_figure inner total 4000000 "$KERNEL_PERCENT"
	check_figure outer median 5000
	check_figure inner min 1000
}

nested()
{
	run -e "$EVENT" $WORKLOAD nested
	check_nested
	section="two events"
	run -e "$EVENT,cycles" $WORKLOAD nested
	check_nested
	run -e "$EVENT" --per-thread $WORKLOAD nested
	check_equal "each thread has its own calls" \
		"$(figure outer calls | xargs), $(figure outer tid | sort -u | wc -l)" "500 500 500 500, 4"
}

figures()
{
	run -e "$EVENT" $WORKLOAD spread
	check_figure spread median 1000
	check_figure spread p99 5000
	check_figure spread max 20000 $((50 * KERNEL_PERCENT))
	run -e "$EVENT" $WORKLOAD once
	check_figure once total 1000
	check_figure around self 2000
	run -e "$EVENT" $WORKLOAD known 'a\\b' 1000 100
	check_figure 'a\\\\\\\\b' min 1000
	run -e "$EVENT" $WORKLOAD recursive 5
	check_calls recursive 5 0
	check_figure recursive total 50000 $((20 * KERNEL_PERCENT))
	run -e "$EVENT" $WORKLOAD crowded cycles
	check_figure after min 1000

	run -e "$EVENT" $WORKLOAD sleeps
	check_range "wall time has the sleeps" "$(figure sleeps time-ns)" 50000000 \
		"$(either exact 52000000 500000000)"
	check_figure long total 250000000 "$KERNEL_PERCENT"
	! has exact || check_figure long time-ns 250000000
	! has filter || check_figure sleeps min 2020 2
}

lives()
{
	run -e "$EVENT" $WORKLOAD forks
	check_equal "forked children go on, and may end their parent's region" "$status $said" "0 "
	check_calls work 40 0
	check_calls parent 1 0
	run -e "$EVENT" $WORKLOAD crash
	check_equal "a crash is passed on" "$status" 137
	check_calls before 100 0
	check_calls fatal 0 1
	run -e "$EVENT" --per-thread $WORKLOAD churn 300
	check_equal "the records of ended threads are used again, and no call is lost" \
		"$(figure brief calls | awk '{ sum += $1 } END { print NR, sum }')" "256 300"
	run -e "$EVENT" $WORKLOAD daemon "$TMP/own"
	check_equal "a program may close our files, and keeps its own" \
		"$(figure after calls) $(wc -c <"$TMP/own")" "1 0"
	needs "regions make no system call" seccomp "it forbids them" || return 0
	run -e "$EVENT" $WORKLOAD no-calls
	check_equal "after their first use, regions make no system call" \
		"$status $(figure outer calls)" "0 25000"
}

mistakes()
{
	run -e "$EVENT" --strict $WORKLOAD mistakes
	check_equal "--strict fails if a call is left out" "$status" 1
	check_match "an unmatched end is reported" "$said" "'never begun' ended without.*3 calls"
	check_calls "never ended" 0 3
	check_calls "cut short" 0 2
	check_calls around 3 0
	check_calls finished 2 0
	run -e "$EVENT" $WORKLOAD recursive 300
	check_calls recursive 256 44
	check_calls after 1 0
	run -e "$EVENT" $WORKLOAD names 1030
	check_match "too many names are reported" "$said" "can have 1024 names"
	check_equal "and the rest are counted" "$(figure '[^"]*' calls | uniq -c | xargs)" "1024 1"
	run -e "$EVENT" $WORKLOAD signals
	check_match "a handler that breaks into a mark is reported" "$said" "a signal handler"
	check_calls loop "$(cat "$TMP/stdout")" 0
	check_figure handler median 1000
	run -e "$EVENT" $WORKLOAD pestered 50
	check_equal "signals cost no region its first call" "$(figure '[^"]*' calls | grep -c -x 1)" 50

	usable=$(minipmu check --json | sed -n 's/.*"usable[^0-9]*\([0-9]*\).*/\1/p' | head -n 1)
	run -e "$EVENT" $WORKLOAD crowded "$(yes r08 | head -n "$usable" | xargs | tr ' ' ,)"
	check_equal "a count that the driver doubts is marked" \
		"$(figure before status) $(figure after status)" "counted partial"

	run true
	check_match "a program with no regions is an error" "$status $said" "^1 .*no region was counted"
	check "which leaves no file" test ! -e "$TMP/json"
	run -e page-faults $WORKLOAD once
	check_match "a software event is refused" "$status $said" "^2 .*only the core's own"
}

environment()
{
	check_match "the variable alone prints a table" \
		"$(TMPDIR=$TMP MINIPMU_REGIONS=$EVENT $WORKLOAD spread 2>&1)" '^ +1000 .* spread$'
	check_equal "and leaves no file" "$(find "$TMP" -name 'minipmu-regions.*')" ""
	sh -c "TMPDIR=$TMP MINIPMU_REGIONS=$EVENT $WORKLOAD crash; :" 2>/dev/null
	run -i "$TMP"/minipmu-regions.*
	check_calls before 100 0

	for _ in 1 2; do
		MINIPMU_REGIONS=$EVENT MINIPMU_REGIONS_FILE=$TMP/kept $WORKLOAD once
	done
	check_match "a file with other events is refused" \
		"$(MINIPMU_REGIONS=cycles MINIPMU_REGIONS_FILE=$TMP/kept $WORKLOAD once 2>&1)" \
		"something other than"
	run -i "$TMP/kept"
	check_calls once 2 0
	echo precious >"$TMP/other"
	MINIPMU_REGIONS_FILE=$TMP/other $WORKLOAD once 2>/dev/null
	check_equal "so is any other file" "$? $(cat "$TMP/other")" "0 precious"

	cp $WORKLOAD "$TMP/setuid" && chmod 4755 "$TMP/setuid"
	check_equal "a set-user-id program ignores the variables" \
		"$(as_user env MINIPMU_REGIONS=cycles MINIPMU_REGIONS_FILE="$TMP/made" \
			"$TMP/setuid" once 2>&1; echo $?; ls "$TMP/made" 2>/dev/null)" 0

	run -e "$EVENT" setpriv --reuid=1000 --regid=1000 --clear-groups $WORKLOAD once
	check_match "a program that may not count says why" "$status $said" "^1 .*no permission"
	chmod 666 /dev/minipmu
	section="ordinary user"
	run -e "$EVENT" setpriv --reuid=1000 --regid=1000 --clear-groups $WORKLOAD nested
	check_nested
	check_match "the kernel's regions need privilege" \
		"$(as_user minipmu regions -k true 2>&1)" "needs CAP_PERFMON"

	unload_module
	check_equal "with no module the program just runs" "$($WORKLOAD nested 2>&1; echo $?)" 0
	check_match "and says so if it was asked to measure" \
		"$(MINIPMU_REGIONS=1 $WORKLOAD nested 2>&1 | xargs -0 echo "$?")" "^0 .*not loaded"
	load_module
}

# in_kernel EVENTS CASE...
in_kernel()
{
	events=$1
	shift
	# shellcheck disable=SC2016
	run -k -e "$events" sh -c 'for case; do echo $case >/sys/module/marks/parameters/run; done' \
		- "$@"
}

kernel()
{
	needs "the kernel's regions" test-build "its modules mark them" || return
	needs "the kernel's regions" kernel-events "they count in kernel mode" || return
	insmod "$MODULES/timer_regions.ko"
	run -k -e r08 sleep 0.2
	rmmod timer_regions
	check_range "the example's handler is seen each time" "$(figure handler calls)" 190 \
		"$(either steady 220 2000)"
	check_figure handler min 120000
	check_figure handler max 120000
	check_figure handler self $((100000 * $(figure handler calls)))

	insmod "$MODULES/marks.ko"
	for events in r08 r08,cycles; do
		section="kernel, $events"
		in_kernel $events nested
		check_figure outer total 400000
		check_figure outer self 200000
		check_figure inner min 1000
		check_figure inner max 1000
	done
	in_kernel r08 sleeps mistakes long
	check_calls sleeps 3 3
	check_figure sleeps min 10000
	check_calls around 1 1
	check_figure around total 100000
	check_calls "never ended" 0 1
	check_calls "never begun" 0 1
	check_match "a name that does not fit is reported" "$said" "the kernel can have 128 names"
	check_calls "100 ms" 1 0
	# A 32-bit kernel goes by a clock rate that the driver has timed only briefly. There a
	# delay may be a loop of some other length; on arm64 it is timed, and may not be a loop.
	total=$(either arm64 100000000 "$(figure "100 ms" total)") off=$(either arm64 1 3)
	! has exact || check_range "$section: 100 ms has its time" "$(figure "100 ms" time-ns)" \
		$((total - total * off / 100)) $((total + total * off / 100))
	check_calls "310 ms" 0 1
	run -k -e cycles minipmu regions -k -e cycles true
	check_match "only one may measure them at a time" "$said" "another program is measuring"
	rmmod marks
}

migration()
{
	needs "a region that migrates" smp "it takes two CPUs" || return
	needs "a region that migrates" test-build "its modules mark them" || return
	insmod "$MODULES/marks.ko"
	in_kernel cycles migrates
	rmmod marks
	check_range "a region that migrates is left out" "$(figure migrates left-out)" \
		$(($(nproc) - 1)) "$(nproc)"
	check_equal "and none is lost" \
		$(($(figure migrates calls) + $(figure migrates left-out))) "$(nproc)"
}

load_module
[ $# -gt 0 ] || set -- nested figures lives mistakes environment kernel migration
for part; do
	section=$part
	[ "$part" = migration ] ||
		needs "$part" instructions "the regions are known by their instructions" || continue
	$part
done
finish
