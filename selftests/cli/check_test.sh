#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# check_test.sh [INTERRUPT]: `minipmu check` is right about this board, and stat and record bear it
# out. INTERRUPT is the state to expect where the device tree was edited.

. ./lib.sh
. ./board_lib.sh

INSTRUCTIONS=40000000
PERIOD=1000000
scope=

# What is known of the emulated boards: core, PMU, event counters, interrupt.
known_board()
{
	case $MINIPMU_BOARD in
	a8) echo Cortex-A8 PMUv1 4 silent ;;
	a9 | a9-smp | a9-secure) echo Cortex-A9 PMUv1 6 silent ;;
	imx6) echo Cortex-A9 PMUv1 6 shared ;;
	pi2) echo Cortex-A7 PMUv2 4 silent ;;
	a15 | a15-smp) echo Cortex-A15 PMUv2 6 works ;;
	v8-32) echo Cortex-A57 PMUv3p5 6 works ;;
	a53 | a53-smp) echo Cortex-A53 PMUv3 6 works ;;
	acpi) echo Cortex-A53 PMUv3 6 no-node ;;
	max) echo unknown PMUv3p5 6 works ;;
	esac
}

# survey [PREFIX...]: run both forms of check, for value and found.
survey()
{
	text=$("$@" minipmu check)
	status=$?
	json=$("$@" minipmu check --json)
	[ $? = $status ] || status="not the same with --json"
}

# value KEY: what the cores have for it; several words if they differ.
value()
{
	echo "$json" | sed -n "s/^ *\"$1\": \"\\?\\([^\",]*\\).*/\\1/p" | sort -u | xargs
}

