# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For run.sh: what the report says of the board, as comments, so that the whole is still KTAP.

. ./board_lib.sh

# section TITLE COMMAND...
section()
{
	echo "# == $1"
	shift
	"$@" 2>&1 | tr '\0' '\n' | awk '{ print "# " $0 }'
}

describe_pmu_nodes()
{
	for node in $(pmu_nodes); do
		echo "${node#"$TREE"}: $(tr '\0' ' ' <"$node/compatible")"
		for property in "$node"/*; do
			case ${property##*/} in
			compatible | name) ;;
			*) echo "  ${property##*/} $(cells "$property" | xargs)" ;;
			esac
		done
	done
}

describe_power()
{
	cd /sys/devices/system/cpu && grep -s '' online cpufreq/policy*/scaling_governor \
		cpufreq/policy*/scaling_m??_freq cpu0/cpuidle/state*/name \
		../clocksource/*/current_clocksource ../clockevents/*/current_device
}

describe_driver()
{
	[ ! -d /sys/module/minipmu ] || rmmod minipmu
	insmod "$MODULES/minipmu.ko" && bin/minipmu check --json
}

# The driver comes last, so that the rest is on the disk if loading it stops the board.
describe_board()
{
	section version bin/minipmu --version
	section kernel cat /proc/version /proc/cmdline
	section system grep -h -s -e PRETTY_NAME -e MemTotal /etc/os-release /proc/meminfo
	section "one size in pages and in kB" grep -h -E '^(VmSize|[0-9])' /proc/$$/statm /proc/$$/status
	section board cat "$TREE/model" "$TREE/compatible"
	section cpuinfo grep -v '^Serial' /proc/cpuinfo
	section "PMU nodes" describe_pmu_nodes
	section "the kernel's PMUs" ls /sys/bus/event_source/devices
	section "clocks and idle states" describe_power
	section "instructions in a microsecond" probes/speed nops
	section "stale instructions in 1,000" probes/stale_code
	section interrupts cat /proc/interrupts
	section "kernel configuration" kernel_config
	section "dmesg before" dmesg
	sync
	section "minipmu check" describe_driver
}
