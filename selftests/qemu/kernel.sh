# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Kernels. Each is a folder with `image`, `build` (for KDIR), `config` and, if stock, `dtbs`.

# kernel_family PACKAGE: the package, and the kernel packages behind it.
kernel_family()
{
	local package

	echo "$1"
	for package in $(dependencies "$1" | grep -E '^linux-(image|binary|base|headers|kbuild)-'); do
		kernel_family "$package"
	done
}

# Debian's headers expect to be installed; point them at where they are.
relocate_headers()
{
	local dir=$1 headers

	headers=$(dirname "$dir"/usr/src/linux-headers-*/Module.symvers)
	sed -i "s| /usr/src/| $dir/usr/src/|" "$headers/Makefile"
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

stock_kernel()
{
	local dir=$1 suite=$2 arch=$3 flavour=$4 packages

	packages=$(with_apt "$suite" "$arch" kernel_family "linux-image-$flavour"
		   with_apt "$suite" "$arch" kernel_family "linux-headers-$flavour")
	# shellcheck disable=SC2046
	with_apt "$suite" "$arch" unpack "$dir" $(grep -v kbuild <<<"$packages" | sort -u)
	with_apt "$suite" host unpack "$dir" "$(grep -m1 kbuild <<<"$packages")"
	relocate_headers "$dir"
	if [ "$arch" = arm ]; then
		unpacked_zimage "$dir"/boot/vmlinuz-* >"$dir/image"
	else
		ln -s "$dir"/boot/vmlinuz-* "$dir/image"
	fi
	ln -s "$dir"/usr/lib/linux-image-* "$dir/dtbs"
}

unpack_source()
{
	local dir=$1 package=$2

	with_apt bookworm host unpack "$dir/package" "$package"
	tar -x -C "$dir" --strip-components=1 -I 'xz -T0' -f "$dir/package/usr/src/$package.tar.xz"
	rm -r "$dir/package"
}

part_source()
{
	cached linux-source unpack_source linux-source-6.12
}

# Kconfig drops an option whose dependencies are not met, and says nothing.
check_options()
{
	local config=$1 dropped
	shift

	dropped=$(printf '%s\n' "$@" | grep -v '=n$' | grep -v -x -F -f "$config" || true)
	[ -z "$dropped" ] || die "the kernel's configuration dropped: $dropped"
}

# source_kernel FOLDER ARCH OPTION...
source_kernel()
{
	local dir=$1 arch=$2 source kmake image=Image
	shift 2

	source=$(part_source)
	[ "$arch" = arm64 ] || image=zImage
	kmake=(env -i PATH="$PATH" make -s -j"${JOBS:-$(nproc)}" -C "$source" O="$dir/build"
	       ARCH="$arch" CROSS_COMPILE="$(triplet "$arch")-")

	quietly "${kmake[@]}" tinyconfig
	printf '%s\n' "$@" >>"$dir/build/.config"
	quietly "${kmake[@]}" allnoconfig KCONFIG_ALLCONFIG="$dir/build/.config"
	check_options "$dir/build/.config" "$@"
	say "Compiling a kernel, which takes some minutes"
	quietly "${kmake[@]}" "$image" modules
	ln -s "build/arch/$arch/boot/$image" "$dir/image"
	ln -s build/.config "$dir/config"
}

# part_kernel KERNEL ARCH
part_kernel()
{
	local name=$1 arch=$2 row suite what options

	row=$(lookup "$RIG/kernels" "$name" kernel)
	read -r _ _ suite what <<<"$row"
	if [ "$suite" = source ]; then
		options=$(for part in $what "$arch"; do rows "$RIG/config/$part.config"; done)
		# shellcheck disable=SC2086
		cached "kernel-$name-$arch" source_kernel "$arch" $options
	else
		cached "kernel-$name-$arch" stock_kernel "$suite" "$arch" "${what/\%/${arch/%arm/armmp}}"
	fi
}
