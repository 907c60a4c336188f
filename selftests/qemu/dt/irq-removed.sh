#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A PMU node with no interrupt, as on OMAP4430.

fdtput -d "$1" /pmu interrupts
