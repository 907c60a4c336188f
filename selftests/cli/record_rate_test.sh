#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# record_rate_test.sh [SECTION...]: record takes the samples asked for, and accounts for them.

. ./record_lib.sh

# punctual DESCRIPTION: or else skip that.
punctual()
{
	needs "$1" steady "an emulator's host can hold up any sample"
}

test_period()
{
	# A round million would be in step with the kernel's tick, and could keep falling into it.
	record -e cycles -c 997003 "$SHAPES" loop 5e8
	periods=$(($(account 'events counted') / 997003))
	check_near "a sample falls due in every period" "$(account 'samples expected')" $periods 1
	check_books "cycles"

	if punctual "where they fall"; then
		check_samples "and is delivered" "$(account delivered)" $periods 1
		# A real core runs up to ten of these instructions in a cycle, and one in two at worst.
		check_range "500 million instructions give their cycles' worth" "$(account delivered)" \
			"$(either exact 500 $((50 * speed)))" "$(either exact 510 $((1100 * speed)))"
		check_pace "cycles"
		check_range "nearly all are in the loop" "$(share ip,sym ' spin$')" \
			"$(either exact 98 95)" 100
	fi
	has irq ||
		check_match "a timer's grid is told, with the remedy" "$said" 'a timer placed.*--jitter'
	needs_stock_perf || return 0
	check_equal "perf script prints the same addresses" \
		"$(perf script -i "$DATA" -F ip | xargs)" "$(samples ip | xargs)"
}

# The emulated Cortex-A8 and A9 count instructions only under this number.
instructions()
{
	if has emulated && ! has filter; then echo r08; else echo instructions; fi
}

test_instructions()
{
	has silicon && has events ||
		needs "a period of instructions" instructions "it samples them" || return
	period=$((100000 * speed))
	record -e "$(instructions)" -c $period "$SHAPES" loop 1e8
	check_range "1,000 periods of instructions give nearly as many samples" "$(account delivered)" \
		$((950 - $(leeway 1000))) $(($(account 'events counted') / period))
	check_books "instructions"
	check_range "the weights make up all but the last periods" \
		"$(account 'events left unsampled')" 0 $(((3 + $(leeway 100)) * period))
	# QEMU raises an event counter's interrupt late.
	has emulated || check_pace "instructions"
	has irq ||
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
	record -e instructions:u -c $((100000000 * speed)) "$SHAPES" loop 1.05e9
	check_equal "ten and a half periods give 10 addresses" "$(samples ip | grep -c .)" 10
	check_equal "each weighs one period" "$(samples period | sort -u | xargs)" $((100000000 * speed))
	check_books "a long period"
}

test_frequency()
{
	punctual "a rate" || return
	record -e cycles -F 1000 "$NOPLOOP" 0.5
	check_samples "1000 Hz for half a second" "$(account delivered)" 500 3
	check_books "a rate"
	check_equal "a healthy run has no warning" "$(warnings)$(cat "$TMP/reader-said")" ""

	record -e cycles -F 1000 "$SHAPES" naps 2500000 40
	# Rounding the speed up, and a governor that slows a half-idle core, make it last longer.
	check_range "a load that sleeps for half of 200 ms" "$(account delivered)" \
		$((100 - $(leeway 100))) "$(either exact 110 1000)"
	check_samples "and that is the rate per running time" "$(account delivered)" "$(running_ms)" 3
}

test_ten_seconds()
{
	punctual "ten seconds" || return
	record -e cycles -F 100 "$NOPLOOP" 10
	check_samples "100 Hz for ten seconds" "$(account delivered)" 1000 5
	check_samples "100 of them in the first second" \
		"$(samples time | awk 'NR == 1 { first = $1 + 0 } $1 - first < 1' | grep -c .)" 100 2
	check_books "ten seconds"
}

