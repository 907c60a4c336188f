#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The lint's check of the driver's layers, on a little driver that is spoilt one way at a time.

. ../lib/lib.sh

# judge [FILE TEXT]: what the check says when FILE ends with TEXT.
judge()
{
	local top=$TMP/top source status=0

	rm -rf "$top"
	mkdir -p "$top/driver"
	printf 'objects-y := %s\n' meter 'irq probe' core >"$top/Kbuild"
	for source in meter irq probe core; do
		echo "int $source(void);" >"$top/driver/$source.h"
		printf '#include "%s.h"\n' "$source" core >"$top/driver/$source.c"
		echo "int $source(void) { return core(); }" >>"$top/driver/$source.c"
	done
	[ $# = 0 ] || echo "$2" >>"$top/driver/$1"
	(cd "$top/driver" && cc -w -c ./*.c)
	../qemu/layers "$top" "$top"/driver/*.o || status=$?
	echo "status $status"
}

check_equal "calls that run downward pass" "$(judge)" "status 0"
check_equal "an include of a higher file fails" "$(judge core.h '#include "meter.h"')" \
	$'core.h: meter.h is not below it\nstatus 1'
check_equal "so does one within a line" "$(judge irq.c '#include "probe.h"')" \
	$'irq.c: probe.h is not below it\nstatus 1'
check_equal "and a call without an include" "$(judge core.c 'int irq(void), (*up)(void) = irq;')" \
	$'core.o: irq in irq.o is not below it\nstatus 1'
check_equal "and a file on no line" "$(judge stray.h '#include "core.h"')" \
	$'stray.h: is on no line of Kbuild\nstatus 1'
check_equal "and a write to a register" "$(judge irq.h '#define stop() mp_write(pmcr, 0)')" \
	$'irq.h: writes a register\nstatus 1'
check_equal "except in the core" "$(judge core.h '#define stop() mp_write(pmcr, 0)')" "status 0"
finish
