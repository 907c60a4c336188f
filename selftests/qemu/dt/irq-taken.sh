#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A one-core virt board whose PMU node names the real-time clock's SPI.

fdtput -t u "$1" /pmu interrupts 0 2 4
