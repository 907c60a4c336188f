#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What report_test.sh recorded on a board, read on the PC by us and by stock perf.

. ../lib/lib.sh
. ../lib/report_lib.sh

# No server may be asked for a debug file. Asking this one would make its cache folder.
export DEBUGINFOD_URLS=file://$TMP/no-server DEBUGINFOD_CACHE_PATH=$TMP/debuginfod HOME=$TMP

# report NAME ARG...
report()
{
	minipmu report -i "$kept/$1.data" --symfs "$root" --kallsyms "$kept/kallsyms" "${@:2}" \
		2>"$TMP/log"
}

stock()
{
	DEBUGINFOD_URLS='' "$@" --symfs "$root" 2>/dev/null
}

# Start again from the board's files.
fresh_root()
{
	root=$TMP/root
	rm -rf "$root"
	cp -r "$kept/root" "$root"
	program=$(find "$root" -name shares-debug)
	tools=arm-linux-gnueabihf
	readelf -h "$program" | grep -q 'Machine: *ARM' || tools=aarch64-linux-gnu
}

check_unwinding()
{
	local data

	check_shares "report" "$(report shares-debug-dwarf)"
	check_callers "dwarf" "$(report shares-debug-dwarf --folded)"
	check_callers "frame pointers" "$(report shares-frames-fp --folded)"
	check_callers "perf's own file" "$(report stock --folded)"
	for data in "$kept"/chain-{debug,table[s]}-dwarf.data; do
		[ ! -e "$data" ] ||
			check_equal "${data##*/}: every stack is whole and right" \
				"$(judge_chain "$(report "$(basename "$data" .data)" --folded)")" \
				"wrong=0 short=0"
	done
}

check_stock_perf()
{
	local perf data=$kept/shares-debug-dwarf.data

	for perf in perf-6.1 perf-6.12; do
		check_shares "$perf" \
			"$(stock $perf report -i "$data" --stdio --no-children -g none --sort sym)"
		check_match "$perf annotate finds the loop" \
			"$(stock $perf annotate -i "$data" --stdio --objdump $tools-objdump -s sixty)" \
			'^ +[1-9][0-9]+\.[0-9]+ +: +[0-9a-f]+: +(subs|b\.?hi)'
		check_match "$perf diff compares two files" \
			"$(stock $perf diff --sort sym "$data" "$kept/shares-debug-fp.data")" \
			'^ +(5[89]|6[01])\.[0-9]+% +([-+][01]\.[0-9]+%)? +\[\.\] sixty'
	done
	# Versions of perf differ in the widths of their columns.
	check_equal "script agrees with perf script about perf's own file" \
		"$(minipmu script -i "$kept/stock.data" -G -F tid,time,period,ip | awk '$1 = $1')" \
		"$(stock perf-6.12 script -i "$kept/stock.data" -G -F tid,time,period,ip |
		   awk '$1 = $1')"
}

# The hottest instruction.
check_addresses()
{
	local address line

	address=$(report shares-debug-dwarf --sort addr | awk '!/^#/ { print $4; exit }')
	line=$($tools-addr2line -s -e "$program" "$address" | cut -d ' ' -f 1)
	check_equal "addr is as binutils have it" \
		"$($tools-addr2line -f -i -e "$program" "$address" | tail -n 2 | head -n 1)" sixty
	check_match "so is srcline" "$(report shares-debug-dwarf --sort addr,srcline)" \
		" $address +$line "
}

# check_annotate DESCRIPTION
check_annotate()
{
	local listing

	listing=$(minipmu annotate -i "$kept/shares-debug-dwarf.data" --symfs "$root" 2>&1)
	check_match "$1: the hottest function has its share" "$listing" \
		' in shares-debug: .* (5[89]|6[01])\.[0-9]+% of cycles'
	check_range "$1: all of which is in the loop" \
		"$(awk '/% .* (subs|b\.?hi)/ { sum += $1 } END { print sum }' <<<"$listing")" 99 100.1
}

# The page's data is compressed, and in base 64.
check_exports()
{
	local text

	check "the recording has the command's arguments" grep -q -a if=/dev/zero "$kept/kernel.data"
	text=$(report kernel --html - | sed -n 's/.*type=text.plain>\(.*\)<.script>$/\1/p' |
		node -p 'zlib.inflateSync(Buffer.from(fs.readFileSync(0, "utf8"), "base64")) + ""' |
		tr -d '\0')
	check_equal "the page has its functions, but not those" \
		"$(grep -a -o -E '"vfs_read"|/dev/zero' <<<"$text" | uniq)" '"vfs_read"'
	check_equal "and so has the Firefox Profiler's file" \
		"$(report kernel --firefox - | grep -o -E '"vfs_read |/dev/zero')" '"vfs_read '
}

