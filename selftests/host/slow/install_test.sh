#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Make the packages from a fresh clone, and hand both to a guest: install_guest.sh has the checks.

set -e
files=$(mktemp -d)
trap 'rm -rf "$files"' EXIT

git clone -q "$TOP" "$files/clone"
git clone -q "$TOP" "$files/packaging"
make -s -C "$files/packaging" CROSS_COMPILE=aarch64-linux-gnu- deb dist >"$OUT/packaging.log" 2>&1 ||
	{ cat "$OUT/packaging.log"; exit 1; }
mv "$files"/packaging/build/*/*.deb "$files"/packaging/build/*/*.tar.gz "$files"
rm -rf "$files/packaging"
ln -s "$(../qemu/fetch system)/root.tar" "$files"

# Without the instruction count, the guest's compiler runs twice as fast.
BOARD=a53-smp FEATURES=-instructions MEMORY=4096 TIMEOUT=6600 FILES=$files \
	SCRIPT=slow/install_guest.sh ../qemu/boot
