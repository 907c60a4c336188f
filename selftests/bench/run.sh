#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# run.sh [costs | rate]: on a board, as root, in this folder.
#
# PERF_COSTS names the file that carries perf's figures from a boot that borrows the PMU to one
# that owns it. MODULES is the folder of minipmu.ko.

set -e
: "${MODULES:=/}" "${PERF_COSTS:=/tmp/perf-costs}"
PATH=$PWD/../bin:$PATH

costs()
{
	unloaded=$(./costs round-trip)
	insmod "$MODULES/minipmu.ko" user_access=1
	./costs "$PERF_COSTS" "$unloaded"
	echo "timers running with no meter open: $(grep -c mp_irq_timer /proc/timer_list)"
}

rate()
{
	insmod "$MODULES/minipmu.ko"
	taskset -c 1 minipmu record -e cycles -F 100 -o /tmp/bench.data ../workloads/noploop 10 2>&1 |
		awk '/running time/ { seconds = $(NF - 4) } $2 == "delivered" { samples = $1 }
		     END { printf "record -F 100: %d samples in %.3f s of running time, %.2f a second\n",
			   samples, seconds, samples / seconds }'
}

[ ! -d /sys/module/minipmu ] || rmmod minipmu
# Let the work left over from boot finish.
sleep 5
case ${1:-costs} in
costs) costs ;;
rate) rate ;;
*) echo "usage: run.sh [costs | rate]" >&2 && exit 2 ;;
esac
rmmod minipmu
