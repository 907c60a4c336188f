# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# In a guest, for install_test.sh: each way of installing, on a Debian that has only what the
# manual asks for.

KTAP_HELPERS=/selftests/ktap_helpers.sh
# shellcheck source=../../lib/lib.sh
. /selftests/lib.sh

root=/debian

debian()
{
	PATH=/usr/local/bin:/usr/sbin:/usr/bin /sbin/chroot $root sh -c "cd /files && $1"
}

# step DESCRIPTION COMMAND: these take minutes, so their output shows as it comes.
step()
{
	{ debian "$2" 2>&1; echo $? >"$TMP/status"; } | while read -r line; do
		echo "# $line"
	done
	check_equal "$1" "$(cat "$TMP/status")" 0
}

set_up()
{
	mkdir -p $root/files
	tar -x -f root.tar -C $root && rm root.tar
	for dir in dev proc sys files; do
		mount -o bind /$dir $root/$dir
	done
	ln -s "/usr/src/linux-headers-$(uname -r)" "$root/lib/modules/$(uname -r)/build" 2>/dev/null
}

ours()
{
	find $root/usr $root/etc -name '*minipmu*' | sed "s|^$root||"
}

check_stat()
{
	check_range "$1: stat counts cycles" \
		"$(debian 'minipmu stat -x, -e cycles -- gzip -c /bin/sh 2>&1 >/dev/null' |
			awk -F , '/cycles/ { print $1 }')" 1000000 100000000000
}

check_example()
{
	step "$1: an example compiles through pkg-config" \
		"cp clone/tools/examples/region.c /tmp && cd /tmp &&
		 cc -o example region.c \$(pkg-config --cflags --libs minipmu)"
	step "$1: it runs on the shared library" 'ldd /tmp/example | grep libminipmu.so.0 && /tmp/example'
}

check_udev()
{
	step "$1: udev takes the rule" 'udevadm test /sys/class/misc/minipmu >/dev/null 2>&1'
	check_equal "$1: the device opens to the group" \
		"$(debian 'stat -c %G:%a /dev/minipmu')" minipmu:660
}

check_installed()
{
	step "$1: modprobe" 'modprobe minipmu'
	check_stat "$1"
	check_example "$1"
	check_udev "$1"
}

set_up

step "packages: dpkg installs them, and DKMS builds" 'dpkg -i ./*.deb'
check_installed packages
rmmod minipmu
step "packages: purge" 'dpkg -P minipmu minipmu-dkms libminipmu-dev libminipmu0 && groupdel minipmu'
check_equal "packages: nothing is left" "$(ours)" ""

step "clone: make install" 'cd clone && make -j2 CFLAGS=-O0 && make install'
check_installed clone
step "clone: make uninstall" 'make -C clone uninstall'
check_equal "clone: nothing is left" "$(ours)" ""

# The module is still loaded, and the root holds no library at all.
mkdir "$TMP/bare" "$TMP/bare/dev"
tar -x -z -f minipmu-*.tar.gz -C "$TMP/bare"
mount -o bind /dev "$TMP/bare/dev"
check "dist: the static CLI works alone" chroot "$TMP/bare" /usr/local/bin/minipmu --version
umount "$TMP/bare/dev"
tar -x -z -f minipmu-*.tar.gz -C $root
check_stat dist
finish
