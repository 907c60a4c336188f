#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A two-core virt board whose PMU node gives both cores the same SPI.

fdtput -t u "$1" /pmu interrupts 0 200 4 0 200 4
