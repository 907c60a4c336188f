# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Messages, tables and the cache: what every script in this folder starts from.

set -euo pipefail
shopt -s inherit_errexit failglob

RIG=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
# shellcheck disable=SC2034
TOP=${RIG%/selftests/qemu}
CACHE=$(realpath -m "${CACHE:-$TOP/.cache}")
export CACHE

say()
{
	echo "--- $*" >&2
}

die()
{
	echo "${0##*/}: $*" >&2
	exit 1
}

# rows TABLE: the lines of a table, without its comments.
rows()
{
	grep -v -E '^[[:space:]]*(#|$)' "$1"
}

# lookup TABLE KEY WHAT: the rows that start with KEY.
lookup()
{
	rows "$1" | awk -v key="$2" '$1 == key "" { print; found = 1 } END { exit !found }' ||
		die "no $3 '$2'; choose from: $(rows "$1" | awk '{ print $1 }' | uniq | xargs)"
}

triplet()
{
	case $1 in
	arm) echo arm-linux-gnueabihf ;;
	arm64) echo aarch64-linux-gnu ;;
	*) die "no architecture '$1'; choose arm or arm64" ;;
	esac
}

# cached NAME RECIPE [ARG...]: print the folder that `RECIPE FOLDER ARG...` filled.
#
# The arguments are part of the folder's name, so checkouts that want different contents can
# share a cache. A folder without its stamp is what an interrupted run left, and is made again.
cached()
{
	local name=$1 recipe=$2 dir
	shift 2

	dir=$CACHE/$name-$(echo "${*//"$CACHE"/}" | md5sum | cut -c1-8)
	if [ ! -e "$dir/.done" ]; then
		mkdir -p "$CACHE/locks"
		(
			flock -n 9 || { say "Waiting for another run to prepare $name"; flock 9; }
			[ ! -e "$dir/.done" ] || exit 0
			say "Preparing $name (once)"
			rm -rf "$dir"
			mkdir "$dir"
			# Debian's releases differ in layout, so a recipe looks in several places.
			shopt -u failglob
			shopt -s nullglob
			"$recipe" "$dir" "$@"
			touch "$dir/.done"
			ln -sfn "${dir##*/}" "$CACHE/$name"
		) 9>"$CACHE/locks/$name" >&2 </dev/null
	fi
	echo "$dir"
}

# quietly COMMAND...: show the output only if the command fails.
quietly()
{
	local output

	output=$("$@" 2>&1) || { echo "$output" >&2; return 1; }
}

# archive FOLDER: the folder as an initramfs.
archive()
{
	(cd "$1" && find . -mindepth 1 -print0 | cpio --quiet -0 -o -H newc -R 0:0)
}
