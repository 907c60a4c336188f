#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A kernel that the module cannot be built for gets one plain message. Each case is Debian's real
# headers with one thing spoiled.

. ../lib/lib.sh

headers=$(../qemu/fetch kernel 6.1 arm)/build
kdir=$TMP/kdir
generated=$kdir/include/generated

fresh()
{
	rm -rf "$kdir"
	mkdir -p "$generated"
	cp "$headers/Makefile" "$headers/Module.symvers" "$kdir"
	cp "$headers"/include/generated/*.h "$generated"
}

# refused DESCRIPTION MESSAGE [VAR=value...]
refused()
{
	description=$1 message=$2
	shift 2
	make -s -C "$TOP" KDIR="$kdir" BUILD="$TMP/build" CROSS_COMPILE=arm-linux-gnueabihf- "$@" \
		>"$TMP/output" 2>&1
	check_match "$description" "status $? $(grep -v '^make.*Error' "$TMP/output" | tr '\n' '|')" \
		"^status 2 minipmu: [^|]*${message}[^|]*\|$"
	fresh
}

release()
{
	echo "#define UTS_RELEASE \"$1\"" >"$generated/utsrelease.h"
}

refused "missing headers" "no kernel headers in $kdir"
rm -r "$generated"
refused "a tree that was never configured" "is not prepared"
rm "$kdir/Module.symvers"
refused "a tree that was never built" "no Module.symvers"
for old in 3.18.140 4.19.0-27-armmp 5.4.70-imx 5.9.16; do
	release $old
	refused "kernel $old" "is $old, and the oldest that works is 5.10"
done
sed -i /CONFIG_CPU_V7/d "$generated/autoconf.h"
refused "a kernel for another processor" "not for ARMv7 or ARMv8"
sed -i '/CONFIG_MODULES 1/d' "$generated/autoconf.h"
refused "a kernel without modules" "cannot load modules"
refused "the wrong ARCH" "is for ARCH=arm, not arm64" ARCH=arm64
refused "the wrong compiler" "set CROSS_COMPILE=arm-linux-gnueabihf-" CROSS_COMPILE=aarch64-linux-gnu-
refused "no compiler" "cannot run the compiler absent-gcc" CROSS_COMPILE=absent-

for good in 5.10.0-32-armmp 5.15-rc1 6.1.0 10.0.1; do
	release $good
	check_equal "kernel $good is accepted" \
		"$("$TOP/packaging/check-kernel" "$kdir" "" arm-linux-gnueabihf-gcc 2>&1)" arm
done
finish
