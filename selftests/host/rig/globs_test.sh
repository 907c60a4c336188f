#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# When files move away from under a pattern, the Makefiles, the lint and the suite stop and say so.

. ../lib/lib.sh

RIG=selftests/qemu

# after EDIT COMMAND...: what the command says, and its status, in a copy of the project so edited.
after()
(
	rm -rf "$TMP/top"
	mkdir "$TMP/top" && cd "$TMP/top" || exit
	tar -c -C "$TOP" --exclude=./build --exclude='./.*' . | tar -x
	eval "$1"
	{ env -u MAKEFLAGS -u MAKELEVEL LC_ALL=C "${@:2}" 2>&1; echo "status $?"; } | tr '\n' ' '
)

# stops DESCRIPTION EDIT WORDS COMMAND...
stops()
{
	check_match "$1" "$(after "$2" "${@:4}")" "$3.*status [1-9] \$"
}

check_equal "make is content with the project as it is" "$(after : make -s clean)" "status 0 "
stops "but not with the library's sources gone" 'mv tools/lib tools/library' \
	'no file matches tools/lib/\*\.c' make clean
stops "nor with one pattern of two that finds nothing" 'rm tools/examples/*.cpp' \
	'no file matches tools/examples/\*\.cpp' make clean
stops "nor with the C tests moved" 'mv selftests/*/*_test.c selftests' \
	'no file matches selftests/\*/\*_test\.c' make clean
stops "nor with those in shell" 'mv selftests/*/*_test.sh selftests' \
	'no file matches selftests/\*/\*_test\.sh' make clean
stops "nor with the driver" 'mv driver kernel' 'no file matches driver/' make clean

check_match "the lint is content too" "$(after : $RIG/lint plan licences)" 'status 0 $'
stops "but not with no tests for a board" 'rm selftests/*/*_test.*' 'no file is left' $RIG/lint plan
stops "nor with no tests in C" "find -name '*_test.c' -delete" 'no file matches \*_test\.c' $RIG/lint plan
stops "nor with a test that the plan lacks" 'touch selftests/cli/new_test.sh' \
	'cli/new_test.sh is not in the plan' $RIG/lint plan
for folder in selftests selftests/host selftests/driver/deeper; do
	stops "nor with a test in $folder" "mkdir -p $folder; mv selftests/driver/abi_test.c $folder" \
		"$folder/abi_test.c is where no test is looked for" $RIG/lint plan
done
stops "nor with no awk to check the licence of" "find -name '*.awk' -delete" \
	'no file matches \*\.awk' $RIG/lint licences
stops "nor with a file that has none" 'echo >driver/new.c' 'driver/new.c: no SPDX line' $RIG/lint licences

stops "the suite stops with the PC's tests moved" 'mv selftests/host/*/*_test.c selftests/host' \
	'no match: .*host/\*/\*_test\.c' env TEST=judge $RIG/suite test
stops "and with the steps that follow a boot" 'mv selftests/host/*/*_after.sh selftests/host' \
	'no match: .*_after\.sh' env TEST=judge $RIG/suite test
finish