# list KEY: the members of its arrays, joined by commas.
list()
{
	echo "$json" | tr -d ' \n' | grep -o "\"$1\":[^]]*" | cut -d [ -f 2 | xargs | tr ' ' ,
}

# found DESCRIPTION STATUS FINDING WORDS
found()
{
	check_match "$1" "$status $(value id) " "^$2 (.* )?$3 "
	check_match "$1, in words" "$(echo "$text" | tr -s '\n ' ' ')" "$4"
}

test_refusal_to_load()
{
	check_match "the module refuses to load" "$(insmod "$MODULES/minipmu.ko" 2>&1)" "No such device"
	check_match "and says why" "$(dmesg)" "minipmu: .*[Nn]o .*PMU"
	survey
	found "check points to that" 1 not-loaded "no PMU.*dmesg"
}

# Whatever the board, the tree says what to expect, and the owner whether a named line is dead.
test_interrupt()
{
	interrupt=$(irq_wiring)
	[ "$interrupt" != wired ] || interrupt=$(either irq works 'silent|stuck|unavailable')
	check_match "the interrupt is as the device tree promises" "$(value interrupt)" "^($interrupt)\$"
	has irq || found "its lack is explained" "$verdict" "irq-($interrupt)" "timer paces.*Remedy"
}

test_cores()
{
	check_equal "every CPU is covered" "$(list cpus | tr , '\n' | sort -n | xargs)" \
		"$(sed -n 's/^processor.*: //p' /proc/cpuinfo | xargs)"
	for part in $(core_parts); do
		known_core "$part" >"$TMP/known" || continue
		read -r name pmu <"$TMP/known"
		check_match "the $name is named" "$(value name)" "$name( |\$)"
		# QEMU's newest core calls itself a Cortex-A57 in 32-bit code.
		check_match "with its PMU" "$(value pmu)" "$pmu$(either emulated '' '( |$)')"
	done
}

test_identity()
{
	require rig "only the emulated boards are known in every detail"
	known_board >"$TMP/known"
	read -r name pmu counters interrupt <"$TMP/known"
	interrupt=${1:-$interrupt}

	check_equal "the core" "$(value name | cut -d ' ' -f 1) $(value pmu)" "$name $pmu"
	check_equal "its interrupt" "$(value interrupt)" "$interrupt"

	# Given one line for all cores, the kernel's driver takes CPU 0 alone.
	case $(either borrow borrowed owned)/$interrupt in
	borrowed/shared) modes="borrowed owned" usable="$((counters - 1)) $counters" ;;
	borrowed/*) modes=borrowed usable=$((counters - 1)) ;;
	owned/*) modes=owned usable=$counters ;;
	esac
	check_equal "who holds the PMU" "$(value mode)" "$modes"
	check_equal "its counters" "$(value usable_counters) of $(value counters)" \
		"$(either events "$usable" 0) of $counters"
}

test_verdict()
{
	check_equal "the exit status" "$status" "$verdict"
	check_match "the PMU is held as the kernel left it" "$(value mode)" "^$(either borrow borrowed owned)"
	check_equal "cycles" "$(value cycles_count)" true
	check_equal "events" "$(value events_count)" "$(either events true false)"
	check_equal "mode filters" "$(value mode_filter)" "$(either filter true false)"
}

test_reads()
{
	if has arm && has pmuv3 && has borrow; then
		check_equal "reads are not direct" "$(value direct_reads)" false
		found "because of borrowing" "$verdict" reads-borrowed initcall_blacklist=
		return
	fi
	check_equal "reads are direct" "$(value direct_reads)" true
	chmod 666 /dev/minipmu
	survey as_user
	check_equal "and without privilege" "$(value direct_reads)" "$(either pmuv3 true false)"
	has pmuv3 && return

	found "for want of the parameter" "$verdict" reads-need-parameter user_access=1
	load_module user_access=1
	chmod 666 /dev/minipmu
	survey as_user
	check_equal "that remedy works" "$(value direct_reads)" true
}

# count EVENT: over the workload.
count()
{
	minipmu stat -x , ${scope:+"$scope"} -e "$1" -- workloads/insns $INSTRUCTIONS 2>&1 | grep ",$1," | cut -d , -f 1
}

# No core retires more than ten instructions in a cycle, and starting a program costs under 5 M.
test_measuring()
{
	least=$(either exact $INSTRUCTIONS $((INSTRUCTIONS / 10)))
	most=$(either exact $((INSTRUCTIONS + 5000000)) $((INSTRUCTIONS * 1000)))
	check_range "stat counts cycles" "$(count cycles)" "$least" "$most"

	minipmu record ${scope:+"$scope"} -e cycles -c $PERIOD -o "$TMP/data" -- \
		workloads/insns $INSTRUCTIONS 2>"$TMP/log"
	check_range "record takes samples" "$(minipmu script -i "$TMP/data" -F ip | wc -l)" \
		"$(either exact $((least / PERIOD - 1)) 1)" $((most / PERIOD))
}

test_no_threads()
{
	found "only CPUs can be measured" "$verdict" no-threads "no tracepoints.*Use -a"
	check_match "stat says the same" "$(minipmu stat -e cycles true 2>&1)" "no tracepoints"
	scope=-a
}

test_dead_events()
{
	found "dead events are a fault" 1 "events-need-[a-z-]*" "secure-reg-access.*DBGEN"
	check_equal "secure-reg-access is seen if it is there" "$(value secure_reg_access)" \
		"$(find /proc/device-tree/ -name secure-reg-access | grep -q . && echo true || echo false)"

	output=$(minipmu stat -e cycles,r08 -- workloads/insns 2>&1)
	check_match "stat gives no number for them" "$output" "<not [a-z]*> *r08"
	check_match "but the reason" "$output" "minipmu check"
	output=$(minipmu record -e r08 -c $PERIOD -o "$TMP/data" -- workloads/insns 2>&1)
	check_match "record refuses them" "$? $(echo "$output" | tr '\n' ' ')" "^[1-9].*minipmu check"
}

test_access()
{
	chown 0:0 /dev/minipmu
	chmod 600 /dev/minipmu
	survey as_user
	found "the device is not permitted" 1 not-permitted "not permitted.*group"
	chmod 666 /dev/minipmu
	survey as_user
	found "a user's limits" "$verdict" unprivileged CAP_PERFMON
	chmod 600 /dev/minipmu
	mv /dev/minipmu /dev/minipmu.away
	survey
	mv /dev/minipmu.away /dev/minipmu
	found "the device is missing" 1 no-device mknod
}

test_pinned()
{
	has perf || { skip "perf pins the PMU" perf "there is none to do so"; return; }
	survey perf stat -o /dev/null -C 0 -e cycles:D --
	check_equal "perf pins the PMU" "$(value ok) $(value id | grep -o pinned)" "false pinned"

	unload_module
	survey perf stat -o /dev/null -C 0 -e cycles:D -- \
		sh -c "[ -e /dev/minipmu ] || insmod $MODULES/minipmu.ko; \"\$@\"" sh
	check_match "loaded meanwhile, that CPU is not tested" "$(value cycles_count)" ^null
	survey
	check_equal "until perf lets go" "$status $(value cycles_count)" "$verdict true"
}

test_offline()
{
	has hotplug || { skip "an offline CPU" hotplug "none can go offline"; return; }
	echo 0 >/sys/devices/system/cpu/cpu1/online
	survey
	echo 1 >/sys/devices/system/cpu/cpu1/online
	check_match "an offline CPU is named, and no fault" "$status $(list offline_cpus)" "^$verdict 1\\b"
}

unload_module
if ! has cycles; then
	test_refusal_to_load
	finish
fi
survey
found "the module is not loaded" 1 not-loaded "modprobe minipmu"

verdict=$(either events 0 1)
load_module
survey
note "$text"
test_verdict
test_interrupt
test_cores
has events || test_dead_events
has arm || has tracepoints || test_no_threads
test_measuring
test_reads
test_access
test_pinned
test_offline
survey
test_identity "$@"
finish
