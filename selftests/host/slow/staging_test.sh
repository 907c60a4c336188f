#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# staging_test.sh [SECTION...]: a cross build for ARMv7 installs under DESTDIR and PREFIX,
# uninstalls, and makes its packages. What it installs is then used as the manual says.

. ../lib/lib.sh

stage="$TMP/a stage" unpacked=$TMP/unpacked
kdir=$(../qemu/fetch kernel 6.1 arm)/build
cc=arm-linux-gnueabihf-gcc

quietly()
{
	"$@" >"$TMP/log" 2>&1 || { note "$(<"$TMP/log")"; false; }
}

make_in()
{
	quietly make -s CROSS_COMPILE=arm-linux-gnueabihf- CC=$cc KDIR="$kdir" \
		CONFIG_DEBUG_INFO_BTF_MODULES= -C "$@"
}

cross_make()
{
	make_in "$TOP" BUILD="$TMP/build" CFLAGS='-O0 -g' "$@"
}

staged()
{
	find "$stage" ! -type d -printf '%P\n'
}

with_debug_information()
{
	find "$@" -type f -exec sh -c 'readelf -S -W "$0" 2>&1 | grep -q " \.debug_info"' {} ';' -print
}

# link_by_pkg_config LIBDIR [OPTION...]
link_by_pkg_config()
{
	local flags

	flags=$(PKG_CONFIG_LIBDIR=$1/pkgconfig pkg-config "${@:2}" --cflags --libs minipmu) || return
	# shellcheck disable=SC2086
	quietly $cc -o "$TMP/region" "$TOP/tools/examples/region.c" $flags
}

# link_by_cmake PREFIX [VERSION]
link_by_cmake()
{
	local project

	project=$(mktemp -d -p "$TMP")
	cat >"$project/CMakeLists.txt" <<-EOT
		cmake_minimum_required(VERSION 3.10)
		project(user C)
		find_package(minipmu ${2:-} REQUIRED)
		foreach(kind minipmu static)
			add_executable(with_\${kind} $TOP/tools/examples/region.c)
			target_link_libraries(with_\${kind} minipmu::\${kind})
		endforeach()
	EOT
	CC=$cc quietly cmake -S "$project" -B "$project" -DCMAKE_SYSTEM_NAME=Linux \
		-DCMAKE_PREFIX_PATH="$1" && quietly make -C "$project"
}

refuses_a_later_version()
{
	! link_by_cmake "$1" 99 >/dev/null && grep -q 'minipmu-config.cmake, version: [0-9]' "$TMP/log"
}

