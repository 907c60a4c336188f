#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The counts of `minipmu stat`, against workloads of a known length.

. ./stat_lib.sh

N=10000000
EVENT=instructions:u
load_module

require filter "the kernel's share is not known"
require exact "only there is every instruction counted once"

check_near "a program alone" "$(count $EVENT workloads/insns)" $N 100
check_equal "one instruction more counts one more" \
	$(($(count $EVENT workloads/insns 10000001) - $(count $EVENT workloads/insns 10000000))) 1

workloads/noploop 100 &
check_near "beside a busy neighbour" "$(count $EVENT workloads/insns)" $N 100
kill $!

minipmu stat -a -o "$TMP/outer" minipmu stat -x, -o "$TMP/inner" -e $EVENT workloads/insns
check_near "under stat -a" "$(cut -d, -f1 "$TMP/inner")" $N 100
minipmu stat -a -o "$TMP/outer" minipmu stat -x, -o "$TMP/inner" workloads/insns
check_range "the default events under stat -a" \
	"$(grep ',instructions,' "$TMP/inner" | cut -d, -f1)" $N $((2 * N))

# nested COUNT: the outer stat's count. The inner one's is in $TMP/inner.
nested()
{
	minipmu stat -x, -o - -e $EVENT \
		minipmu stat -x, -o "$TMP/inner" -e $EVENT workloads/insns "$1" | cut -d, -f1
}

empty=$(nested 1000)
outer=$(nested $N)
check_near "inside another stat" "$(cut -d, -f1 "$TMP/inner")" $N 100
check_near "around another stat" $((outer - empty + 1000)) $N 5000

# beyond_empty COMMAND...: what N more instructions in each loop add. COMMAND takes the length last.
beyond_empty()
{
	echo $(($(count $EVENT "$@" 10001000) - $(count $EVENT "$@" 00001000)))
}

check_near "the loop run directly" "$(beyond_empty workloads/insns)" $N 100
# shellcheck disable=SC2016
check_near "the loop through sh -c" "$(beyond_empty sh -c 'workloads/insns "$0"; true')" $N 1000
check_near "the loop in two threads" "$(beyond_empty workloads/spinners 2)" $((2 * N)) 2000

minipmu stat -x, -o "$TMP/modes" -e instructions,instructions:u,instructions:k workloads/insns
# The counters are read one after the other at each switch.
check_near "user and kernel add up" \
	"$(awk -F, '{ n += NR == 1 ? -$1 : $1 } END { print n }' "$TMP/modes")" 0 $((N / 5000))
check_near "the mean of five runs" "$(count $EVENT -r 5 workloads/insns)" $N 100

minipmu stat -x, -o "$TMP/intervals" -I 10 -e $EVENT workloads/insns 55000000
check_near "intervals add up" \
	"$(awk -F, '{ n += $2 } END { print n }' "$TMP/intervals")" 55000000 100
check_range "one line for each interval" "$(wc -l <"$TMP/intervals")" 6 7

# attached OPTION: count three threads that exist already, or with -t the last of them.
attached()
{
	mkfifo "$TMP/go" "$TMP/out"
	workloads/spinners 3 $N wait <>"$TMP/go" >"$TMP/out" &
	{
		read -r id
		id=$!
		[ "$1" = -p ] ||
			id=$(find /proc/$!/task -maxdepth 1 | sed 's,.*/,,' | sort -n | tail -n 1)
		count $EVENT "$1" "$id" sh -c "echo >$TMP/go; cat"
	} <"$TMP/out"
	rm "$TMP/go" "$TMP/out"
}

check_near "-p covers every thread" "$(attached -p)" $((3 * N)) 50000
check_near "-t covers one" "$(attached -t)" $N 20000

# Every one of these is the loop's length, as an instruction takes one cycle.
minipmu stat -x, -o "$TMP/ten" -e $EVENT,cycles:u,r08:u,r11:u,$EVENT,$EVENT,cycles:u \
	-e "{$EVENT,INST_RETIRED:u},CPU_CYCLES:u" workloads/insns 200000000
note "$(cat "$TMP/ten")"
check_equal "ten rotated events are each within 2 %" \
	"$(awk -F, '$1 > 196000000 && $1 < 204000000 && $5 > 30 && $5 < 70' "$TMP/ten" | wc -l)" 10
check_equal "a group shares its turns" "$(sed -n 8,9p "$TMP/ten" | cut -d, -f4 | uniq | wc -l)" 1

# like_perf COMMAND...
like_perf()
{
	perf stat -x, -o "$TMP/perf" -e $EVENT "$@" >/dev/null
	theirs=$(grep "$EVENT" "$TMP/perf" | cut -d, -f1)
	check_near "$1 agrees with perf" "$(count $EVENT "$@")" "$theirs" $((theirs / 1000))
}

require perf "there is nothing to compare with"
seq 30000 >"$TMP/numbers"
like_perf gzip -c "$TMP/numbers"
like_perf sort -r "$TMP/numbers"
like_perf sha256sum "$TMP/numbers"

finish
