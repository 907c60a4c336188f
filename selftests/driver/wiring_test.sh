#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The overflow interrupt as the kernel sees it: it arrives on each core, each line is routed to its
# core, a shared one is never enabled, and a stuck one does not lock the board.

. ./lib.sh
. ./board_lib.sh

FIRST_SPI=32
# The registers of QEMU's virt boards.
GICD_ISENABLER=0x08000100
RTC_NOW=0x09010000
RTC_ALARM=0x09010004
RTC_UNMASK=0x09010010
RTC_RAISED=0x09010018

# The SPIs that the tree names.
lines()
{
	for node in $(pmu_nodes); do spis "$node"; done
}

# cpu_of INDEX: of whose that entry of $node is, by the binding; nothing if the CPU is absent.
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
	for node in $(pmu_nodes); do
		index=0
		for line in $(spis "$node"); do
			cpu_of $index | sed "s/^/$line:/"
			index=$((index + 1))
		done
	done | sort | xargs
}

# A controller in front of the GIC, as on OMAP4 and i.MX6, numbers the SPIs from 0.
routes()
{
	awk -v first=$FIRST_SPI '$NF == "minipmu" && /GIC|WUGEN|GPC/ {
		print $1 + 0, $(NF - 2) - (/GIC/ ? first : 0)
	}' /proc/interrupts |
		while read -r irq line; do
			echo "$line:$(cat "/proc/irq/$irq/effective_affinity_list")"
		done | sort | xargs
}

# check_enabled DESCRIPTION SPI 1|0: by the GIC itself, whose address only a virt board has there.
check_enabled()
{
	needs "$1" rig "it reads the emulated GIC's registers" || return
	set -- "$1" $((FIRST_SPI + $2)) "$3"
	check_equal "$1" $(($(devmem $((GICD_ISENABLER + 4 * ($2 >> 5)))) >> ($2 & 31) & 1)) "$3"
}

# arrivals CPU: how many of the PMU's interrupts the kernel has taken there.
arrivals()
{
	awk -v cpu="CPU$1" '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == cpu) column = i + 1 }
		/arm-pmu|minipmu/ { sum += $column }
		END { printf "%.0f\n", sum }' /proc/interrupts
}

# The loop is 50 periods long on the widest core. An emulator's host may merge most of them.
test_arrival()
{
	load_module
	for cpu in $(sed -n 's/^processor.*: //p' /proc/cpuinfo | xargs); do
		before=$(arrivals "$cpu")
		taskset -c "$cpu" minipmu record -C "$cpu" -e cycles -c 1000000 -o "$TMP/data" -- \
			workloads/insns 200000000 2>"$TMP/log"
		check_range "overflows interrupt CPU $cpu" $(($(arrivals "$cpu") - before)) \
			"$(either steady 40 5)" 100000
	done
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
	check_range "the tree has up to a line for each CPU" "$(echo "$wanted" | wc -w)" 1 "$(nproc)"
	load_module
	open_meter
	check_equal "each line is routed to its CPU" "$(routes)" "$wanted"
	check_enabled "and was enabled to test it" "${wanted%%:*}" 1
	if has hotplug; then
		set_online 0
		set_online 1
		check_equal "the routes survive hotplug" "$(routes)" "$wanted"
	fi
	close_meter

	unload_module
	check_equal "unloading frees the lines" "$(routes)" ""
	needs "routes and hotplug" hotplug "a CPU is taken offline" || return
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
	check_enabled "nor was it ever enabled" "$(lines | head -n 1)" 0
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
	check_enabled "being off at the GIC" "$(lines)" 0
	devmem $RTC_UNMASK 32 0
}

! needs "arrival" irq "none is expected" || test_arrival
require spi "the rest is about such lines"

if has borrow; then
	test_borrowed_lines
elif has stuck-line; then
	test_stuck_line
elif [ "$(irq_wiring)" = shared ]; then
	test_shared_line
else
	test_routing
fi
finish
