#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What `minipmu stat` makes of each event on this board.

. ./stat_lib.sh
. ./board_lib.sh

load_module

# line EVENT: its line of -x, output.
line()
{
	minipmu stat -x, -o - -e "task-clock,$1" workloads/insns 1000000 | tail -n 1
}

part=$(core_parts | head -n 1)

# Three at a time, so that none has to wait for a turn.
minipmu list --json | sed -n 's/.*"name": "\([^"]*\)".*/\1/p' >"$TMP/names"
xargs -n 3 <"$TMP/names" | while read -r names; do
	minipmu stat -x, -o - -e "task-clock $names" workloads/insns 1000 | tail -n +2
done >"$TMP/all"
check_range "list has this core's events" "$(wc -l <"$TMP/names")" 8 400
check_equal "stat takes every name that list prints" \
	"$(cut -d, -f3 "$TMP/all")" "$(cat "$TMP/names")"

# On silicon `instructions` always counts. On a Cortex-A9 it is event 0x68, which QEMU lacks.
silent=nothing
has silicon || has instructions || silent='instructions|INST_RETIRED'
has silicon || [ "$part" != c09 ] || silent='instructions|INST_RENAMED'
# With two kinds of core, the program may run on the one that lacks an event.
if has events && [ "$(core_parts | wc -l)" = 1 ]; then excused=$silent; else excused='[^,]*'; fi
check_equal "each counts, or says why not" "$(grep -v -E -e '^[0-9.]+,' -e '^<not supported>,' \
	-e "^<not counted>,,($excused),.*\(.+\)$" "$TMP/all")" ""

check_match "ref-cycles is not supported" "$(line ref-cycles)" '^<not supported>,,ref-cycles,0,'
check_refused "with nothing left, the command never starts" '<not supported>' -e ref-cycles
if known_core "$part" >/dev/null; then
	check_match "a number that the core lacks is no count" "$(line r3fe)" '^<not supported>'
else
	check_match "an unknown core takes any number" "$(line rfe)" '^[0-9]+,,rfe,'
fi
check_match "cycles count" "$(line cycles)" '^[1-9][0-9]+,,cycles,[1-9][0-9]*,100.00,[0-9.]+,GHz$'

case $part in
c08 | c09) check_match "bus-cycles is not supported" "$(line bus-cycles)" '^<not supported>,' ;;
esac

if has filter; then
	check_match ":u counts" "$(line cycles:u)" '^[1-9][0-9]+,,cycles:u,'
else
	check_refused ":u is refused with the reason" \
		'cannot count user and kernel mode apart' -e cycles:u
fi

run workloads/insns
note "$said"
check_equal "the default events succeed" $status 0
for event in task-clock context-switches cpu-migrations page-faults cycles; do
	check_match "they include $event" "$said" "^ +[0-9][0-9,.]* +(msec )?$event +#"
done

if ! has events; then
	check_match "dead counters are not counted" "$said" '<not counted> +instructions +\[1\]'
	check_match "with the reason" "$said" '\[1\] .*self-test.*minipmu check'
	check_refused "dead counters alone are refused" '<not counted>.*self-test' -e instructions
elif [ "$silent" != nothing ]; then
	check_match "zero instructions are not counted" "$said" '<not counted> +instructions +\[1\]'
	check_match "with the reason" "$said" '\[1\] the counter stayed at zero'
else
	check_match "instructions come with their rate" "$said" \
		'instructions +# +[0-9.]+ insn per cycle'
fi

require instructions "event 0x08 does not count"
require steady "emulated CPUs count each other's instructions"
check_range "r08 counts instructions" "$(count r08 workloads/insns)" \
	$((10000000 - $(miscount 10000000))) 12000000

finish
