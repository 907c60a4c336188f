#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# owner_test.sh [SECTION...]: the suite as the owner of a board runs it, with its features detected
# and the bounds that are meant for silicon.

. ../lib/lib.sh

REPORT=--report=minipmu-report.txt

# on_board COMMANDS SETTING=value...: run them after owner_guest.sh.
on_board()
{
	{ cat slow/owner_guest.sh; echo "$1"; echo true; } >"$TMP/script"
	shift
	note "$(env "$@" TIMEOUT=7000 SCRIPT="$TMP/script" ../qemu/boot 2>&1; echo $? >"$TMP/status")"
	check_equal "a board with $* runs to its end" "$(<"$TMP/status")" 0
}

# check_run NAME STATUS WORD
check_run()
{
	check_match "$1: the status and the last line say $3" \
		"$(<"$OUT/$1.status") $(tail -n 1 "$OUT/$1.said")" \
		"^$2 $3: [0-9]+ passed, [0-9]+ failed, [0-9]+ skipped\$"
	check_equal "$1: the board is as it was" "$(<"$OUT/$1.after")" "$(<"$OUT/$1.before")"
}

test_whole()
{
	local report=$OUT/whole.report minutes

	on_board 'as_owner whole' BOARD=a15
	check_run whole 0 PASS
	check_equal "the totals are those of the report" \
		"$(tail -n 1 "$OUT/whole.said" | tr -c -s 0-9 ' ' | xargs)" \
		"$(LC_ALL=C awk -f ../runner/judge.awk ../runner/features "$report" | tail -n 1)"
	check_equal "each test has a line of progress" "$(grep -c -E '^ ?[0-9]+/[0-9]+ ' "$OUT/whole.said")" \
		"$(sed -n 's/^1\.\.//p' "$report")"
	check_equal "nothing waits for an exact board, which none is" "$(grep 'needs exact' "$report")" ""
	minutes=$(sed -n '1s/.*about \([0-9]*\) minutes.*/\1/p' "$OUT/whole.said")
	check_range "it takes about as long as it says, in seconds" "$(<"$OUT/whole.seconds")" \
		$((minutes * 20)) $((minutes * 75))
}

test_dead_interrupt()
{
	local tests="check_test.sh wiring_test.sh 'record_rate_test.sh period' \
		'sample_test -t the_interrupt_sets_the_pace_where_there_is_one'"

	on_board "as_owner dead $REPORT $tests; as_owner known $REPORT --lacks=irq $tests" \
		BOARD=a15 DT=irq-renumbered
	check_run dead 1 FAIL
	check_equal "each of four tests fails for it" "$(grep -c '^not ok' "$OUT/dead.report")" 4
	check_run known 0 PASS
	check_match "the report has what the owner stated" "$(<"$OUT/known.report")" 'states: -irq$'
	check_match "a file that ran nothing is a SKIP" "$(<"$OUT/known.said")" 'wiring_test.sh +SKIP'
}

test_manners()
{
	local wanted

	on_board "insmod minipmu.ko user_access=1; chown 0:1000 /dev/minipmu; write_untidy_test
		as_owner untidy $REPORT untidy.sh layout_test; rmmod minipmu
		as_owner nothing $REPORT runtime_pm_test.sh
		as_owner faked $REPORT --has=silicon 'real_events_test -v cache_misses -v branch_misses'
		as_owner misspelt --lacks=irk layout_test
		chmod 700 /var/tmp; as_owner hidden layout_test" BOARD=a15
	check_run untidy 1 FAIL
	check_match "it was interrupted" "$(<"$OUT/untidy.said")" '^Interrupted.*layout_test'
	check_run nothing 1 SKIP
	for wanted in 'Linux version' 'linux,dummy-virt' 'CPU part' 'interrupts 1 7' 'arm-pmu' \
		'"interrupt": "works"' 'Booting Linux' 'SKIP: 0 passed'; do
		check_match "the report has $wanted" "$(<"$OUT/nothing.report")" "$wanted"
	done
	check_match "each test of misses fails where there are none" \
		"$(tail -n 1 "$OUT/faked.said")" '^FAIL: 0 passed, 6 failed'
	check_match "a misspelt feature is refused" \
		"$(cat "$OUT"/misspelt.{status,said} | tr '\n' ' ')" "^2 .*no feature 'irk'"
	check_match "so is a folder that users cannot reach" \
		"$(cat "$OUT"/hidden.{status,said} | tr '\n' ' ')" "^2 .*all users can reach"
}

[ $# != 0 ] || set -- manners dead_interrupt whole
for section; do
	"test_$section"
done
finish
