# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What the kernel and the device tree say of the board. Nothing here asks minipmu.

# The tests of these functions give them a made-up /proc and /sys under SYSTEM_ROOT.
PROC=${SYSTEM_ROOT:-}/proc
SYS=${SYSTEM_ROOT:-}/sys
TREE=$SYS/firmware/devicetree/base

# The part numbers of the kinds of core, as in c09.
core_parts()
{
	sed -n 's/^CPU part.*0x//p' "$PROC/cpuinfo" | sort -u
}

# known_core PART: its name and PMU, from Arm's manuals.
known_core()
{
	case $1 in
	c05) echo Cortex-A5 PMUv2 ;;
	c07) echo Cortex-A7 PMUv2 ;;
	c08) echo Cortex-A8 PMUv1 ;;
	c09) echo Cortex-A9 PMUv1 ;;
	c0d) echo Cortex-A12 PMUv2 ;;
	c0e) echo Cortex-A17 PMUv2 ;;
	c0f) echo Cortex-A15 PMUv2 ;;
	d03) echo Cortex-A53 PMUv3 ;;
	d04) echo Cortex-A35 PMUv3 ;;
	d05) echo Cortex-A55 PMUv3p1 ;;
	d07) echo Cortex-A57 PMUv3 ;;
	d08) echo Cortex-A72 PMUv3 ;;
	d0b) echo Cortex-A76 PMUv3p1 ;;
	*) false ;;
	esac
}

# A 64-bit kernel often runs a 32-bit system, as on the Raspberry Pi.
programs_are_64_bit()
{
	[ "$(od -A n -j 4 -N 1 -t u1 workloads/insns | xargs)" = 2 ]
}

# cells FILE: a device-tree property, a number to a line.
cells()
{
	[ ! -s "$1" ] || od -A n -v -t u1 "$1" | xargs -n 4 |
		awk '{ printf "%.0f\n", (($1 * 256 + $2) * 256 + $3) * 256 + $4 }'
}

# The folders of the enabled nodes that describe a core's PMU. Caches and buses have PMUs too.
pmu_nodes()
{
	[ -d "$TREE" ] || return 0
	cores='cortex|neoverse|c1|krait|scorpion|vulcan|thunder|denver|carmel|mongoose'
	{
		find "$TREE/" -name compatible -exec grep -l -a -E \
			"minipmu,pmu|,armv8-pmuv3|,($cores)[a-z0-9-]*-pmu" {} + | sed 's,/compatible$,,'
		# The kernel's driver may know a core that this list lacks.
		for link in "$SYS"/bus/platform/drivers/armv?-pmu/*/of_node; do
			[ ! -e "$link" ] || realpath "$link"
		done
	} | sort -u | while read -r node; do
		[ -e "$node/status" ] && ! grep -q -a '^ok' "$node/status" || echo "$node"
	done
}

# spis NODE: the shared peripheral interrupts that it names. Each is three cells, of which the
# first is 0.
spis()
{
	cells "$1/interrupts" | xargs -n 3 | awk '
		NF != 3 || $1 { other = 1 }
		{ numbers = numbers $2 "\n" }
		END { if (!other) printf "%s", numbers }'
}

# Whether several cores would raise one of the lines of NODE.
shares_a_line()
{
	[ "$(cat "$SYS/devices/system/cpu/possible")" != 0 ] || return
	if [ "$(spis "$1" | wc -l)" = 1 ]; then
		[ "$(cells "$1/interrupt-affinity" | wc -l)" != 1 ]
	else
		spis "$1" | sort | uniq -d | grep -q .
	fi
}

# What the tree gives for the overflow interrupt: no-node, none, shared or wired.
irq_wiring()
{
	wiring=no-node
	for node in $(pmu_nodes); do
		wiring=wired
		[ -e "$node/interrupts" ] || [ -e "$node/interrupts-extended" ] || wiring=none
		! shares_a_line "$node" || wiring=shared
		[ $wiring = wired ] || break
	done
	echo $wiring
}

kernel_config()
{
	zcat "$PROC/config.gz" 2>/dev/null || cat "${SYSTEM_ROOT:-}/boot/config-$(uname -r)" 2>/dev/null
}
