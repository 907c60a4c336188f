#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A tree that does not mention the PMU.

fdtput -r "$1" /pmu
