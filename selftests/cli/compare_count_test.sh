#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# compare_count_test.sh [SECTION...]: `minipmu compare` on programs of known length.

. ./lib.sh

require steady "the runs must be alike"
load_module

N=$((10000000 * $(speed_factor)))
USUAL="workloads/insns $N"
SLOWER="workloads/insns $((N * 103 / 100))"
BASE=$TMP/base.json

# ends DESCRIPTION STATUS ARGUMENT...: sets $said.
ends()
{
	what=$1 wanted=$2
	shift 2
	said=$(minipmu compare "$@" 2>&1)
	status=$?
	note "$said"
	check_equal "$what" $status "$wanted"
}

# check_gate OPTION...: those are for --save.
check_gate()
{
	ends "a baseline is saved" 0 --save "$BASE" "$@" "$USUAL"
	ends "the gate passes the same program" 0 --baseline "$BASE" --limit 1% "$USUAL"
	ends "and fails one that is 3 % slower" 3 --baseline "$BASE" --limit 1% "$SLOWER"
}

gate()
{
	check_gate -r 20
}

pairs()
{
	ends "three commands are compared" 0 "$USUAL" "$USUAL" "$SLOWER"
	check_match "the copy is the same" "$(echo "$said" | grep -m 1 ^cycles)" 'same within 1%$'
	check_match "the other is slower" "$said" '^cycles .* [23]\.[0-9]% slower$'
	# An ARMv8 core says which events it has, and an emulated one has few.
	ends "events that do not fit together are refused" 1 -e "$(either pmuv3 \
		r0,r0:u,r0:k,r8,r8:u,r8:k,r11,r11:u,r11:k r1,r2,r3,r4,r5,r6,r7,r9,r10)" true true
	check_match "for want of counters" "$said" "too few counters"
}

regions()
{
	known="workloads/regions known"
	ends "regions are saved" 0 -r 20 --regions --save "$BASE" "$known parse 1000000 10"
	ends "the same region passes" 0 --baseline "$BASE" "$known parse 1000000 10"
	ends "one that is 3 % slower fails" 3 --baseline "$BASE" "$known parse 1030000 10"
	check_range "its value is the total of its calls" \
		"$(echo "$said" | awk '$1 == "parse" && $2 == "cycles" { print $4 }' | tr -d ,)" \
		"$(either exact 10300000 2500000)" "$(either exact 10500000 50000000)"
	ends "one that was renamed does not pass" 5 --baseline "$BASE" "$known read 1000000 10"
	ends "nor does a name that no region has" 1 --region pars --limit 1% \
		"$known parse 1000 1" "$known parse 1000 1"
	ends "nor a program without regions" 1 --regions --limit 1% true true
	ends "an unmatched end is a doubt" 5 --regions "workloads/regions mistakes" true
	ends "one region of two can be chosen" 0 --region a --limit 1% \
		"$known a 1000000 1; $known b 1000000 1" "$known a 1000000 1; $known b 2000000 1"
	check_equal "and is shown alone" "$(echo "$said" | grep -o '^[ab] ' | uniq)" "a "
}

# Interrupts take 12 % of the core, and so add 13.6 % to a count that includes the kernel.
load()
{
	needs "under a load of interrupts" test-build "the load is a module of it" || return
	ends "a baseline is saved in quiet" 0 -r 20 --save "$TMP/quiet.json" "$USUAL"
	insmod "$MODULES/hog_handlers.ko" every_ns=250000 irq_ns=30000
	ends "a new load is no regression" 4 --baseline "$TMP/quiet.json" "$USUAL"
	check_range "and is measured" \
		"$(echo "$said" | sed -n 's/.*interrupts add \([0-9.]*\)%.*/\1/p')" 13 25
	check_gate
	ends "interleaved, the same program passes" 0 --limit 1% "$USUAL" "$USUAL"
	ends "and the slower fails" 3 --limit 1% "$USUAL" "$SLOWER"
	rmmod hog_handlers
	ends "a load that has gone hides no regression" 4 --baseline "$BASE" "$SLOWER"
}

[ $# != 0 ] || set -- gate pairs regions load
for section; do
	"$section"
done
finish
