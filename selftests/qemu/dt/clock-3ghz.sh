#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# An exact virt board whose core seems to run at 3 GHz: its timer claims three times its 62.5 MHz.

fdtput -t u "$1" /timer clock-frequency 187500000
