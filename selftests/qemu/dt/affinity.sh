#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# After spis: an interrupt-affinity that lists the cores in order.

dtb=$1
set --
for cpu in $(fdtget -l "$dtb" /cpus | grep '^cpu@' | sort); do
	set -- "$@" "$(fdtget -t u "$dtb" "/cpus/$cpu" phandle)"
done
fdtput -t u "$dtb" /pmu interrupt-affinity "$@"
