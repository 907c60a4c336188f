#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Run kselftests from the folder that holds them. Documentation/testing.md has more.

usage()
{
	cat <<-'EOT'
	usage: ./run.sh [OPTION...] ['[VAR=value...] TEST [ARG...]'...]

	With no test named, run them all and write minipmu-report.txt. Otherwise print their KTAP.

	  --lacks=a,b     features that the board is known to lack, though it seems to have them
	  --has=a,b       the reverse; the words are in ./features
	  --report=FILE   show progress, and write the results and the board's description there

	Any variable reaches the test; these mean something here:
	  MODULES=dir     where minipmu.ko is, and minipmu-test.ko if it was built
	  MODULE=test     which is loaded afresh for a C test: test, none, or by default the ordinary one
	  PARAMS='a=1'    its parameters
	  BITS=32         run the 32-bit build, from the folder of the same name with 32 added
	  LIMIT=3000      the seconds after which the test is killed
	  OUT=dir         where tests leave files for a PC to check

	The status is 0 if some checks passed and none failed, 1 otherwise, and 2 if it cannot start.
	EOT
}

HERE=$(cd "$(dirname "$0")" && pwd)
# host/slow/owner_test.sh holds this against the clock of an emulated core.
MINUTES=6

. "$HERE/run_state.sh"

refuse()
{
	echo "run.sh: $*" >&2
	exit 2
}

# state SIGN LIST: add to what the owner says of the board.
state()
{
	for word in $(echo "$2" | tr , ' '); do
		cut -f 1 "$HERE/features" | grep -q -x -F -e "$word" ||
			refuse "no feature '$word'; see $HERE/features"
		stated="$stated $1$word"
	done
}

# The host tests run on a PC, which has no module to test and no state to look after.
on_board()
{
	[ -e "$MODULES/minipmu.ko" ]
}

# What would fail many tests, and is not the driver's fault.
check_prerequisites()
{
	on_board || refuse "there is no minipmu.ko: run this in the folder that make board-tests left"
	[ "$(id -u)" = 0 ] || refuse "the tests load modules, so they need root"
	said=$(bin/minipmu --version 2>&1) || refuse "the programs do not run here: $said"
	# Through env, as setpriv itself still has root's rights when it looks a program up.
	said=$(setpriv --reuid=1000 --regid=1000 --clear-groups env "$PWD/workloads/insns" 1000 2>&1) ||
		refuse "the tests need util-linux's setpriv, and a folder that all users can reach: $said"
	[ "$(cat /sys/module/minipmu/refcnt 2>/dev/null || echo 0)" = 0 ] ||
		refuse "minipmu is in use, and the tests have to unload it"
}

can_follow_threads()
{
	case " $MINIPMU_FEATURES " in *' arm '* | *' tracepoints '*) true ;; *) false ;; esac
}

# A file system of its own, as /tmp may forbid programs and devices, or be on a slow card.
make_scratch()
{
	scratch=$(mktemp -d) || exit 2
	! on_board || mount -t tmpfs tmpfs "$scratch"
	chmod 755 "$scratch"
	mkdir -m 1777 "$scratch/tmp" "$scratch/out"
	: >"$scratch/counts"
}

after_test()
{
	on_board || return 0
	end_strays "$scratch/tmp"
	restore_settings
}

clean_up()
{
	trap '' HUP INT TERM PIPE
	after_test
	! on_board || { restore_module; umount -l "$scratch"; }
	rm -rf "$scratch"
}

# The kernel's flags for "has warned" and "has oopsed".
taint()
{
	echo $(($(cat /proc/sys/kernel/tainted) & 640))
}

