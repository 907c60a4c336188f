#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# As clock-3ghz, for a core that seems to run at 300 MHz.

fdtput -t u "$1" /timer clock-frequency 18750000