check_kernel()
{
	local kernel_frames='s/^.*;((__)?(ret_fast|el0|arm64_)[^;]*;)/\1/p'

	check_equal "the kernel's names are those on the board" \
		"$(report kernel --folded | sed -n -E "$kernel_frames" | cut -d ' ' -f 1 | sort -u)" \
		"$(sed -n -E "$kernel_frames" "$kept/kernel.folded" | cut -d ' ' -f 1 | sort -u)"
	check_range "and they are there" "$(row_share "$(report kernel --sort dso)" '[kernel.kallsyms]')" 80 100
	check_match "the PC's own kernel is not used" \
		"$(minipmu report -i "$kept/kernel.data" 2>&1)" 'recording is of another kernel'
}

check_stripped()
{
	local start size table range

	read -r start size _ < <($tools-nm -S "$program" | grep ' sixty$')
	start=$((16#$start & ~1))
	$tools-objcopy --only-keep-debug --compress-debug-sections "$program" "$TMP/shares.debug"
	$tools-objcopy --strip-all --add-gnu-debuglink="$TMP/shares.debug" "$program"

	table=$(report shares-debug-dwarf --sort sym)
	range=$(awk '!/^#/ { print $NF; exit }' <<<"$table")
	check_range "stripped: one range has the 60 %" "$(row_share "$table" "$range")" 58 62
	check_equal "stripped: it starts where the function does" "${range%-0x*}" \
		"$(printf 'shares-debug+%#x' "$start")"
	check_range "stripped: and ends with it, or its padding" \
		"$((${range##*-} + 1 - start - 16#$size))" 0 15
}

check_debug_files()
{
	local id place

	id=$(readelf -n "$program" | sed -n 's/.*Build ID: //p')
	for place in "${program%/*}/.debug/shares.debug" \
		"$root/usr/lib/debug/.build-id/${id::2}/${id:2}.debug"; do
		install -D "$TMP/shares.debug" "$place"
		check_callers "debug file in ${place#"$root"}" "$(report shares-debug-dwarf --folded)"
		rm "$place"
	done

	cp "${program%-*}-frames" "${program%/*}/shares.debug"
	check_equal "another build's debug file gives no names" \
		"$(report shares-debug-dwarf | grep -c sixty)" 0
	check_match "but a doubt" "$(report shares-debug-dwarf)" 'debug file from another build'
}

check_rebuilt()
{
	local data

	cp "${program%-*}-frames" "$program"
	for data in shares-debug-dwarf stock; do
		check_equal "$data: a rebuilt program gives no names" \
			"$(report $data | grep -c -E 'sixty|thirty')" 0
		check_match "$data: but a doubt" "$(report $data)" 'shares-debug: rebuilt'
	done
	cp "$(find "$kept/root" -name shares-debug)" "$root/"
	check_shares "the right build, loose in the folder" "$(report shares-debug-dwarf)"
}

check_pack()
{
	local perf packed=$TMP/packed.data

	minipmu pack -q -i "$kept/stock.data" --symfs "$root" -o "$packed" 2>/dev/null
	check_callers "perf's own file, packed" "$(minipmu report -i "$packed" --folded 2>/dev/null)"
	check_match "it has source lines" "$(minipmu report -i "$packed" --sort srcline 2>&1)" \
		' shares\.c:[0-9]+$'
	check_equal "but no longer the arguments" \
		"$(grep -c -a stock.data "$kept/stock.data") $(grep -c -a stock.data "$packed")" "1 0"
	for perf in perf-5.10 perf-6.1 perf-6.12; do
		command -v $perf >/dev/null || continue
		check_shares "$perf, packed" \
			"$(stock $perf report -i "$packed" --stdio --no-children -g none --sort sym)"
	done
}

# All the names here are to come from files, so zero the size of those that the recordings carry.
forget_names()
{
	local data

	rm -rf "$TMP/kept"
	cp -r "$kept" "$TMP/kept"
	kept=$TMP/kept
	for data in "$kept"/{shares-*,chain-*,kernel}.data; do
		dd if=/dev/zero of="$data" bs=1 seek=160 count=8 conv=notrunc status=none
	done
}

for kept in "$OUT"/report*/; do
	forget_names
	fresh_root
	note "$kept, for $tools"
	check_unwinding
	check_stock_perf
	check_pack
	check_addresses
	check_annotate annotate
	check_exports
	check_kernel
	check_stripped
	check_annotate "annotate, stripped"
	check_debug_files
	check_rebuilt
done
check "debuginfod was left alone" test ! -e "$DEBUGINFOD_CACHE_PATH"
finish
