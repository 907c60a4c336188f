#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Profiles of programs whose shares and callers are known: see workloads/shares.c and chain.c.
# The recordings and their files are left in $OUT for host/cli/report_after.sh.

. ./lib.sh
. ./report_lib.sh

require cycles "there is nothing to sample"
load_module

KEPT=$OUT/report${BITS:-}
WORKLOADS=$(pwd -P)/workloads
mkdir -p "$KEPT"
speed=$(speed_factor)
ROUNDS=$((8000000 * speed))

# record NAME ARG...
record()
{
	name=$1
	shift
	minipmu record -e cycles -o "$KEPT/$name.data" "$@" >/dev/null 2>"$TMP/log" ||
		fail "record $name" "$(cat "$TMP/log")"
}

# record_shares FLAVOUR CALL_GRAPH: by a prime period that is far out of step with the kernel's tick.
record_shares()
{
	record "shares-$1-$2" -c 487007 --call-graph "$2" \
		"$WORKLOADS/shares-$1" "$WORKLOADS/libshares-$1" $ROUNDS
}

# record_chain FLAVOUR CALL_GRAPH
record_chain()
{
	record "chain-$1-$2" -c 200003 --call-graph "$2" "$WORKLOADS/chain-$1" 300000
}

report()
{
	name=$1
	shift
	minipmu report -i "$KEPT/$name.data" "$@" 2>"$TMP/log"
}

record_shares debug dwarf
check_shares "report" "$(report shares-debug-dwarf)"
check_callers "dwarf" "$(report shares-debug-dwarf --folded)"
check_totals "dwarf" "$(report shares-debug-dwarf --children -g callee)"
record_shares debug fp

check_match "diff is quiet about one program" \
	"$(minipmu diff "$KEPT/shares-debug-dwarf.data" "$KEPT/shares-debug-fp.data")" \
	'sampling noise: 0 of'
record slower -c 487007 "$WORKLOADS/shares-bare" "$WORKLOADS/libshares-bare" $ROUNDS \
	$((ROUNDS * 5 / 2))
changes=$(minipmu diff "$KEPT/shares-debug-fp.data" "$KEPT/slower.data" --sort sym)
check_match "in another build it finds one function changed" "$changes" 'sampling noise: 1 of'
check_range "which comes first, and is 2.5 times slower" \
	"$(echo "$changes" | awk '!/^#/ { if ($1 $NF == "MOREten") print $5; exit }')" 2.2 2.8

record_shares frames fp
check_callers "frame pointers" "$(report shares-frames-fp --folded)"

record_shares bare fp
stacks=$(report shares-bare-fp --folded)
check_range "bare code: the link register names a leaf's caller" \
	"$(stack_share "$stacks" 'via_sixty;sixty')" 58 62
check_range "bare code: a stale link register is not used, nor a caller skipped" \
	"$(stack_share "$(echo "$stacks" | sed 's/^shares-bare;/;alone;/')" 'alone;thirty')" 28 32
check_match "bare code: the file and the flag are named" "$(cat "$TMP/log")" \
	' [89][0-9]\.[0-9]% in shares-bare: .* -f[a-z-]+'
record_shares bare dwarf
check_callers "thin wrappers need no tables" "$(report shares-bare-dwarf --folded)"

for way in debug-dwarf tables-dwarf frames-fp apcs-fp; do
	[ -e "$WORKLOADS/chain-${way%-*}" ] || continue
	record_chain "${way%-*}" "${way#*-}"
	check_equal "$way: every stack of the chain is whole and right" \
		"$(judge_chain "$(report "chain-$way" --folded)")" "wrong=0 short=0"
done
record_chain bare dwarf
check_match "bare code: stacks of the chain are short, but never wrong" \
	"$(judge_chain "$(report chain-bare-dwarf --folded)")" '^wrong=0 short=[1-9]'
check_match "and the flag for tables is named" "$(cat "$TMP/log")" 'in chain-bare: .* -f[a-z-]+-tables'

record kernel -c 200003 -g dd if=/dev/zero of=/dev/null bs=64k count=$((2000 * speed))
stacks=$(report kernel --folded)
check_range "the kernel has names and callers" \
	"$(stack_share "$stacks" 'ksys_read;vfs_read;.*')" 50 100

head -c 300000 "$(command -v minipmu)" >"$TMP/input"
record gzip -c 200003 --call-graph dwarf "$(PATH=/usr/bin:/bin && command -v gzip)" -k "$TMP/input"
check_range "a stripped program's five hottest ranges hold most of its samples" \
	"$(report gzip --sort sym | awk '/\+0x.*-0x/ && n++ < 5 { sum += $1 } END { print sum }')" 50 100

needs_stock_perf || finish
check_shares "stock perf" "$(perf report -i "$KEPT/shares-debug-dwarf.data" --stdio \
	--no-children -g none --sort sym 2>/dev/null)"
perf record -e cpu-clock -c 500009 -m 512 --call-graph dwarf,1024 -N -o "$KEPT/stock.data" \
	"$WORKLOADS/shares-debug" "$WORKLOADS/libshares-debug" $ROUNDS >/dev/null 2>&1
check_shares "perf's own file" "$(report stock)"
check_callers "perf's own file" "$(report stock --folded)"

cp /proc/kallsyms "$KEPT/"
report kernel --folded >"$KEPT/kernel.folded"
mkdir -p "$KEPT/root$WORKLOADS"
cp "$WORKLOADS"/*shares-* "$WORKLOADS"/chain-* "$KEPT/root$WORKLOADS"
finish
