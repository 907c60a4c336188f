#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Move the PMU node under a bus that idles unless a child is in use, as on OMAP4 and AM335x.

fdtput -c -p "$1" /pm-bus/pmu
fdtput -t s "$1" /pm-bus compatible simple-pm-bus
for property in $(fdtget -p "$1" /pmu); do
	fdtget -t bx "$1" /pmu "$property" | xargs fdtput -t bx "$1" /pm-bus/pmu "$property"
done
fdtput -r "$1" /pmu
