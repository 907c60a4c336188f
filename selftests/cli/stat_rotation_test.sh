#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The estimates of `minipmu stat`, beside programs that are hard on taking turns.

. ./stat_lib.sh

speed=$(speed_factor)
WORK=$((speed * 400000))
FIVE=instructions:u,instructions:u,instructions:u,instructions:u,instructions:u
load_module

require filter "the kernel's share is not known"
require instructions "the count is not known"

if has smp; then
	taskset 1 minipmu stat -x, -o "$TMP/apart" -e $FIVE,$FIVE \
		taskset 2 workloads/rhythms loop 20000000 $((speed * 10))
	check_near "what another CPU runs between turns is made up" \
		"$(head -n 1 "$TMP/apart" | cut -d, -f1)" $((speed * 200000000)) $((speed * 20000000))
fi

require steady "emulated CPUs count each other's instructions"

# rotate ROUNDS OPTION...: the lines of the first and last of ten events, which never run together.
# The program wakes once in two turns of 16 ms.
rotate()
{
	rounds=$1
	shift
	minipmu stat -a -x, -o - -e $FIVE,$FIVE "$@" workloads/rhythms clock $WORK "$rounds" 32100000 |
		sed -n '1p; $p'
}

# An event sees each of 400 bursts with even odds, so its standard deviation is at most 5 %.
# A real core may have three counters for the ten, which makes the odds 1 in 4 and that 9 %.
percent=$(either exact 22 40)
truth=$((400 * WORK))
for count in $(rotate 400 | cut -d, -f1); do
	check_near "an estimate is within $percent %" "$count" $truth $((truth * percent / 100))
done

# With 100 bursts it is 10 %, or 8 % where two fall in each round. A margin is twice that.
truth=$((100 * WORK))
for _ in $(seq 20); do
	rotate 100 --margin | head -n 1
done >"$TMP/runs"
check_range "nearly all of 20 margins cover the truth" \
	"$(awk -F, -v truth=$truth '$1 - $8 <= truth && truth <= $1 + $8' "$TMP/runs" | wc -l)" 14 20
check_range "and they are no wider than that takes" \
	"$(awk -F, '{ sum += $8 } END { printf "%.0f", sum / NR }' "$TMP/runs")" \
	$((truth * 12 / 100)) $((truth * $(either exact 24 45) / 100))

finish
