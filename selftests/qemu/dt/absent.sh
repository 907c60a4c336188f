#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# After affinity: a first entry, SPI 199, for a core that is described but not there.

cpu=/cpus/cpu@ff
phandle=4000
fdtput -c "$1" $cpu
fdtput -t s "$1" $cpu device_type cpu
fdtput -t s "$1" $cpu status fail
fdtput -t u "$1" $cpu reg 255
fdtput -t u "$1" $cpu phandle $phandle

fdtget -t u "$1" /pmu interrupts | xargs fdtput -t u "$1" /pmu interrupts 0 199 4
fdtget -t u "$1" /pmu interrupt-affinity | xargs fdtput -t u "$1" /pmu interrupt-affinity $phandle
