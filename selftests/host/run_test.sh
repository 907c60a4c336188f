#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# `make run` keeps its contract, and fails for a bad script, a warning, a hang or a silent guest.

. ../lib.sh

# run SCRIPT_TEXT [SETTING=value...]: sets $output, which ends with make's status.
run()
{
	printf '%s\n' "$1" >"$TMP/a script"
	shift
	output=$(make -C "$TOP" run BOARD=a53 SCRIPT="$TMP/a script" FILES="$TMP/my files" \
		OUT="$TMP/my out" "$@" 2>&1; echo "make: status $?")
}

# check_fails DESCRIPTION REASON
check_fails()
{
	check_match "$1" "$(echo "$output" | tr '\n' ' ')" "$2.*make: status 2 $"
}

build_warning_module()
{
	echo 'obj-m := warn.o' >"$TMP/Kbuild"
	cat >"$TMP/warn.c" <<-'EOT'
		#include <linux/module.h>
		static int __init warn(void) { return WARN_ON(1) - 1; }
		module_init(warn);
		MODULE_LICENSE("GPL");
	EOT
	make -s -C "$(../qemu/fetch kernel 6.1 arm64)/build" M="$TMP" ARCH=arm64 \
		CROSS_COMPILE=aarch64-linux-gnu- CONFIG_DEBUG_INFO_BTF_MODULES= modules &&
		cp "$TMP/warn.ko" "$TMP/my files"
}

mkdir "$TMP/my files"
head -c 300000 /dev/urandom >"$TMP/my files/data"
build_warning_module

run "$(printf 'cp data /out/copy\r\ncat /proc/cmdline\r\nsleep 1000 &\r')" APPEND=token=1
check_match "a good script passes, saved with CRLF and leaving a job behind" "$output" "status 0$"
check_match "APPEND reaches the kernel, and the output is printed" "$output" "token=1$"
check "FILES goes in and OUT comes back" cmp "$TMP/my files/data" "$TMP/my out/copy"

run 'exit 7'
check_fails "a script that fails" "failed with status 7"
run 'insmod warn.ko'
check_fails "a kernel warning" "warn.c:2.*the kernel warned"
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
