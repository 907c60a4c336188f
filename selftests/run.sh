#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Run kselftests from the folder that holds them, and print KTAP.
#
#   ./run.sh                             every test
#   ./run.sh '[VAR=value...] TEST [ARG...]'...
#
# Any variable reaches the test; these mean something here:
#   MODULES=dir   where minipmu.ko is, and minipmu-test.ko if it was built
#   MODULE=test   which is loaded afresh for a C test: test, none, or by default the ordinary one
#   PARAMS='a=1'  its parameters
#   BITS=32       run the 32-bit build, from the folder of the same name with 32 added
#   LIMIT=900     the seconds after which the test is killed
#   OUT=dir       where tests leave files for a PC to check

[ -n "$MODULES" ] || { [ -e minipmu.ko ] && MODULES=$PWD; } || MODULES=/
export MODULES OUT="${OUT:-/tmp}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The kernel's flags for "has warned" and "has oopsed".
taint()
{
	echo $(($(cat /proc/sys/kernel/tainted) & 640))
}

load()
{
	[ "${MODULE:-}" != none ] || return 0
	[ ! -d /sys/module/minipmu ] || rmmod minipmu || return
	# shellcheck disable=SC2086
	insmod "$MODULES/minipmu${MODULE:+-$MODULE}.ko" $PARAMS
}

# The test stays in the foreground, since a background job would ignore SIGINT.
with_limit()
{
	(
		trap 'kill $!; exit' TERM
		sleep "${LIMIT:-900}" &
		wait
		echo "Bail out! Still running after ${LIMIT:-900} seconds"
		kill -9 "$(cat "$scratch/pid")"
	) &
	watchdog=$!
	sh -c 'echo $$ >"$0" && exec "$@"' "$scratch/pid" "$@" </dev/null
	status=$?
	kill "$watchdog" 2>/dev/null
	return "$status"
}

run_entry()
(
	eval "set -- $1"
	while [ "${1#*=}" != "$1" ]; do
		export "${1?}"
		shift
	done
	[ -z "$BITS" ] || cd "$PWD$BITS" || exit
	[ ! -e bin/minipmu ] || PATH=$PWD/bin:$PATH

	case $1 in
	*.sh) has_test_build=$([ -e "$MODULES/minipmu-test.ko" ] && echo test-build) ;;
	*) has_test_build=$([ "$MODULE" = test ] && echo test-build); load || exit ;;
	esac
	echo "# features: $MINIPMU_FEATURES $has_test_build"

	program=$1
	shift
	[ "${program#/}" != "$program" ] || program=./$program
	with_limit "$program" "$@"
)

if [ $# = 0 ]; then
	for test in *_test *_test.sh; do
		[ -e "$test" ] || continue
		case $test in
		borrow_test | direct*_test | fault_test | power_test | stress_test)
			[ ! -e "$MODULES/minipmu-test.ko" ] || test="MODULE=test $test" ;;
		esac
		set -- "$@" "$test"
	done
fi

echo "KTAP version 1"
echo "1..$#"
note="$(uname -srm) $(tr -d '\0' 2>/dev/null </proc/device-tree/model)"
echo "# $note"

number=0 result=0
for entry; do
	number=$((number + 1)) verdict=ok before=$(taint)
	echo "# Subtest: $entry"
	# Through a file, so that no reader runs while the test measures.
	run_entry "$entry" >"$scratch/$number" 2>&1 || verdict="not ok"
	awk '{ print "  " $0 }' "$scratch/$number"
	if [ "$(taint)" != "$before" ]; then
		echo "# The kernel warned: see dmesg"
		verdict="not ok"
	fi
	[ "$verdict" = ok ] || result=1
	printf '%s\n' "$verdict $number $entry"
done
exit "$result"
