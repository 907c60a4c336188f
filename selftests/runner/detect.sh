#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# detect.sh [-FEATURE | FEATURE]...: print the words of ./features that this board should have.
#
# The evidence never comes from minipmu, and what a board should have is taken to work, so that a
# dead counter or interrupt fails the tests. The arguments are what the owner knows better.

. ./board_lib.sh

stated=" $* "
features=

has()
{
	case " $features " in *" $1 "*) true ;; *) false ;; esac
}

# feature WORD EVIDENCE...
feature()
{
	word=$1
	shift
	case $stated in
	*" -$word "*) return ;;
	*" $word "*) ;;
	*) "$@" || return 0 ;;
	esac
	features="$features${features:+ }$word"
}

lacks()
{
	! has "$1"
}

# built_with OPTION SYMBOL: a kernel may lack either its configuration or its symbols.
built_with()
{
	kernel_config | grep -q "^CONFIG_$1=y" || grep -q -s " $2\$" "$PROC/kallsyms"
}

# If the probe cannot run, this is taken for silicon, where more is asked of the driver.
runs_stale_code()
{
	[ "$(probes/stale_code)" != 0 ]
}

# An emulator that counts instructions gives each the same time.
times_by_instruction()
{
	has emulated && tight=$(probes/speed tight) && nops=$(probes/speed nops) &&
		[ $((100 * tight / nops)) -ge 95 ] && [ $((100 * tight / nops)) -le 105 ]
}

counts_instructions()
{
	has events || return
	if has silicon; then ! core_parts | grep -q c09; else times_by_instruction; fi
}

is_steady()
{
	has silicon || { has instructions && lacks smp; }
}

is_armv8()
{
	has arm64 || grep -q -E '^(Features.* crc32|CPU part.*0xd)' "$PROC/cpuinfo"
}

has_filter()
{
	! core_parts | grep -q 'c0[589]'
}

# The property opens the counters to user mode. Only firmware can open them to the kernel.
counts_in_kernel()
{
	has events || return
	for node in $(pmu_nodes); do
		has arm64 || [ ! -e "$node/secure-reg-access" ] || return
	done
}

finds_callers()
{
	built_with STACKTRACE stack_trace_save || built_with ARM_UNWIND unwind_table_add
}

kernel_drives_pmu()
{
	echo "$SYS"/bus/event_source/devices/* | grep -q '/armv[789][^/]*\( \|$\)'
}

perf_runs()
{
	has borrow && perf version >/dev/null 2>&1
}

# Documentation/boards.md has the two cases in which a good interrupt cannot be borrowed.
irq_can_arrive()
{
	[ "$(irq_wiring)" = wired ] || return
	has borrow || return 0
	! { has arm && has pmuv3; } &&
		! { grep -q -E 'gicv3_pseudo_nmi=(1|y|on)' "$PROC/cmdline" &&
		    grep -q GICv3 "$PROC/interrupts"; }
}

names_spis()
{
	for node in $(pmu_nodes); do spis "$node"; done | grep -q .
}

is_under_idling_bus()
{
	node=$(pmu_nodes | head -n 1)
	[ -n "$node" ] && [ ! -e "${node%/*}/ti,no-idle" ] &&
		grep -q -s -a -E 'simple-pm-bus|ti,sysc' "${node%/*}/compatible"
}

runs_guests()
{
	[ -w /dev/kvm ] && programs_are_64_bit
}

rehearses_hibernation()
{
	[ -e "$SYS/power/pm_test" ] && grep -q -s disk "$SYS/power/state"
}

case $(uname -m) in armv7*) feature arm true ;; *) feature arm64 true ;; esac
feature silicon runs_stale_code
feature emulated lacks silicon
feature smp grep -q '[-,]' "$SYS/devices/system/cpu/online"
feature hotplug test -w "$SYS/devices/system/cpu/cpu1/online"

feature cycles true
feature events has cycles
feature kernel-events counts_in_kernel
feature instructions counts_instructions
feature steady is_steady
feature pmuv3 is_armv8
feature filter has_filter

feature tracepoints built_with TRACEPOINTS for_each_kernel_tracepoint
feature stacktrace finds_callers
feature cpu-pm built_with CPU_PM cpu_pm_enter
feature compat built_with COMPAT __arm64_compat_sys_execve
feature user-sysctl test -e "$PROC/sys/kernel/perf_user_access"
feature namespaces test -e "$PROC/self/ns/user" -a -e "$PROC/self/ns/pid"
feature seccomp grep -q -s ^Seccomp "$PROC/self/status"
feature apparmor grep -q -s Y "$SYS/module/apparmor/parameters/enabled"
feature debug test -e "$SYS/kernel/debug/failslab"
feature rt grep -q PREEMPT_RT "$PROC/version"
feature kvm runs_guests
feature pm-test rehearses_hibernation

feature borrow kernel_drives_pmu
feature own lacks borrow
feature perf perf_runs
feature irq irq_can_arrive
feature spi names_spis
feature pm-bus is_under_idling_bus

# Only the owner can know these.
feature exact false
feature lockdown false
feature stuck-line false
echo "$features"
