#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A fetch that was cut short is done again from nothing, and a whole one is never repeated.

. ../lib/lib.sh

# fetch COMMAND: a part whose recipe runs that between two halves. Prints the files that it has.
fetch()
{
	# shellcheck disable=SC2016
	CACHE=$TMP/cache STEP=$1 bash -c '. ../qemu/common.sh
		recipe() { mktemp -p "$1" first.XXX; eval "$STEP"; touch "$1/second"; }
		dir=$(cached part recipe)
		ls "$dir"' 2>/dev/null | cut -d . -f 1 | xargs
}

check_equal "a download that fails gives no folder" "$(fetch false)" ""
# shellcheck disable=SC2016
check_equal "nor does one that is killed" "$(fetch 'kill -9 $BASHPID')" ""
check_equal "the next run starts afresh" "$(fetch true)" "first second"
check_equal "and the one after it fetches nothing" "$(fetch false)" "first second"
finish
