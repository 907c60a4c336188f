#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A virt board with one SPI for all its cores, as on i.MX6.

fdtput -t u "$1" /pmu interrupts 0 200 4
