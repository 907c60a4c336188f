# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For the tests of `minipmu record`, in place of lib.sh.

. ./lib.sh

DATA=$TMP/perf.data
DROPPED='dropped as idle or excluded'
# shellcheck disable=SC2034
SHAPES=$PWD/workloads/shapes NOPLOOP=$PWD/workloads/noploop

speed=$(speed_factor)
export SHAPES_SCALE="$speed"
# An emulator that does not count instructions runs nops a hundred times faster than other code.
has steady || has instructions || SHAPES_SCALE=100

# For sh -c: run a command while the parent, which reads the rings, is stopped.
# shellcheck disable=SC2016,SC2034
STOP_READER='kill -STOP $PPID; "$0" "$@"; kill -CONT $PPID'

# record ARG...: into $DATA. Sets $status, and $said to its messages.
record()
{
	${RECORD_AS:-} minipmu record -o "$DATA" "$@" 2>"$TMP/said"
	recorded $?
}

# recorded STATUS: the same, for a recording that was started by other means.
recorded()
{
	# shellcheck disable=SC2034
	status=$1
	said=$(cat "$TMP/said")
}

# account MEANING: the figure in that row of the accounts.
account()
{
	printf '%s\n' "$said" | sed -n "s/^ *\([0-9][0-9]*\)  $1\$/\1/p" | head -n 1
}

running_ms()
{
	printf '%s\n' "$said" | awk '/s of running time/ { printf "%d\n", $(NF - 4) * 1000; exit }'
}

# samples FIELDS: a line for each sample in $DATA. To an emulated board, a stall of its host looks
# like time with interrupts off, so that label is left out.
samples()
{
	minipmu script -i "$DATA" -F "$1" 2>"$TMP/reader-said" | sed 's/ > \[interrupts off\]//'
}

nr_samples()
{
	samples period | grep -c .
}

# share FIELDS EXTENDED_REGEX: the percentage of the weight in samples that match, rounded down.
share()
{
	samples period >"$TMP/weights"
	samples "$1" | awk -v wanted="$2" -v weights="$TMP/weights" '
		{ getline weight <weights; all += weight }
		$0 ~ wanted { part += weight }
		END { if (all) print int(100 * part / all) }'
}

# accounts MEANING...: the sum of those rows.
accounts()
{
	sum=0
	for meaning; do sum=$((sum + $(account "$meaning"))); done
	echo $sum
}

# The expected samples and the count, which the driver finds apart from the rest, agree with it:
# exactly on a grid, and otherwise within four standard deviations. The counter may have counted
# any part of what was dropped.
accounts_agree()
{
	if echo "$said" | grep -q -E '^Sampled [^ ]+ every'; then chance=0; else chance=4; fi
	awk -v chance=$chance -v expected="$(account 'samples expected')" \
		-v due="$(accounts delivered 'lost to a full ring' throttled late "$DROPPED")" \
		-v kept="$(accounts delivered 'lost to a full ring')" \
		-v count="$(account 'events counted')" \
		-v weight="$(accounts 'events in delivered samples' 'events in lost samples')" \
		-v unsampled="$(account 'events left unsampled')" \
		-v dropped="$(account 'events in dropped samples')" '
		function by_chance(gap, variance) { return gap * gap <= chance * chance * variance }
		BEGIN {
			gap = count - weight - unsampled
			if (gap > dropped || !chance)
				gap -= dropped
			else if (gap > 0)
				gap = 0
			exit !(by_chance(expected - due, expected) &&
			       by_chance(gap, kept ? weight * weight / kept : 0))
		}'
}

# The accounts agree with each other, and with the file.
books_balance()
{
	[ -n "$(account 'events counted')" ] && accounts_agree &&
	[ "$(samples period | awk '/[0-9]/ { sum += $1; n++ } END { printf "%d %.0f", n, sum }')" = \
		"$(account delivered) $(account 'events in delivered samples')" ]
}

warnings()
{
	printf '%s\n' "$said" | grep '^minipmu'
}

# check_books DESCRIPTION
check_books()
{
	if books_balance; then ktap_test_pass "$1: the books balance"; else fail "$1" "$said"; fi
}

# check_near DESCRIPTION VALUE EXPECTED MARGIN
check_near()
{
	check_range "$1" "$2" $(($3 - $4)) $(($3 + $4))
}

# check_samples DESCRIPTION VALUE EXPECTED MARGIN: with a real board's leeway besides.
check_samples()
{
	check_near "$1" "$2" "$3" $(($4 + $(leeway "$3")))
}

# The interrupt placed the samples if the board should have one, and otherwise the timer did.
check_pace()
{
	if has irq; then
		check_range "$1: the interrupt places the samples" "$(account 'placed by timer')" \
			0 "$(leeway "$(account delivered)")"
	else
		check_equal "$1: the timer places the samples" "$(account 'placed by timer')" \
			"$(account delivered)"
	fi
}

# wait_for COMMAND...: until it succeeds, for up to a minute.
wait_for()
{
	for _ in $(seq 600); do
		"$@" && return
		sleep 0.1
	done
	return 1
}

# run_sections DEFAULT_LIST [SECTION...]
run_sections()
{
	sections=$1
	shift
	sections=${*:-$sections}
	for section in $sections; do
		"test_$section"
	done
	finish
}
