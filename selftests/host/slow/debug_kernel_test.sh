#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The debug kernel's checkers are really on, and what they find fails the run.

. rig/run_lib.sh

build_bad_module debug
run 'insmod bad.ko fault=leak' KERNEL=debug
check_fails "a leak" "unreferenced object.*the kernel warned"
run 'insmod bad.ko fault=use-after-free' KERNEL=debug
check_fails "a use after free" "KASAN: slab-use-after-free.*the kernel warned"
run 'insmod bad.ko fault=sleep' KERNEL=debug
check_fails "sleeping under a lock" "BUG: (sleeping function|scheduling while atomic).*the kernel warned"
finish
