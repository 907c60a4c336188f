#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# dpkg runs the scripts of minipmu-dkms, DKMS builds the module, and a guest loads it.
# An emulated compiler would take too long, so this Debian is for the PC and cross-compiles.

. ../lib/lib.sh

root=$TMP/root
kernel=$(../qemu/fetch kernel 6.1 arm64)
release=$(cut -d '"' -f 2 "$kernel/build/include/generated/utsrelease.h")
version=$(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$TOP/dkms.conf")
module=$root/lib/modules/$release/updates/dkms/minipmu.ko

# debian COMMAND: as root there, with mounts that end with it.
debian()
{
	# shellcheck disable=SC2016
	env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin CROSS_COMPILE=aarch64-linux-gnu- \
		unshare --map-root-user --mount sh -e -c '
		for dir in /dev /proc "$1"; do
			mkdir -p "$0$dir"
			mount --rbind "$dir" "$0$dir"
		done
		chroot "$0" sh -e -c "$2"' "$root" "$kernel" "$1" 2>&1
}

# step DESCRIPTION COMMAND
step()
{
	local output

	if output=$(debian "$2"); then ktap_test_pass "$1"; else fail "$1" "$output"; fi
}

set_up()
{
	mkdir -p "$root"
	tar -x --no-same-owner -f "$(../qemu/fetch dkms)/root.tar" -C "$root"
	mkdir -p "$root"/{usr/local/bin,files/source,lib/modules/"$release"}
	cp -a "$kernel/lib/modules/$release"/modules.* "$root/lib/modules/$release"
	ln -s "$kernel/build" "$root/lib/modules/$release/build"
	tar -c -C "$TOP" --exclude=./build --exclude='./.*' . |
		tar -x --no-same-owner -C "$root/files/source"

	# What DKMS would find on the board.
	ln -s /usr/bin/aarch64-linux-gnu-strip "$root/usr/local/bin/strip"
	cat >"$root/usr/local/bin/uname" <<-EOT
		#!/bin/sh
		case \$1 in -m) echo aarch64 ;; -r) echo $release ;; *) /bin/uname "\$@" ;; esac
	EOT
	chmod +x "$root/usr/local/bin/uname"
}

check_usable()
{
	step "$1: modprobe finds the module" "modprobe --set-version $release --show-depends minipmu"
	check "$1: the group is there" grep -q ^minipmu: "$root/etc/group"
}

check_installed()
{
	check_equal "$1: DKMS has installed the module" "$(debian 'dkms status')" \
		"minipmu/$version, $release, aarch64: installed"
	check_usable "$1"
}

check_removed()
{
	check_equal "$1: nothing is left" \
		"$(find "$root"/{usr,var/lib/dkms} -name '*minipmu*'; grep minipmu "$root"/lib/modules/*/modules.dep)" ""
}

set_up
check "make deb" make -s -C "$TOP" BUILD="$TMP/build" CROSS_COMPILE=aarch64-linux-gnu- \
	CC=aarch64-linux-gnu-gcc CFLAGS=-O0 deb
cp "$TMP"/build/minipmu-dkms_*.deb "$root/files"

step "package: dpkg installs it" 'dpkg -i /files/*.deb'
check_installed package
install -D "$module" "$TMP/files/minipmu.ko"
echo 'insmod /files/minipmu.ko && minipmu check' >"$TMP/script"
check "package: its module counts on a board" \
	env BOARD=a53 FILES="$TMP/files" SCRIPT="$TMP/script" ../qemu/boot
step "package: dpkg installs it over itself, as in an upgrade" 'dpkg -i /files/*.deb'
check_installed upgrade
step "package: dpkg purges it" 'dpkg -P minipmu-dkms && groupdel minipmu'
check_removed package

step "source: make install-dkms" 'make -C /files/source install-dkms'
check_installed source
echo 'MODULE_INFO(edition, "second");' >>"$root/files/source/driver/main.c"
step "source: again, after a change" 'make -C /files/source install-dkms'
check_equal "source: the module has that change" "$(/sbin/modinfo -F edition "$module")" second
step "source: make uninstall-dkms" 'make -C /files/source uninstall-dkms'
check_removed source

step "without DKMS: make install, in /usr/src" \
	'groupdel minipmu; make -C /files/source install-source; make -C /usr/src/minipmu-* install'
check_usable "without DKMS"
step "without DKMS: make uninstall" 'make -C /usr/src/minipmu-* uninstall; rm -r /usr/src/minipmu-*'
check_removed "without DKMS"
finish
