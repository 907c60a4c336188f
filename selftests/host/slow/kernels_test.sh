#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The module builds without a word from W=1, for every kernel and both architectures.

. ../qemu/parts.sh
set +eu
. ../lib/lib.sh

# check_build DESCRIPTION KERNEL ARCH [MAKE_ARG...]
check_build()
{
	local dir output

	"$RIG/fetch" kernel "$2" "$3" >/dev/null
	dir=$(mktemp -d -p "$TMP")
	output=$(make_module "$2" "$3" "$dir" W=1 "${@:4}" 2>&1)
	# Kbuild remarks on it when the compiler and pahole are not the very ones that Debian used.
	output=$(grep -v -E ' differs from|kernel was built|You are using' <<<"$output")
	check_equal "$1" "$output$(modinfo -F name "$dir/minipmu.ko" 2>&1)" minipmu
}

for kernel in $(rows "$RIG/kernels" | awk '{ print $1 }' | uniq); do
	for arch in arm arm64; do
		[ -n "$(kernel_row "$kernel" "$arch")" ] || continue
		check_build "$kernel on $arch" "$kernel" "$arch" MINIPMU_TEST=y
	done
done
# Of the kernels above only 5.10 has this option, and what it does to the headers has changed since.
check_build "6.12 on arm, with frame pointers" 6.12 arm KCFLAGS=-DCONFIG_UNWINDER_FRAME_POINTER
finish
