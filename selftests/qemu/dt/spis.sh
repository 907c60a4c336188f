#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A virt board with one SPI for each core, from 200 up, and no interrupt-affinity.
# Nothing is wired to them: they show the routing, but never fire.

dtb=$1
set --
for _ in $(fdtget -l "$dtb" /cpus | grep '^cpu@'); do
	set -- "$@" 0 $((200 + $# / 3)) 4
done
fdtput -t u "$dtb" /pmu interrupts "$@"
