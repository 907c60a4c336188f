#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# An emulated board has its features from a table, and a real one from detect.sh: they must agree.

. ./lib.sh

detected()
{
	case " $found " in *" $1 "*) echo yes ;; *) echo no ;; esac
}

check_equal "as_user drops root" "$(as_user id -u)" 1000
require rig "only an emulated board has a row in the table"

# An owner would state these too: QEMU names interrupts that it never raises.
# shellcheck disable=SC2046
found=$(./detect.sh $(has cycles || echo -cycles) $(has events || echo -events))
for feature in arm arm64 emulated silicon smp pmuv3 borrow tracepoints stacktrace cpu-pm \
	user-sysctl namespaces seccomp debug rt spi pm-bus \
	$(has events && echo filter instructions steady kernel-events) $(has irq && echo irq); do
	check_equal "the table and the detection agree about $feature" \
		"$(detected "$feature")" "$(either "$feature" yes no)"
done
finish
