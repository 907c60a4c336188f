#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The lint's check of the tools' layers, on little tools that are spoilt one way at a time.

. ../lib/lib.sh

CHECK=$TOP/selftests/qemu/tool_layers
C=tools/cli

compile()
{
	mkdir -p "build/${1%/*}"
	cc -w -fPIC -Iinclude -Itools/cli -Itools/lib -c -o "build/${1%.c}.o" "$1"
}

# subject PATH HEADER...: a header, and a file that includes those and calls their functions.
subject()
{
	local path=$1 name=${1##*/} header
	shift

	mkdir -p "${path%/*}"
	printf '#pragma once\nvoid %s_do(void);\n' "$name" >"$path.h"
	{
		for header in "$name" "$@"; do echo "#include \"$header.h\""; done
		echo "void ${name}_do(void) {"
		for header; do echo "$(basename "$header")_do();"; done
		echo "}"
	} >"$path.c"
	compile "$path.c"
}

make_tools()
{
	mkdir -p include tools/examples $C/cmd
	echo 'void minipmu_do(void);' >include/minipmu.h
	echo '#include <minipmu.h>' >tools/examples/example.c
	echo '#define COMMANDS' >$C/cmd/commands.h
	subject tools/lib/events
	subject tools/lib/minipmu events
	subject $C/util/text minipmu
	subject $C/util/cli text
	subject $C/perfdata/reader util/cli
	subject $C/symbols/image util/cli
	subject $C/unwind/frame symbols/image
	subject $C/profile/tree unwind/frame symbols/image perfdata/reader
	subject $C/capture/target perfdata/reader minipmu
	subject $C/cmd/record/options util/text
	subject $C/cmd/record/record options capture/target
	subject $C/cmd/script profile/tree
	subject $C/cmd/list minipmu
	subject $C/cmd/main script list record/record
	echo 'MINIPMU_1 { global: minipmu_do; local: *; };' >build/map
	cc -shared -o build/libminipmu.so build/tools/lib/*.o -Wl,--version-script,build/map
}

# judge [FILE TEXT]...: what the check says when each FILE ends with its TEXT.
judge()
(
	rm -rf "$TMP/top"
	cp -r "$TMP/sound" "$TMP/top" && cd "$TMP/top" || exit
	while [ $# != 0 ]; do
		mkdir -p "${1%/*}"
		echo "$2" >>"$1"
		[[ $1 != *.c ]] || compile "$1"
		shift 2
	done
	"$CHECK" . build
	echo "status $?"
)

# refused DESCRIPTION FILE TEXT FAULT
refused()
{
	check_equal "$1" "$(judge "$2" "$3")" "$2: $4"$'\nstatus 1'
}

# calls NAME: a use of that subject that only the object shows.
calls()
{
	echo "void $1_do(void), (*to_$1)(void) = $1_do;"
}

# circle [FILE TEXT]...: the names in it, which may start anywhere.
circle()
{
	judge "$@" | sed 's/^a circle://; s/status /status=/' | xargs -n 1 basename | LC_ALL=C sort | xargs
}

mkdir "$TMP/sound"
(cd "$TMP/sound" && make_tools)

check_equal "uses that run downward pass" "$(judge)" "status 0"
check_equal "commands may share a header" \
	"$(judge $C/cmd/list.c '#include "commands.h"' $C/cmd/record/record.c '#include "cmd/commands.h"')" \
	"status 0"

for pair in util/text:perfdata/reader symbols/image:unwind/frame symbols/image:perfdata/reader \
	unwind/frame:perfdata/reader perfdata/reader:symbols/image capture/target:profile/tree \
	profile/tree:capture/target capture/target:symbols/image capture/target:cmd/commands \
	profile/tree:cmd/script cmd/list:cmd/main; do
	refused "${pair%:*} may not include ${pair#*:}" "$C/${pair%:*}.c" "#include \"${pair#*:}.h\"" \
		"$C/${pair#*:}.h is not below it"
done
refused "nor by a relative path" $C/util/text.h '# include "../symbols/image.h"' \
	"$C/symbols/image.h is not below it"
refused "nor in angle brackets" $C/util/text.h '#include <symbols/image.h>' \
	"$C/symbols/image.h is not below it"
refused "nor call without an include" $C/capture/target.c "$(calls tree)" \
	"tree_do in $C/profile/tree.c is not below it"
refused "the library may not include the command" tools/lib/events.c '#include "util/cli.h"' \
	"$C/util/cli.h is not below it"
refused "a folder must have its place" $C/misc/stray.h '' "is in no known part"

refused "a command may not include another" $C/cmd/record/record.h '#include "cmd/script.h"' \
	"$C/cmd/script.h belongs to another command"
refused "nor call it" $C/cmd/list.c "$(calls options)" \
	"options_do in $C/cmd/record/options.c belongs to another command"
refused "nor reach it through the shared header" $C/cmd/commands.h '#include "script.h"' \
	"$C/cmd/script.h is not below it"

refused "the library's own headers are private" $C/cmd/list.c '#include "../../lib/events.h"' \
	"tools/lib/events.h is private to the library"
refused "to the examples too" tools/examples/example.c '#include "../lib/events.h"' \
	"tools/lib/events.h is private to the library"
refused "a wider include path is no way in" $C/cmd/list.c '#include "events.h"' \
	"events.h is not on the include path"
refused "so is a symbol that it does not export" $C/cmd/list.c "$(calls events)" \
	"events_do in tools/lib/events.c is private to the library"

check_equal "calls may form no circle" "$(circle $C/util/text.c "$(calls cli)")" "cli.c status=1 text.c"
check_equal "nor in the library" "$(circle tools/lib/events.c "$(calls minipmu)")" \
	"events.c minipmu.c status=1"
check_equal "nor may includes" \
	"$(circle $C/util/cli.h '#include "text.h"' $C/util/text.h '#include "third.h"' \
		$C/util/third.h '#include "cli.h"')" "cli.h status=1 text.h third.h"

rm "$TMP/sound/build/$C/util/text.o"
check_match "a missing object is no pass" "$(judge 2>&1 | xargs)" 'text\.o.* status [1-9]'
finish
