#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What detect.sh expects of real boards, given their trees from Debian's kernel and a made-up /proc.

. ../lib/lib.sh

DTBS=$(../qemu/fetch kernel 6.1 arm)/dtbs
root=$TMP/root tree=$TMP/root/sys/firmware/devicetree/base

# put FILE TEXT: under the made-up root.
put()
{
	mkdir -p "$(dirname "$root/$1")"
	printf '%b\n' "$2" >"$root/$1"
}

# The paths of the nodes that have "pmu" in a compatible, whatever they are, and of their parents.
likely_nodes()
{
	dtc -q -I dtb -O dts "$1" | awk '
		/ {$/ { depth++; path[depth] = depth == 1 ? "" : path[depth - 1] "/" $1 }
		/^\t*};$/ { depth-- }
		/compatible = .*pmu/ { print path[depth] "\n" path[depth - 1] "/" }' | sort -u
}

# board TREE PART CPUS: silicon, under a 32-bit kernel with tracepoints and its own PMU driver.
board()
{
	local dtb node property

	dtb=$(find "$DTBS/" -name "$1.dtb")
	rm -rf "$root"
	for node in $(likely_nodes "$dtb"); do
		mkdir -p "$tree$node"
		for property in $(fdtget -p "$dtb" "$node"); do
			printf '%b' "$(fdtget -t bx "$dtb" "$node" "$property" |
				       sed -E 's/([0-9a-f]+) ?/\\x\1/g')" >"$tree$node/$property"
		done
	done
	put proc/cpuinfo "CPU part\t: 0x$2"
	put proc/cmdline ''
	put proc/version ''
	put proc/kallsyms 'c0100000 T for_each_kernel_tracepoint\nc0100100 T stack_trace_save'
	put sys/devices/system/cpu/online "$3"
	put sys/devices/system/cpu/possible "$3"
	put sys/bus/event_source/devices/armv7_cortex/type 8
}

# expect DESCRIPTION "[-]FEATURE..." [STATEMENT...]
expect()
{
	local found word verdict=()

	found=$(env -C "$TMP" SYSTEM_ROOT="$root" PATH="$TMP:$PATH" ./detect.sh "${@:3}" 2>&1)
	for word in $2; do
		word=${word#-}
		[[ " $found " = *" $word "* ]] || word=-$word
		verdict+=("$word")
	done
	check_equal "$1" "${verdict[*]}" "$2"
}

# program NAME OUTPUT
program()
{
	printf '#!/bin/sh\necho %s\n' "$2" | install -D /dev/stdin "$TMP/$1"
}

cp ../runner/detect.sh ../lib/board_lib.sh "$TMP"
program uname armv7l
program probes/stale_code 500
program workloads/insns ''

board am335x-boneblack c08 0
expect "BeagleBone" "arm silicon -emulated steady -exact instructions -filter irq pm-bus -spi -smp"
expect "its kernel" "borrow -own tracepoints stacktrace -cpu-pm"
expect "what its owner states" "-irq -events -instructions -kernel-events lockdown" \
	-irq -events lockdown

board omap4-panda c09 0-1
expect "PandaBoard" "events -instructions -filter -irq pm-bus -spi smp"
board omap4-panda-es c09 0-1
expect "PandaBoard ES" "irq spi pm-bus"

board imx6q-sabrelite c09 0-3
expect "i.MX6 Quad" "-irq spi borrow kernel-events -pm-bus"
: >"$tree/pmu/secure-reg-access"
expect "with secure-reg-access" "events -kernel-events"
board imx6q-sabrelite c09 0
expect "one core has that line to itself" "irq"

board bcm2836-rpi-2-b c07 0-3
expect "Raspberry Pi 2" "irq -spi filter -pmuv3"
put proc/kallsyms 'c0100000 T cpu_pm_enter'
expect "a kernel without tracepoints" "-tracepoints -stacktrace cpu-pm irq"
rm -r "$root/sys/bus"
expect "an owned one does not" "own -borrow irq"
put "${tree#"$root"}/arm-pmu/status" disabled
expect "a disabled node gives none" "-irq"

board exynos5422-odroidxu4 c07 0-7
expect "Odroid XU4, with two nodes and a power unit that is also called pmu" "irq spi"

board bcm2711-rpi-4-b d08 0-3
expect "Raspberry Pi 4, borrowed from a 32-bit PMUv3 driver" "arm pmuv3 -irq"
program uname aarch64
expect "under a 64-bit kernel" "arm64 pmuv3 irq spi -pm-bus"
put proc/cmdline irqchip.gicv3_pseudo_nmi=1
put proc/interrupts GICv2
expect "whose GIC has no pseudo-NMIs" "irq"
put proc/interrupts GICv3
expect "a GIC that has them" "-irq"

program probes/stale_code 0
program probes/speed 1000
expect "an emulator" "emulated -silicon -steady"
program probes/stale_code '; exit 1'
expect "a probe that cannot run excuses nothing" "silicon -emulated"
finish
