#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Interrupts that are not per-CPU, on a virt board whose tree was edited to name some: each is
# routed to its core, a shared one is never enabled, and a stuck one does not lock the board.

. ./lib.sh

FIRST_SPI=32
GICD_ISENABLER=0x08000100
RTC_NOW=0x09010000
RTC_ALARM=0x09010004
RTC_UNMASK=0x09010010
RTC_RAISED=0x09010018

# cells FILE: a device-tree property, a number to a line.
cells()
{
	od -A n -v -t u1 "$1" | xargs -n 4 | awk '{ print (($1 * 256 + $2) * 256 + $3) * 256 + $4 }'
}

# The GIC's numbers for the lines that the node names.
lines()
{
	cells "$node/interrupts" | awk -v first=$FIRST_SPI 'NR % 3 == 2 { print first + $1 }'
}

# cpu_of INDEX: whose that entry is, by the binding; nothing if the CPU is absent.
cpu_of()
{
	[ -e "$node/interrupt-affinity" ] || { echo "$1"; return; }
	phandle=$(cells "$node/interrupt-affinity" | sed -n "$(($1 + 1))p")
	for cpu in /sys/devices/system/cpu/cpu[0-9]*; do
		[ "$(cells "$cpu/of_node/phandle")" != "$phandle" ] || echo "${cpu##*cpu}"
	done
}

# Both of these print LINE:CPU for each of our lines.
wanted_routes()
{
	index=0
	for line in $(lines); do
		cpu_of $index | sed "s/^/$line:/"
		index=$((index + 1))
	done | sort | xargs
}

routes()
{
	sed -n 's/^ *\([0-9]*\):.* \([0-9]*\) Level *minipmu$/\1 \2/p' /proc/interrupts |
		while read -r irq line; do
			echo "$line:$(cat "/proc/irq/$irq/effective_affinity_list")"
		done | sort | xargs
}

# enabled LINE: 1 or 0, from the GIC itself.
enabled()
{
	echo $(($(devmem $((GICD_ISENABLER + 4 * ($1 >> 5)))) >> ($1 & 31) & 1))
}

# Until close_meter, sample every CPU.
open_meter()
{
	rm -f "$TMP/gate"
	mkfifo "$TMP/gate"
	minipmu record -a -e cycles -c 1000000 -o "$TMP/data" -- cat "$TMP/gate" 2>"$TMP/log" &
	recorder=$!
	exec 3>"$TMP/gate"
}

close_meter()
{
	workloads/insns
	exec 3>&-
	wait "$recorder"
	check_range "sampling went on meanwhile" "$(minipmu script -i "$TMP/data" -F ip | wc -l)" 1 1000000
}

# set_online 0|1: the last CPU.
set_online()
{
	echo "$1" >"/sys/devices/system/cpu/cpu$(($(nproc --all) - 1))/online"
}

test_routing()
{
	wanted=$(wanted_routes)
	note "the tree asks for $wanted"
	check_equal "the tree has a line for each CPU" "$(echo "$wanted" | wc -w)" "$(nproc)"
	load_module
	open_meter
	check_equal "each line is routed to its CPU" "$(routes)" "$wanted"
	check_equal "and was enabled to test it" "$(enabled "${wanted%%:*}")" 1
	set_online 0
	set_online 1
	check_equal "the routes survive hotplug" "$(routes)" "$wanted"
	close_meter

	unload_module
	check_equal "unloading frees the lines" "$(routes)" ""
	set_online 0
	load_module
	open_meter
	set_online 1
	check_equal "a CPU that was offline at load gets its line" "$(routes)" "$wanted"
	close_meter
}

test_borrowed_lines()
{
	before=$(grep -c arm-pmu /proc/interrupts)
	load_module
	open_meter
	check_equal "the kernel's driver keeps its lines" "$(grep -c arm-pmu /proc/interrupts)" "$before"
	check_equal "and we ask for none" "$(routes)" ""
	close_meter
}

test_shared_line()
{
	load_module
	open_meter
	check_equal "a shared line is not requested" "$(routes)" ""
	close_meter
	check_equal "nor was it ever enabled" "$(enabled "$(lines | head -n 1)")" 0
}

# An alarm that is never acknowledged holds the clock's line high.
raise_line()
{
	devmem $RTC_UNMASK 32 1
	# More than once, as the second may change between the read and the write.
	for _ in 1 2 3; do
		devmem $RTC_ALARM 32 "$(devmem $RTC_NOW)"
	done
	check_equal "the line is raised" $(($(devmem $RTC_RAISED))) 1
}

test_stuck_line()
{
	raise_line
	load_module
	check_match "check says that it is stuck" "$(minipmu check --json)" '"interrupt": "stuck"'
	fired=$(grep minipmu /proc/interrupts)
	open_meter
	close_meter
	check_equal "it fires no more" "$(grep minipmu /proc/interrupts)" "$fired"
	check_equal "being off at the GIC" "$(enabled "$(lines)")" 0
	devmem $RTC_UNMASK 32 0
}

require spi "the tree was not edited to name any"
node=$(find /proc/device-tree/ -name pmu)

if has borrow; then
	test_borrowed_lines
elif has stuck-line; then
	test_stuck_line
elif [ "$(lines | sort -u | wc -l)" = 1 ]; then
	test_shared_line
else
	test_routing
fi
finish
