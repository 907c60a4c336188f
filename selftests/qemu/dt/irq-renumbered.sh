#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A virt board whose PMU node names PPI 5, to which nothing is wired, instead of PPI 7.

fdtput -t u "$1" /pmu interrupts 1 5 4
