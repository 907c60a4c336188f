#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Programs built against 1.0.0 give what they gave, with today's shared library and driver.

. ../lib/lib.sh

RELEASE=library/release-1.0.0

# What calls.c printed with that release's library and driver. Its loops give the numbers.
GAVE="1 CPU with 6 counters, whose events count
there is no CPU 99: see /sys/devices/system/cpu/possible
unknown event 'cylces'; did you mean cycles?
something else, such as perf, changed the PMU, and counts were dropped
reads are direct
5000 thousand between two reads
123 in a routine
2000 thousand from a reset to a stop
7 million in a child
7 million in a child
poll() finds 1 ring ready
2500 delivered, 0 lost, all in the loop; all accounted for"

# build TRIPLET FOLDER: a linker takes only names and versions from a library, so empty calls do.
build()
{
	local flags=(-O2 -D_GNU_SOURCE -I"$RELEASE" -L"$TMP") name

	sed -n 's/^\t\(minipmu_.*\);/void \1(void) {}/p' $RELEASE/libminipmu.map |
		"$1-gcc" -x c - -shared -o "$TMP/libminipmu.so" \
			-Wl,-soname,libminipmu.so.0,--version-script,$RELEASE/libminipmu.map || return
	for name in calls ioctl region sampler; do
		"$1-gcc" "${flags[@]}" -o "$2/$name" $RELEASE/$name.c -lminipmu || return
	done
	"$1-g++" "${flags[@]}" -o "$2/compare" $RELEASE/compare.cpp -lminipmu
}

# try BOARD ARCH TRIPLET
try()
{
	local files=$TMP/$1 out=$TMP/$1.out

	mkdir "$files"
	check "$1: the programs build" build "$3" "$files"
	../qemu/build "$2" && cp "$TOP/build/$2/libminipmu.so.0" "$files"
	check "$1: and run" env BOARD="$1" PMU=own FILES="$files" OUT="$out" SCRIPT="$TMP/script" \
		../qemu/boot

	check_equal "$1: every call gives what it gave" "$(<"$out/calls")" "$GAVE"
	# A turn of these loops is two instructions, and so two cycles.
	check_range "$1: ioctl counts its loop" "$(cut -d ' ' -f 1 "$out/ioctl")" 2000000 2050000
	check_range "$1: region counts its loop" "$(cut -d ' ' -f 1 "$out/region")" 2000000 2050000
	check_equal "$1: sampler samples its loop" \
		"$(grep -c -E '^0x[0-9a-f]+ after [0-9]+ cycles' "$out/sampler"), $(tail -n 1 "$out/sampler")" \
		"20, 20 of 20 samples delivered; the counts are exact"
	check_range "$1: compare finds binary search the faster" \
		"$(awk '{ median[NR] = $5 + 0 } END { print median[1] / (median[2] + 1) }' "$out/compare")" \
		2 200
}

cat >"$TMP/script" <<'EOT'
set -e
insmod /minipmu.ko user_access=1
for program in calls compare ioctl region sampler; do
	LD_LIBRARY_PATH=/files ./$program >/out/$program
done
EOT

try a15 arm arm-linux-gnueabihf
try a53 arm64 aarch64-linux-gnu
finish
