#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The bus above the PMU is awake while any meter is open, and only then. On TI's chips the CPUs
# are also kept out of retention.

. ./lib.sh
. ./board_lib.sh

pmu_device()
{
	node=$(realpath "$(pmu_nodes | head -n 1)")
	for device in /sys/bus/platform/devices/*; do
		[ "$(realpath "$device/of_node" 2>/dev/null)" != "$node" ] || echo "$device"
	done
}

require pm-bus "the PMU is not under a bus that idles"

# The bus's state and, if the kernel has idle states, the latency that they must keep to.
cat >"$TMP/state" <<-EOT
	#!/bin/sh
	status=\$(cat $(pmu_device)/../power/runtime_status)
	[ ! -e /dev/cpu_dma_latency ] || latency=\$(od -A n -N 4 -t d4 /dev/cpu_dma_latency)
	echo "\$status" \${latency:-none}
EOT
chmod +x "$TMP/state"

# measuring COMMAND...
measuring()
{
	minipmu stat -e cycles -o /dev/null -- "$@"
}

# check_idle DESCRIPTION: a parent is suspended from a workqueue, a moment after its child.
check_idle()
{
	sleep 0.3
	check_equal "$1" "$("$TMP/state")" "$idle"
}

unload_module
sleep 0.3
latency=$("$TMP/state" | cut -d ' ' -f 2)
idle="suspended $latency"
awake="active $latency"
if [ "$latency" != none ] && grep -q -E 'ti,(omap[34]|am33xx)' /proc/device-tree/compatible; then
	check "no one else asks for zero latency" [ "$latency" -gt 0 ]
	awake="active 0"
fi

check_idle "idle without the module"
load_module
check_idle "idle after the self-test"
check_equal "idle with the device open, but no meter" "$("$TMP/state" </dev/minipmu)" "$idle"
check_equal "awake while counting" "$(measuring "$TMP/state")" "$awake"
check_idle "idle afterwards"
check_equal "awake while sampling" \
	"$(minipmu record -e cycles -c 1000000 -o "$TMP/data" -- "$TMP/state" 2>/dev/null)" "$awake"
check_equal "still awake when the second of two meters has closed" \
	"$(measuring sh -c "minipmu stat -e cycles -o /dev/null true; sleep 0.3; $TMP/state")" "$awake"
# shellcheck disable=SC2016
measuring sh -c 'kill -9 $PPID' 2>/dev/null
check_idle "idle after a meter's owner is killed"

unload_module
check_idle "idle after unloading"
check_equal "with the PMU's runtime PM off again" "$(cat "$(pmu_device)/power/runtime_status")" unsupported
load_module
check_equal "and awake again after loading again" "$(measuring "$TMP/state")" "$awake"
finish
