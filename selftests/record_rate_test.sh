#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# record_rate_test.sh [SECTION...]: record takes the samples asked for, and accounts for them.

. ./record_lib.sh

test_period()
{
	record -e cycles -c 1000000 "$SHAPES" loop 5e8
	periods=$(($(account 'events counted') / 1000000))
	check_near "a sample falls due every million cycles" "$(account 'samples expected')" $periods 1
	check_books "cycles"

	# The other emulated boards stall whenever their host does.
	if has exact; then
		check_near "and is delivered" "$(account delivered)" $periods 1
		check_range "500 million cycles give about 500" "$(account delivered)" 500 510
		if has irq; then by_timer=0; else by_timer=$(account delivered); fi
		check_equal "the timer places them only where there is no interrupt" \
			"$(account 'placed by timer')" "$by_timer"
	fi
	if [ "$(account 'placed by timer')" -gt $((periods / 2)) ]; then
		check_match "a timer's grid is told, with the remedy" "$said" 'a timer placed.*--jitter'
	fi
	if has exact || ! has emulated; then
		check_range "98 % of them are in the loop" "$(share ip,sym ' spin$')" 98 100
	fi
	if command -v perf >/dev/null; then
		check_equal "perf script prints the same addresses" \
			"$(perf script -i "$DATA" -F ip | xargs)" "$(samples ip | xargs)"
	fi
}

# The emulated Cortex-A8 and A9 count instructions only under this number.
instructions()
{
	if has emulated && ! has filter; then echo r08; else echo instructions; fi
}

test_instructions()
{
	has instructions || { skip "a period of instructions" instructions "it samples them"; return; }
	record -e "$(instructions)" -c 100000 "$SHAPES" loop 1e8
	check_range "100 million instructions give at least 950 samples" "$(account delivered)" \
		950 $(($(account 'events counted') / 100000))
	check_books "instructions"
	check_range "the weights make up all but the last periods" \
		"$(account 'events left unsampled')" 0 300000
	[ "$(account 'placed by timer')" = 0 ] ||
		check_match "the timer's part is told" "$said" 'a timer placed [0-9.]+% of the samples'
}

# counts_user_instructions DESCRIPTION: or else skip that.
counts_user_instructions()
{
	for feature in instructions filter; do
		has $feature || { skip "$1" $feature "it samples instructions:u"; return 1; }
	done
}

test_long_period()
{
	counts_user_instructions "a long period" || return
	record -e instructions:u -c 100000000 "$SHAPES" loop 1.05e9
	check_equal "1.05 billion instructions give 10 addresses" "$(samples ip | grep -c .)" 10
	check_equal "each weighs one period" "$(samples period | sort -u | xargs)" 100000000
	check_books "a long period"
}

test_frequency()
{
	has exact || { skip "a rate" exact "the loop must have the CPU to itself"; return; }
	record -e cycles -F 1000 "$NOPLOOP" 0.5
	check_near "1000 Hz for half a second" "$(account delivered)" 500 3
	check_books "a rate"
	check_equal "a healthy run has no warning" "$(warnings)$(cat "$TMP/reader-said")" ""

	record -e cycles -F 1000 "$SHAPES" naps 2500000 40
	check_near "a load that sleeps for half of 200 ms" "$(account delivered)" 105 5
	check_near "and that is the rate per running time" "$(account delivered)" "$(running_ms)" 3
}

test_ten_seconds()
{
	has exact || { skip "ten seconds" exact "the loop must have the CPU to itself"; return; }
	record -e cycles -F 100 "$NOPLOOP" 10
	check_near "100 Hz for ten seconds" "$(account delivered)" 1000 5
	check_near "100 of them in the first second" \
		"$(samples time | awk 'NR == 1 { first = $1 + 0 } $1 - first < 1' | grep -c .)" 100 2
	check_books "ten seconds"
}

test_full_ring()
{
	record -e cycles -c 200000 -m 1 sh -c "$STOP_READER" "$SHAPES" loop 5e7
	check_range "a one-page ring loses samples" "$(account 'lost to a full ring')" 1 1000000
	if has exact; then
		taken=$(($(account delivered) + $(account 'lost to a full ring')))
		check_equal "delivered and lost make up the expected" $taken "$(account 'samples expected')"
		check_near "which is one for each period" $taken $(($(account 'events counted') / 200000)) 1
	fi
	check_match "the loss is told" "$said" 'lost to a full ring; raise -m'
	check_books "a full ring"
}

