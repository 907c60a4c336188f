#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The time and memory of report and script on large recordings. Run it on an x86 PC, from the top
# of the tree. It needs GNU time, and 1.3 GB in TMPDIR.

set -e
make -s tools build/host/selftests/bench/big_recording
data=$(mktemp)
trap 'rm -f "$data"' EXIT
libc=$(realpath "$(cc -print-file-name=libc.so.6)")

printf '%9s %7s  %-16s %8s %8s %8s\n' samples stacks command user system 'peak KiB'
for size in "1000000 10000" "10000000 10000" "1000000 100000"; do
	read -r samples stacks <<<"$size"
	build/host/selftests/bench/big_recording "$data" "$samples" "$stacks" "$libc"
	for command in "report" "report --folded" "script -G -F ip"; do
		# shellcheck disable=SC2086
		read -r user system peak < <(env time -f '%U %S %M' \
			build/host/minipmu $command -i "$data" 2>&1 >/dev/null | tail -n 1)
		printf '%9d %7d  %-16s %7ss %7ss %8d\n' "$samples" "$stacks" "$command" \
			"$user" "$system" "$peak"
	done
done
