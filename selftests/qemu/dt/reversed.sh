#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# After affinity: the last core gets the first SPI.

fdtget -t u "$1" /pmu interrupt-affinity | tr ' ' '\n' | tac |
	xargs fdtput -t u "$1" /pmu interrupt-affinity
