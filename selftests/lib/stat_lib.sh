# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For the tests of `minipmu stat`.

. ./lib.sh

# run ARGUMENT...: sets $status, and $said to what went to stderr.
# shellcheck disable=SC2034
run()
{
	said=$(minipmu stat "$@" 2>&1 >/dev/null)
	status=$?
}

# count EVENT ARGUMENT...: print that event's count.
count()
{
	minipmu stat -x, -o "$TMP/count" -e "$@" >/dev/null && cut -d, -f1 "$TMP/count"
}

# check_near DESCRIPTION VALUE EXPECTED MARGIN
check_near()
{
	check_range "$1" "$2" $(($3 - $4)) $(($3 + $4))
}

# check_count DESCRIPTION VALUE INSTRUCTIONS MARGIN: allowing also for a real core's miscount.
check_count()
{
	check_near "$1" "$2" "$3" $(($4 + $(miscount "$3")))
}

# check_refused DESCRIPTION REGEX OPTION...: it says so, and the command never starts.
check_refused()
{
	what=$1 reason=$2
	shift 2
	run "$@" touch "$TMP/started"
	[ ! -e "$TMP/started" ] || status=started
	rm -f "$TMP/started"
	check_match "$what" "$status $(echo "$said" | tr '\n' ' ')" "^[12] .*$reason"
}
