# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Kernels. Each is a folder with `image`, `build` (for KDIR), `config` and, if stock, `dtbs`.

# kernel_family PACKAGE...: these, and the kernel packages behind them.
kernel_family()
{
	local package

	for package; do
		echo "$package"
		# shellcheck disable=SC2046
		kernel_family $(dependencies "$package" | grep -E '^linux-[a-z]+-[0-9]')
	done
}

# Debian's headers expect to be installed; point them at where they are.
relocate_headers()
{
	local dir=$1 headers

	headers=$(dirname "$dir"/usr/src/linux-headers-*/Module.symvers)
	sed -i -E "s|([ =])/usr/src/|\1$dir/usr/src/|" "$headers/Makefile"
	ln -s "$headers" "$dir/build"
	ln -s build/.config "$dir/config"
}

# little_endian WORD
little_endian()
{
	local shift

	for shift in 0 8 16 24; do
		printf '%b' "\\x$(printf %02x $(($1 >> shift & 255)))"
	done
}

# A zImage spends seconds unpacking itself, at every boot. This prints the kernel inside it,
# behind a jump from where QEMU starts it to where it must be, which the zImage's size table tells.
unpacked_zimage()
{
	local zimage=$1 text_offset gap start

	text_offset=$(LC_ALL=C grep -a -b -o -m1 KLSZ "$zimage" | awk -F : 'NR == 1 { print $1 + 12 }')
	text_offset=$(od -A n -t u4 -j "$text_offset" -N 4 "$zimage")
	gap=$((text_offset - 0x10000))
	little_endian $((0xea000000 | (gap - 8) / 4))
	head -c $((gap - 4)) /dev/zero
	start=$(LC_ALL=C grep -a -b -o -P '\xfd7zXZ\x00\x00' "$zimage" | awk -F : 'END { print $1 }')
	xz -d --single-stream < <(tail -c +$((start + 1)) "$zimage")
}

# A kernel newer than the PC needs its own suite's compiler, and its kbuild a newer C library.
newer_tools()
{
	local dir=$1 suite=$2 triplet kbuild=$4

	triplet=$(triplet "$3")
	debian_root "$dir" "$suite" host "$kbuild" "gcc-$triplet"
	adopt "$dir" "$dir"/usr/{bin/"$triplet"-*,libexec,lib/linux-kbuild-*}
	mkdir "$dir/compiler"
	ln -s "$dir/usr/bin/$triplet"-* "$dir/compiler/"
}

stock_kernel()
{
	local dir=$1 suite=$2 arch=$3 flavour=$4 packages kbuild image

	packages=$(with_apt "$suite" "$arch" kernel_family linux-{image,headers}-"$flavour" | sort -u)
	kbuild=$(grep kbuild <<<"$packages")
	# shellcheck disable=SC2046
	with_apt "$suite" "$arch" unpack "$dir" $(grep -v kbuild <<<"$packages")
	case $suite in
	bullseye | bookworm) with_apt "$suite" host unpack "$dir" "$kbuild" ;;
	*) newer_tools "$dir" "$suite" "$arch" "$kbuild" ;;
	esac
	relocate_headers "$dir"
	image=$(find "$dir" -type f -name 'vmlinuz*')
	if [ "$arch" = arm ]; then
		unpacked_zimage "$image" >"$dir/image"
	else
		ln -s "$image" "$dir/image"
	fi
	ln -s "$dir"/usr/lib/linux-image-* "$dir/dtbs"
}

unpack_source()
{
	local dir=$1 suite=$2 package

	package=$(with_apt "$suite" host kernel_family "$3" | tail -n 1)
	with_apt "$suite" host unpack "$dir/package" "$package"
	tar -x -C "$dir" --strip-components=1 -I 'xz -T0' -f "$dir/package/usr/src/$package.tar.xz"
	rm -r "$dir/package"
}

# part_source [SUITE PACKAGE]: by default the one that the harness and checkpatch come from.
part_source()
{
	cached "source-${1:-bookworm}" unpack_source "${1:-bookworm}" "${2:-linux-source-6.12}"
}

# Kconfig drops an option whose dependencies are not met, and says nothing.
# SYSCTL has taken the place of PROC_SYSCTL, which used to select it.
check_options()
{
	local config=$1 dropped
	shift

	dropped=$(printf '%s\n' "${@/PROC_SYSCTL/SYSCTL}" | grep -v '=n$' |
		  grep -v -x -F -f "$config" || true)
	[ -z "$dropped" ] || die "the kernel's configuration dropped: $dropped"
}

# source_kernel FOLDER ARCH SUITE PACKAGE OPTION...
source_kernel()
{
	local dir=$1 arch=$2 source kmake image=Image

	source=$(part_source "$3" "$4")
	shift 4
	[ "$arch" = arm64 ] || image=zImage
	kmake=(env -i PATH="$PATH" make -s -j"${JOBS:-$(nproc)}" -C "$source" O="$dir/build"
	       ARCH="$arch" CROSS_COMPILE="$(triplet "$arch")-")

	quietly "${kmake[@]}" tinyconfig
	printf '%s\n' "$@" CONFIG_SYSCTL=y >>"$dir/build/.config"
	quietly "${kmake[@]}" allnoconfig KCONFIG_ALLCONFIG="$dir/build/.config"
	check_options "$dir/build/.config" "$@"
	say "Compiling a kernel, which takes some minutes"
	quietly "${kmake[@]}" "$image" modules
	ln -s "build/arch/$arch/boot/$image" "$dir/image"
	ln -s build/.config "$dir/config"
}

# kernel_row KERNEL ARCH
kernel_row()
{
	lookup "$RIG/kernels" "$1" kernel | awk -v arch="$2" '$2 == "both" || $2 == arch'
}

# part_kernel KERNEL ARCH
part_kernel()
{
	local name=$1 arch=$2 row suite package fragments options

	triplet "$arch" >/dev/null
	row=$(kernel_row "$name" "$arch")
	[ -n "$row" ] || die "there is no kernel '$name' for $arch"
	read -r _ _ _ suite package fragments <<<"$row"
	if [ -n "$fragments" ]; then
		options=$(for part in $fragments "$arch"; do rows "$RIG/config/$part.config"; done)
		# shellcheck disable=SC2086
		cached "kernel-$name-$arch" source_kernel "$arch" "$suite" "$package" $options
	else
		package=${package/\%/${arch/%arm/armmp}}
		cached "kernel-$name-$arch" stock_kernel "$suite" "$arch" "${package#linux-image-}"
	fi
}