test_half_periods()
{
	counts_user_instructions "half periods" || return
	record -e instructions:u -c 20000 "$SHAPES" children 10000 1000
	check_range "1,000 children of half a period are left unsampled" \
		"$(account 'events left unsampled')" 10000000 11500000
	check_match "that is told, with the remedy" "$said" 'shorter than a period.*--jitter'
	check_books "half periods"

	# An emulated event counter's interrupt is too slow to land in so short a loop.
	record -e cycles:u -c 20000 --jitter "$SHAPES" children 10000 1000
	! has exact || check_near "with --jitter their loops weigh what they ran, in periods" \
		"$(samples period,ip,sym | awk '$NF == "spin" { sum += $1 } END { print sum / 20000 }')" \
		500 65
	check_equal "and it is not advised again" "$(warnings | grep -c -e --jitter)" 0
	check_books "half periods with jitter"
}

test_jitter()
{
	has exact || { skip "jitter" exact "time must follow the cycles"; return; }
	record -e cycles -c 1000000 --jitter "$SHAPES" loop 3e8
	check_near "--jitter keeps one sample for each period" "$(accounts delivered late)" \
		$(($(account 'events counted') / 1000000)) 2
	# Two random points in neighbouring periods are under half a period apart one time in eight.
	check_near "an eighth of the 300 gaps are under half a period" "$(samples time | awk '
		NR > 1 && $1 - last < 0.0005 { n++ } { last = $1 + 0 } END { print n + 0 }')" 38 23
	check_equal "with cycles, not even a timer is a doubt" "$(warnings)" ""
	check_books "jitter"
}

# The naps take as long as the loops, so the core is idle for about half of the time.
test_idle()
{
	has exact || { skip "idle" exact "the counter must run in idle"; return; }
	record -a -e cycles "$SHAPES" naps 2e6 200
	check_books "a core that idles"
	table=$(minipmu report -i "$DATA" --sort comm,sym)
	loops=$((100 * 400000000 / $(account 'events counted')))
	check_near "the loops have their share of the whole core" \
		"$(echo "$table" | awk '$NF == "spin" { print $1 + 0 }')" $loops 4
	check_range "and idle has the naps" \
		"$(echo "$table" | awk '/ swapper/ { sum += $1 } END { print sum }')" \
		$((loops - 4)) $((104 - loops))
	has irq || check_match "in a row of its own, where a timer drops it" "$table" ' \[idle\]$'
}

test_phases()
{
	counts_user_instructions "two phases" || return
	record -e instructions:u -F 2000 "$SHAPES" phases 3e7
	check_near "the rate holds over both phases together, within 15 %" \
		"$(accounts delivered late)" $((2 * $(running_ms))) $((3 * $(running_ms) / 10))
	check_books "two phases at a rate"

	record -e instructions:u -c 200000 "$SHAPES" phases 3e7
	check_near "the period holds through both phases" "$(account 'samples expected')" \
		$(($(account 'events counted') / 200000)) 1
	check_books "two phases with a period"
}

test_limits()
{
	record -e cycles -c 100 "$SHAPES" loop 5e6
	check_range "a tiny period is throttled" "$(account throttled)" 1000 1000000000000
	check_match "and that is told, with the limit" "$said" 'throttled to stay within [0-9]+ a second'
	check_books "throttling"

	record -e cycles -c 9223372036854775808 "$SHAPES" loop 1e5
	check_equal "a period of 2^63 leaves everything unsampled" \
		"$(account 'events left unsampled')" "$(account 'events counted')"
	check_equal "no samples is a failure" "$status" 1
	check_match "with its reason" "$said" 'no samples of cycles: .*whole period'
}

require cycles "there is nothing to sample"
load_module
# What is left of the boot would take time from the loops.
! has exact || sleep 5
run_sections "period instructions long_period frequency ten_seconds full_ring half_periods jitter
	      idle phases limits" "$@"
