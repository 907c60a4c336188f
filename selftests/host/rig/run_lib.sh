# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For the tests of `make run` itself.

. ../lib/lib.sh

mkdir "$TMP/my files"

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

# build_bad_module KERNEL: the guest finds it as bad.ko.
build_bad_module()
{
	cp -r rig/bad_module "$TMP"
	make -s -C "$(../qemu/fetch kernel "$1" arm64)/build" M="$TMP/bad_module" ARCH=arm64 \
		CROSS_COMPILE=aarch64-linux-gnu- CC=aarch64-linux-gnu-gcc modules \
		CONFIG_DEBUG_INFO_BTF_MODULES= && cp "$TMP/bad_module/bad.ko" "$TMP/my files"
}
