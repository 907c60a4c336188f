#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# QEMU lets an ARMv7 core use PMU registers that came later, and silicon does not. So look for
# them in the disassembly of everything that is built for 32-bit ARM.

. ../lib/lib.sh

CROSS=arm-linux-gnueabihf-

# accesses FILE...: each access to CP15's PMU space, as "CRn CRm op2", or "64-bit CRm".
accesses()
{
	"${CROSS}objdump" -d --no-show-raw-insn "$@" | tr -d ',{}' | awk '
		$3 != 15 { next }
		$2 ~ /^(mrrc|mcrr)/ && $7 == "cr9" { print "64-bit", $7 }
		$2 ~ /^(mrc|mcr([^r]|$))/ && ($6 == "cr9" || ($6 == "cr14" && substr($7, 3) + 0 >= 8)) {
			print $6, $7, $8
		}' | sort -u
}

# too_new FILE...: those of them that ARMv7 without the Virtualization Extensions lacks.
too_new()
{
	accesses "$@" | grep -v -x -E 'cr9 cr12 [0-7]|cr9 cr1[34] [0-2]'
}

# caught REGISTER INSTRUCTION ACCESS
caught()
{
	for state in arm thumb; do
		printf '.syntax unified\n.%s\nit ne\n%s\n' $state "$2" |
			"${CROSS}as" -march=armv7-a -o "$TMP/bad.o"
		check_equal "$1 would be caught in $state code" "$(too_new "$TMP/bad.o")" "$3"
	done
}

# clean FILE
clean()
{
	check_match "$1 is seen to read PMXEVCNTR" "$(accesses "$TOP/$1")" '^cr9 cr13 2$'
	check_equal "$1 uses no later register" "$(too_new "$TOP/$1")" ""
}

caught PMEVCNTR0 'mrcne p15, 0, r0, c14, c8, 0' 'cr14 cr8 0'
caught PMEVCNTR30 'mcrne p15, 0, r0, c14, c11, 6' 'cr14 cr11 6'
caught PMEVTYPER1 'mcrne p15, 0, r0, c14, c12, 1' 'cr14 cr12 1'
caught PMCCFILTR 'mcrne p15, 0, r0, c14, c15, 7' 'cr14 cr15 7'
caught "a 64-bit read of PMCCNTR" 'mrrcne p15, 0, r0, r1, c9' '64-bit cr9'
caught "a 64-bit write of PMCCNTR" 'mcrrne p15, 0, r0, r1, c9' '64-bit cr9'
caught PMOVSSET 'mcrne p15, 0, r0, c9, c14, 3' 'cr9 cr14 3'
caught PMCEID2 'mrcne p15, 0, r0, c9, c14, 4' 'cr9 cr14 4'

for kernel in 6.1 6.12; do
	"$TOP/selftests/qemu/build" arm $kernel >"$TMP/log" 2>&1 || fail "the build" "$(cat "$TMP/log")"
	clean build/arm/$kernel/module/minipmu.ko
done
clean build/arm/libminipmu.so.0

finish
