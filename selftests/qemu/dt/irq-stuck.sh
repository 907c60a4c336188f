#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# As irq-taken, with the clock left to no driver, so that a test can raise its line for good.

fdtput -t u "$1" /pmu interrupts 0 2 4
fdtput -t s "$1" /pl031@9010000 status disabled
