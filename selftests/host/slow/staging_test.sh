#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A cross build for ARMv7 installs under DESTDIR and PREFIX, uninstalls, and makes its packages.

. ../lib.sh

stage="$TMP/a stage"
kdir=$(../qemu/fetch kernel 6.1 arm)/build

cross_make()
{
	make -s -C "$TOP" BUILD="$TMP/build" CROSS_COMPILE=arm-linux-gnueabihf- CFLAGS=-O0 \
		CC=arm-linux-gnueabihf-gcc KDIR="$kdir" CONFIG_DEBUG_INFO_BTF_MODULES= "$@" \
		>"$TMP/log" 2>&1 || { note "$(<"$TMP/log")"; false; }
}

staged()
{
	find "$stage" ! -type d -printf '%P\n'
}

check "make install" cross_make install DESTDIR="$stage" PREFIX=/opt/pmu
for file in bin/minipmu lib/libminipmu.so.0 include/linux/minipmu.h share/man/man1/minipmu.1; do
	check "$file is under the prefix" test -f "$stage/opt/pmu/$file"
done
check_match "only the module is outside it" "$(staged | grep -v ^opt/pmu/ | xargs)" \
	'^lib/modules/6\.1[^ ]*-armmp/updates/minipmu\.ko$'
check_equal "pkg-config names the prefix alone" \
	"$(PKG_CONFIG_PATH=$stage/opt/pmu/lib/pkgconfig pkg-config --libs-only-L minipmu | xargs)" \
	-L/opt/pmu/lib
check "make uninstall" cross_make uninstall DESTDIR="$stage" PREFIX=/opt/pmu
check_equal "leaves no file" "$(staged)" ""

check "make install-dkms" cross_make install-dkms DESTDIR="$stage"
check "make uninstall, again" cross_make uninstall DESTDIR="$stage"
check "leaves DKMS its source" test -f "$stage"/usr/src/minipmu-*/dkms.conf
check "make uninstall-dkms" cross_make uninstall-dkms DESTDIR="$stage"
check_equal "leaves no file either" "$(staged)" ""

check "make deb dist" cross_make deb dist
check_equal "the CLI's package is for armhf" \
	"$(dpkg-deb --field "$TMP"/build/minipmu_*.deb Architecture)" armhf
check_equal "no template is left unfilled" \
	"$(grep -r -I -E '@[A-Z]+@' "$TMP"/build/debian/*/{DEBIAN,usr/lib} 2>/dev/null)" ""
check_match "the archive's CLI is static" "$(LC_ALL=C readelf -d "$TMP/build/static/minipmu")" \
	'no dynamic section'
finish