# missing_pages FOLDER: man pages that are not installed, and files that a page names in vain.
missing_pages()
{
	local page target

	for page in man1/minipmu-stat.1 man3/minipmu_start.3; do
		[ -e "$1/../../man/$page" ] || [ -e "$1/../../man/$page.gz" ] || echo "$page"
	done
	# summary.md is only what an example writes.
	for page in README.md $(zcat -f "$1"/../../man/*/* | grep -o '[a-z-]*\.md' |
				sed '/^summary.md$/d; s|^|Documentation/|'); do
		[ -e "$1/$page" ] || echo "$page"
	done
	for page in "$1"/{,Documentation/}*.md; do
		grep -o -P '\]\(\K[^)#:]+(?=[)#])' "$page" | while read -r target; do
			[ -e "${page%/*}/$target" ] || echo "$target"
		done
	done
}

test_prefix()
{
	local file

	check "make install" cross_make install DESTDIR="$stage" PREFIX=/opt/pmu
	for file in bin/minipmu lib/libminipmu.so.0 include/linux/minipmu.h share/man/man1/minipmu.1; do
		check "$file is under the prefix" test -f "$stage/opt/pmu/$file"
	done
	check_match "only the module is outside it" "$(staged | grep -v ^opt/pmu/ | xargs)" \
		'^lib/modules/6\.1[^ ]*-armmp/updates/minipmu\.ko$'
	check_equal "the module has no debug information" "$(with_debug_information "$stage/lib")" ""
	check_equal "the manual is whole" "$(missing_pages "$stage/opt/pmu/share/doc/minipmu")" ""

	cp -a "$stage/opt/pmu" "$TMP/moved"
	check "pkg-config finds a tree that was moved" link_by_pkg_config "$TMP/moved/lib"
	check "also with --define-prefix" link_by_pkg_config "$TMP/moved/lib" --define-prefix
	check "CMake finds it" link_by_cmake "$TMP/moved" 1.0
	check "but not as a later version" refuses_a_later_version "$TMP/moved"

	check "make uninstall" cross_make uninstall DESTDIR="$stage" PREFIX=/opt/pmu
	check_equal "leaves no file" "$(staged)" ""
}

test_dkms_source()
{
	check "make install-dkms" cross_make install-dkms DESTDIR="$stage"
	check_equal "its source has no fault injection" \
		"$(grep -r -l -E 'fail_step|MP_TEST_IOC' "$stage")" ""
	cp -r "$stage"/usr/src/minipmu-* "$TMP/source"
	check "and builds by itself" make_in "$TMP/source" module
	check "make uninstall, again" cross_make uninstall DESTDIR="$stage"
	check "leaves DKMS its source" test -f "$stage"/usr/src/minipmu-*/dkms.conf
	check "make uninstall-dkms" cross_make uninstall-dkms DESTDIR="$stage"
	check_equal "leaves no file either" "$(staged)" ""
}

# The root of a board, mounted on the PC; and a kernel that was built here, with its key.
test_board()
{
	local board="$TMP/a board" own=$TMP/kernel

	mkdir -p "$board/etc" "$own/certs"
	echo root:x:0: >"$board/etc/group"
	cp -a "$kdir"/{.[a-z]*,Makefile,Module.symvers,arch,include} "$own"
	ln -s "$kdir"/{scripts,tools} "$own"
	sed -i 's|^\(CONFIG_MODULE_SIG_KEY=\).*|\1certs/key.pem|' "$own/include/config/auto.conf"
	quietly openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=owner -outform DER \
		-keyout "$own/certs/key.pem" -out "$own/certs/signing_key.x509"

	check "make install, into a board's root" cross_make install DESTDIR="$board" PREFIX=/usr KDIR="$own"
	check "the board has the group" grep -q ^minipmu: "$board/etc/group"
	check "its modprobe knows the module" grep -q ^updates/minipmu.ko "$board"/lib/modules/*/modules.dep
	check_equal "which the kernel's key has signed" \
		"$(/sbin/modinfo -F signer "$board"/lib/modules/*/updates/minipmu.ko)" owner
}

test_packages()
{
	local deb usr=$TMP/debs/usr

	check "make deb dist" cross_make deb dist
	check_equal "the CLI's package is for armhf" \
		"$(dpkg-deb --field "$TMP"/build/minipmu_*.deb Architecture)" armhf
	check_equal "no template is left unfilled" \
		"$(grep -r -I -E '@[A-Z_]+@' "$TMP"/build/debian/*/{DEBIAN,usr/lib} 2>/dev/null)" ""
	for deb in "$TMP"/build/*.deb; do
		dpkg-deb --extract "$deb" "$TMP/debs"
	done
	check_equal "the packages have no debug information" "$(with_debug_information "$usr")" ""
	check_equal "they hold the manual" "$(missing_pages "$usr/share/doc/minipmu")" ""
	PKG_CONFIG_SYSROOT_DIR=$TMP/debs check "pkg-config finds them in a sysroot" \
		link_by_pkg_config "$usr/lib/arm-linux-gnueabihf"
	ln -s usr/lib "$TMP/debs/lib"
	check "CMake finds them through /lib" link_by_cmake "$TMP/debs"
}

test_archive()
{
	mkdir "$unpacked"
	tar -x -f "$TMP"/build/minipmu-*.tar.gz -C "$unpacked"
	check_match "the archive's CLI is static" \
		"$(LC_ALL=C readelf -d "$unpacked/usr/local/bin/minipmu")" 'no dynamic section'
	check_equal "the archive has no debug information" "$(with_debug_information "$unpacked")" ""
	check_equal "it holds the manual" "$(missing_pages "$unpacked/usr/local/share/doc/minipmu")" ""
	check "make module, in its usr/src" make_in "$unpacked"/usr/src/minipmu-* module
	check "make install, there" make_in "$unpacked"/usr/src/minipmu-* install DESTDIR="$unpacked"
	check "installs the module" test -f "$unpacked"/lib/modules/*/updates/minipmu.ko
}

[ $# != 0 ] || set -- prefix dkms_source board packages archive
for section; do
	"test_$section"
done
finish
