#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# `make run` keeps its contract, and fails for a bad script, a warning, a hang or a silent guest.

. rig/run_lib.sh

head -c 300000 /dev/urandom >"$TMP/my files/data"
build_bad_module 6.1

run "$(printf 'cp data /out/copy\r\ncat /proc/cmdline\r\nsleep 1000 &\r')" APPEND=token=1
check_match "a good script passes, saved with CRLF and leaving a job behind" "$output" "status 0$"
check_match "APPEND reaches the kernel, and the output is printed" "$output" "token=1$"
check "FILES goes in and OUT comes back" cmp "$TMP/my files/data" "$TMP/my out/copy"

run 'exit 7'
check_fails "a script that fails" "failed with status 7"
run 'insmod bad.ko'
check_fails "a kernel warning" "WARNING.*bad.c.*the kernel warned"
run 'sleep 1; while :; do :; done' TIMEOUT=4
check_fails "a hang" "the guest hung"
run 'poweroff -f'
check_fails "a silent guest" "no verdict"

run true BOARD=a99
check_fails "an unknown board" "no board 'a99'; choose from: a9 "
run true PMU=steal
check_fails "an unknown PMU" "PMU is own or borrow"
run true SCRIPT="$TMP/absent"
check_fails "a missing script" "cannot read SCRIPT"
finish
