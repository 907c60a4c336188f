# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The top Makefile, set up for a guest. All take make's arguments last.

SANITIZERS="-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all"
SANITIZERS+=" -static-libasan -static-libubsan"

# plain_make ARG...: untouched by the make that started us, or by flags meant for this PC.
plain_make()
{
	env -u MAKEFLAGS -u MAKELEVEL -u CC -u CXX -u AR -u CFLAGS -u CXXFLAGS -u CPPFLAGS \
		-u ARCH -u CROSS_COMPILE make -s -j"${JOBS:-$(nproc)}" -C "$TOP" "$@"
}

# make_programs ARCH ARG...
make_programs()
{
	local sysroot

	sysroot=$(part_sysroot "$1")
	plain_make CROSS_COMPILE="$(triplet "$1")-" SYSROOT="$sysroot" "${@:2}"
}

# make_module KERNEL ARCH FOLDER ARG...
# Debian's headers ask for one version of gcc by name, and for pahole, which we can do without.
make_module()
{
	local kernel cross

	kernel=$(part_kernel "$1" "$2")
	cross=$(triplet "$2")-
	PATH=$kernel/compiler:$PATH plain_make KDIR="$kernel/build" ARCH="$2" MODULE_DIR="$3" \
		CROSS_COMPILE="$cross" CC="${cross}gcc" CONFIG_DEBUG_INFO_BTF_MODULES= "${@:4}" module
}
