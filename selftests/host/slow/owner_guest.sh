# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The guest's half of owner_test.sh: a board with the folder that `make board-tests` leaves.

mkdir -p /var/tmp
mv /selftests /var/tmp/kselftest
mv /*.ko /var/tmp/kselftest
rm /bin/minipmu
cd /var/tmp/kselftest || exit

state()
{
	cut -d ' ' -f 1 /proc/modules
	grep -s '' /sys/module/minipmu/parameters/* /proc/sys/kernel/perf_event_paranoid /proc/mounts
	stat -c '%a %u:%g' /dev/minipmu 2>/dev/null
	ls -A /tmp
	pidof noploop
}

# as_owner NAME ARG...: run.sh, with none of the rig's variables. Leaves /out/NAME.*.
as_owner()
{
	name=/out/$1 began=$(cut -d . -f 1 /proc/uptime)
	shift
	state >"$name.before"
	{ env -i PATH="$PATH" ./run.sh "$@" 2>&1; echo $? >"$name.status"; } | tee "$name.said"
	state >"$name.after"
	echo $(($(cut -d . -f 1 /proc/uptime) - began)) >"$name.seconds"
	[ ! -e minipmu-report.txt ] || mv minipmu-report.txt "$name.report"
}

# A test that leaves all it can behind, and then interrupts run.sh, its grandparent.
write_untidy_test()
{
	cat >untidy.sh <<-'EOT'
		#!/bin/sh
		. ./lib.sh
		load_test_module
		insmod "$MODULES/list_hooks.ko"
		echo -1 >/proc/sys/kernel/perf_event_paranoid
		mkdir "$TMP/disk" && mount -t tmpfs tmpfs "$TMP/disk"
		minipmu stat workloads/noploop 1000 &
		sleep 0.2
		kill -INT "$(cut -d ' ' -f 4 /proc/$PPID/stat)"
		kill -9 $$
	EOT
	chmod +x untidy.sh
}