test_full_ring()
{
	# A page holds 16 samples in each KiB.
	record -e cycles -c 200000 -m 1 sh -c "$STOP_READER" "$SHAPES" loop $((12500000 * $(page_kib)))
	check_range "a one-page ring loses samples" "$(account 'lost to a full ring')" 1 1000000
	if punctual "what is lost"; then
		taken=$(accounts delivered 'lost to a full ring')
		# A timer's sample may still be owed when its thread ends.
		check_samples "delivered and lost make up the expected" "$taken" \
			"$(account 'samples expected')" "$(either irq 0 1)"
		check_samples "which is one for each period" "$taken" \
			$(($(account 'events counted') / 200000)) 1
	fi
	check_match "the loss is told" "$said" 'lost to a full ring; raise -m'
	check_books "a full ring"
}

test_half_periods()
{
	counts_user_instructions "half periods" || return
	period=$((20000 * speed))
	record -e instructions:u -c $period "$SHAPES" children 10000 1000
	check_range "1,000 children of half a period are left unsampled" \
		"$(account 'events left unsampled')" \
		$((10000000 * speed - $(miscount $((10000000 * speed))))) $((11500000 * speed))
	check_match "that is told, with the remedy" "$said" 'shorter than a period.*--jitter'
	check_books "half periods"

	# An emulated event counter's interrupt is too slow to land in so short a loop, and a timer
	# can place only cycles there, of which a real core's loop takes an unknown number.
	if has silicon && has irq; then event=instructions:u; else event=cycles:u; fi
	record -e $event -c $period --jitter "$SHAPES" children 10000 1000
	if has exact || [ $event = instructions:u ]; then
		check_samples "with --jitter their loops weigh what they ran, in periods" \
			"$(samples period,ip,sym |
			   awk -v period=$period '$NF == "spin" { sum += $1 } END { print sum / period }')" \
			500 65
	fi
	check_equal "and it is not advised again" "$(warnings | grep -c -e --jitter)" 0
	check_books "half periods with jitter"
}

test_jitter()
{
	punctual "jitter" || return
	record -e cycles -c 1000000 --jitter "$SHAPES" loop 3e8
	periods=$(($(account 'events counted') / 1000000))
	check_samples "--jitter keeps one sample for each period" "$(accounts delivered late)" $periods 2
	# Two random points in neighbouring periods are under half a period apart one time in eight.
	# The margin is four standard deviations or a little more, for any number of periods.
	check_near "an eighth of the gaps are under half a period" "$(samples time |
		awk -v ms="$(running_ms)" -v periods=$periods '
			NR > 1 && ($1 - last) * 2000 < ms / periods { n++ }
			{ last = $1 + 0 }
			END { print n + 0 }')" $(((periods + 4) / 8)) $((12 + periods / 27))
	check_equal "with cycles, not even a timer is a doubt" "$(warnings)" ""
	check_books "jitter"
}

# The naps take as long as the loops, so the core is idle for about half of the time.
test_idle()
{
	punctual "idle" || return
	record -C 0 -e cycles taskset 1 "$SHAPES" naps 2e6 200
	check_books "a core that idles"
	check_pace "a core that idles"
	table=$(minipmu report -i "$DATA" --sort comm,sym)
	loops=$(echo "$table" | awk '$NF == "spin" { printf "%d", $1 + 0.5 }')
	# A real core counts anything from all to none of its idle cycles.
	known=$((100 * 400000000 / $(account 'events counted')))
	check_range "the loops have their share of the whole core" "$loops" \
		"$(either exact $((known - 4)) 35)" "$(either exact $((known + 4)) 100)"
	check_range "and idle has the rest" \
		"$(echo "$table" | awk -v sum="$loops" '/ swapper/ { sum += $1 } END { print sum }')" \
		"$(either exact 94 85)" 101
	has irq || check_match "in a row of its own, where a timer drops it" "$table" ' \[idle\]$'
}

test_phases()
{
	counts_user_instructions "two phases" || return
	record -e instructions:u -F 2000 "$SHAPES" phases 3e7
	check_samples "the rate holds over both phases together, within 15 %" \
		"$(accounts delivered late)" $((2 * $(running_ms))) $((3 * $(running_ms) / 10))
	check_books "two phases at a rate"

	record -e instructions:u -c $((200000 * speed)) "$SHAPES" phases 3e7
	check_near "the period holds through both phases" "$(account 'samples expected')" \
		$(($(account 'events counted') / (200000 * speed))) $((1 + $(leeway 0)))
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