seconds()
{
	cut -d . -f 1 /proc/uptime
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
		sleep "${LIMIT:-3000}" &
		wait
		echo "Bail out! Still running after ${LIMIT:-3000} seconds"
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
	export TMPDIR="$scratch/tmp" OUT="${OUT:-$scratch/out}"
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

# tell FORMAT ARG...: progress, for a person. Without a report, the KTAP is all that is printed.
tell()
{
	# shellcheck disable=SC2059
	[ -z "$report" ] || printf "$@" >&3
}

# judge ENTRY STATUS: set $passed, $failed and $skipped, and leave the failures in a file.
judge()
{
	{ printf '1..1\n# Subtest: %s\n' "$1"; cat "$scratch/log"; echo "$2 1"; } |
		LC_ALL=C awk -f "$HERE/judge.awk" "$HERE/features" - >"$scratch/verdict"
	tail -n 1 "$scratch/verdict" >"$scratch/count"
	read -r passed failed skipped <"$scratch/count"
	cat "$scratch/count" >>"$scratch/counts"
}

# run_test NUMBER TOTAL ENTRY
run_test()
{
	outcome=ok before=$(taint) began=$(seconds)
	tell '%2d/%d  %-28s ' "$1" "$2" "$3"
	echo "# Subtest: $3"
	# If the board stops now, the report ends with the name of the test.
	[ -z "$report" ] || sync

	# Through a file, so that no reader runs while the test measures.
	run_entry "$3" >"$scratch/output" 2>&1 3>&- || outcome="not ok"
	after_test
	[ "$(taint)" = "$before" ] || echo "Bail out! The kernel warned: see dmesg" >>"$scratch/output"
	[ -z "$interrupted" ] || echo "Bail out! Interrupted" >>"$scratch/output"
	awk '{ print "  " $0 }' "$scratch/output" | tee "$scratch/log"

	judge "$3" "$outcome"
	if [ "$failed" != 0 ]; then
		word=FAIL
		printf 'not ok %d %s\n' "$1" "$3"
	elif [ "$passed" = 0 ]; then
		word=SKIP reason=$(sed -n '/.*# SKIP /{s///p;q}' "$scratch/log")
		printf 'ok %d %s # SKIP %s\n' "$1" "$3" "$reason"
	else
		word=PASS
		printf 'ok %d %s\n' "$1" "$3"
	fi
	tell '%s %4d s  %d passed, %d failed, %d skipped\n' $word $(($(seconds) - began)) \
		"$passed" "$failed" "$skipped"
	case $word in
	FAIL) tell '%s\n' "$(sed '$d; /^ /d; s/^[^:]*: /         /' "$scratch/verdict")" ;;
	SKIP) tell '         %s\n' "$reason" ;;
	esac
}

begin_report()
{
	true >"$report" || refuse "name another file with --report"
	exec 3>&1 >>"$report"
	tell 'All the tests take about %d minutes on a 1 GHz core. Leave the board idle meanwhile.\n' \
		$MINUTES
	tell 'The report goes to %s.\n' "$report"
}

report='' stated='' interrupted=''
while [ "${1#-}" != "${1:-}" ]; do
	case $1 in
	--lacks=*) state - "${1#*=}" ;;
	--has=*) state '' "${1#*=}" ;;
	--report=?*) report=${1#*=} ;;
	-h | --help) usage && exit ;;
	*) usage >&2 && exit 2 ;;
	esac
	shift
done

[ $# != 0 ] || cd "$HERE" || exit 2
[ -n "$MODULES" ] || { [ -e minipmu.ko ] && MODULES=$PWD; } || MODULES=/
export MODULES

if [ $# = 0 ]; then
	: "${report:=$PWD/minipmu-report.txt}"
	for test in *_test *_test.sh; do
		[ -e "$test" ] || continue
		case $test in
		borrow_test | direct*_test | fault_test | power_test | stress_test)
			[ ! -e "$MODULES/minipmu-test.ko" ] || test="MODULE=test $test" ;;
		esac
		set -- "$@" "$test"
	done
fi

if [ -z "${MINIPMU_FEATURES+set}" ] || [ -n "$report" ]; then check_prerequisites; fi
[ -z "$report" ] || begin_report
if [ -z "${MINIPMU_FEATURES+set}" ] || [ -n "$stated" ]; then
	# shellcheck disable=SC2086
	MINIPMU_FEATURES=$(./detect.sh $stated) || exit 2
fi
export MINIPMU_FEATURES
[ -z "$report" ] || can_follow_threads ||
	refuse "this arm64 kernel cannot follow threads, as most tests do: build it with CONFIG_FTRACE"
tell 'The board should have: %s\n\n' "$MINIPMU_FEATURES"

! on_board || save_state
make_scratch
trap clean_up EXIT
trap 'interrupted=y' HUP INT TERM PIPE

echo "KTAP version 1"
echo "1..$#"
echo "# $(uname -srm) $(tr -d '\0' 2>/dev/null </proc/device-tree/model)"
[ -z "$stated" ] || echo "# The owner states:$stated"
if [ -n "$report" ]; then
	. ./run_report.sh
	describe_board
fi

number=0
for entry; do
	number=$((number + 1))
	if [ -n "$interrupted" ]; then
		tell 'Interrupted: the tests from %s on count as one failure.\n' "$entry"
		echo "0 1 0" >>"$scratch/counts"
		break
	fi
	run_test $number $# "$entry"
done

[ -z "$report" ] || section "dmesg after" dmesg
totals=$(awk '{ p += $1; f += $2; s += $3 } END {
	printf "%s: %d passed, %d failed, %d skipped", f ? "FAIL" : p ? "PASS" : "SKIP", p, f, s
	}' "$scratch/counts")
echo "# $totals"
trap - EXIT
clean_up
tell '\nPlease send us %s, whatever the result.\n%s\n' "$report" "$totals"
[ "${totals%%:*}" = PASS ]
