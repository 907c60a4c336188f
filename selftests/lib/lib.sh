# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For tests in shell: source this, make checks, and end with `finish`.

# shellcheck source=/dev/null
. "${KTAP_HELPERS:-./ktap_helpers.sh}"

: "${MODULES:=/}" "${OUT:=/tmp}"
[ ! -e bin/minipmu ] || PATH=$PWD/bin:$PATH
# As run.sh does, for a test that is started by hand.
[ -n "${MINIPMU_FEATURES+set}" ] || [ ! -e detect.sh ] || MINIPMU_FEATURES=$(./detect.sh)
export MINIPMU_FEATURES

# A folder of this test's own, gone when it ends.
TMP=$(mktemp -d)
chmod 1777 "$TMP"
trap 'rm -rf "$TMP"' EXIT

ktap_print_header

finish()
{
	[ "$KSFT_NUM_TESTS" -gt 0 ] || ktap_set_plan $((KTAP_TESTNO - 1))
	ktap_finished
}

# note TEXT: a diagnostic, of any number of lines.
note()
{
	printf '%s\n' "$*" | sed 's/^/# /'
}

# fail DESCRIPTION WHY
fail()
{
	note "$2"
	ktap_test_fail "$1"
}

# check DESCRIPTION COMMAND...
check()
{
	checking=$1
	shift
	if "$@"; then ktap_test_pass "$checking"; else fail "$checking" "failed: $*"; fi
}

# check_equal DESCRIPTION VALUE EXPECTED
check_equal()
{
	if [ "$2" = "$3" ]; then ktap_test_pass "$1"; else fail "$1" "got '$2', not '$3'"; fi
}

# check_match DESCRIPTION TEXT EXTENDED_REGEX: some line matches.
check_match()
{
	if printf '%s\n' "$2" | grep -q -E -e "$3"; then
		ktap_test_pass "$1"
	else
		fail "$1" "nothing matches '$3' in: $2"
	fi
}

# in_range VALUE LOW HIGH: all three are numbers, and the ends are allowed.
in_range()
{
	awk 'BEGIN {
		for (i = 1; i <= 3; i++)
			if (ARGV[i] !~ /^-?[0-9]+(\.[0-9]+)?$/)
				exit 1
		exit !(ARGV[2] + 0 <= ARGV[1] + 0 && ARGV[1] + 0 <= ARGV[3] + 0)
	}' "$1" "$2" "$3"
}

# check_range DESCRIPTION VALUE LOW HIGH
check_range()
{
	if in_range "$2" "$3" "$4"; then
		note "$2 is within $3 to $4"
		ktap_test_pass "$1"
	else
		fail "$1" "got '$2', not $3 to $4"
	fi
}

# has FEATURE: the words are in ./features.
has()
{
	if [ "$1" = test-build ]; then
		[ -e "$MODULES/minipmu-test.ko" ]
	else
		case " $MINIPMU_FEATURES " in *" $1 "*) true ;; *) false ;; esac
	fi
}

# either FEATURE WITH WITHOUT
either()
{
	if has "$1"; then echo "$2"; else echo "$3"; fi
}

# miscount INSTRUCTIONS: how far a real core's count of them may be off. As in board.h.
miscount()
{
	either exact 0 $((100 + $1 / 200))
}

# leeway SAMPLES: how many of them a real board may delay, merge or leave to the timer.
leeway()
{
	either exact 0 $((2 + ${1:-0} / 10))
}

# By how much to multiply a workload, so that it lasts at least as long as on an exact board.
speed_factor()
{
	if has steady && ! has exact; then echo $(($(probes/speed nops) / 1000 + 1)); else echo 1; fi
}

# skip DESCRIPTION FEATURE WHY
skip()
{
	__ktap_test ok "$1" "SKIP needs $2: $3"
	KTAP_CNT_SKIP=$((KTAP_CNT_SKIP + 1))
}

# require FEATURE WHY: without it, skip the rest of the test.
require()
{
	has "$1" && return
	skip "the rest" "$1" "$2"
	finish
}

# needs DESCRIPTION FEATURE WHY: whether the board has it; if not, skip that check.
needs()
{
	has "$2" || { skip "$@"; false; }
}

# To read a file, perf has only to be installed. It does not need the PMU.
needs_stock_perf()
{
	command -v perf >/dev/null || { skip "stock perf" perf "it is not installed"; false; }
}

page_kib()
{
	awk 'NR == 1 { pages = $1 } /^VmSize/ { print $2 / pages }' /proc/$$/statm /proc/$$/status
}

unload_module()
{
	[ ! -d /sys/module/minipmu ] || rmmod minipmu
}

# load_module [PARAMETER=VALUE...]: afresh. The test ends if it will not load.
load_module()
{
	unload_module && insmod "$MODULES/minipmu.ko" "$@" && return
	ktap_exit_fail_msg "cannot load minipmu.ko: $(dmesg | tail -n 1)"
}

load_test_module()
{
	require test-build "faults are injected only there"
	unload_module && insmod "$MODULES/minipmu-test.ko" "$@" && return
	ktap_exit_fail_msg "cannot load minipmu-test.ko: $(dmesg | tail -n 1)"
}

# as_user COMMAND...: with no privilege at all.
as_user()
{
	setpriv --reuid=1000 --regid=1000 --clear-groups "$@"
}
