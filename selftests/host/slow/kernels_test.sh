#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The module builds without a word from W=1, for every kernel and both architectures.

. ../qemu/parts.sh
set +eu
. ../lib/lib.sh

for kernel in $(rows "$RIG/kernels" | awk '{ print $1 }' | uniq); do
	for arch in arm arm64; do
		[ -n "$(kernel_row "$kernel" "$arch")" ] || continue
		"$RIG/fetch" kernel "$kernel" "$arch" >/dev/null
		dir=$TMP/$kernel-$arch
		output=$(make_module "$kernel" "$arch" "$dir" W=1 MINIPMU_TEST=y 2>&1)
		# Kbuild remarks on it when the compiler and pahole are not the very ones that Debian used.
		output=$(grep -v -E ' differs from|kernel was built|You are using' <<<"$output")
		check_equal "$kernel on $arch" "$output$(modinfo -F name "$dir/minipmu.ko" 2>&1)" minipmu
	done
done
finish
