#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the manual points at exists: pages, headings, source files and functions.

. ../lib/lib.sh

SOURCES=(Documentation driver dts include packaging selftests tools)

# prose PAGE: without its blocks of code.
prose()
{
	awk '/^```/ { code = !code; next } !code' "$1"
}

# anchors PAGE: those that its headings get on GitHub.
anchors()
{
	prose "$1" | sed -n -E 's/^#+ //p' | tr 'A-Z ' 'a-z-' | tr -c -d 'a-z0-9_\n-'
}

# dead_links PAGE
dead_links()
{
	local link file

	prose "$1" | grep -o -P '\]\(\K[^):]+(?=\))|^\[[^]]+\]: \K[^:]+$' | while read -r link; do
		file=$1
		[[ $link = '#'* ]] || file=$(dirname "$1")/${link%%#*}
		if [ ! -e "$file" ] ||
		   { [[ $link = *'#'* ]] && ! anchors "$file" | grep -q -x -F -e "${link#*#}"; }; then
			echo "$1: $link"
		fi
	done
}

# A path from the top counts anywhere; the end of one counts if it stands alone in backquotes.
named_paths()
{
	local folders=${SOURCES[*]}

	grep -o -P "(?<![\w/.-])(${folders// /|})/[\w/.,*{-]*[\w/*]" "$1" | grep -v -F '{'
	# shellcheck disable=SC2016
	prose "$1" | grep -o -P '`\K\w[\w/*-]*\.(c|h|cpp|sh|awk)(?=`)'
}

# missing_paths PAGE: but for patterns such as NAME_test.c, and the kernel's own test harness.
missing_paths()
{
	local path

	named_paths "$1" | grep -v -E '[A-Z]{4}|^kselftest' | sort -u | while read -r path; do
		path=${path%/}
		grep -q -e "/${path//\*/.*}\$" "$TMP/paths" || echo "$1: $path"
	done
}

# missing_functions PAGE
missing_functions()
{
	local name

	# shellcheck disable=SC2016
	prose "$1" | grep -o -P '`\K\w+(?=\(\)`)' | sort -u | while read -r name; do
		grep -q -r -s -w --include='*.[ch]' -e "$name" "${SOURCES[@]}" || echo "$1: $name()"
	done
}

# faults FOLDER: all that is wrong with the manual of that tree.
faults()
(
	cd "$1" || exit
	find "${SOURCES[@]/#/./}" >"$TMP/paths" 2>/dev/null
	for page in *.md $(find Documentation -name '*.md'); do
		dead_links "$page"
		missing_paths "$page"
		missing_functions "$page"
		[[ ${page%/*} != Documentation || $page = */README.md ]] ||
			grep -q -F "](${page#*/})" Documentation/README.md ||
			echo "$page: not in the index"
	done
)

# spoilt TEXT: the faults of a little manual whose README is TEXT.
spoilt()
{
	echo "$1" >"$TMP/README.md"
	faults "$TMP" 2>&1
}

mkdir "$TMP"/{Documentation,driver}
echo 'int mp_ring_init(void);' >"$TMP/driver/ring.c"
echo '[Rings](rings.md)' >"$TMP/Documentation/README.md"
# shellcheck disable=SC2016
printf '%s\n' '## A full `ring`, and why' '```' '# comment' '```' >"$TMP/Documentation/rings.md"

# shellcheck disable=SC2016
{
	check_equal "a sound manual passes" "$(spoilt '[a](Documentation/rings.md#a-full-ring-and-why)
		[b](https://example.org) driver/ring.c, `ring.c` `r*.c` `mp_ring_init()`')" ""
	check_equal "a missing page is found" "$(spoilt '[a](gone.md)')" "README.md: gone.md"
	check_equal "and a missing heading" "$(spoilt '[a]: Documentation/rings.md#comment')" \
		"README.md: Documentation/rings.md#comment"
	check_equal "and one on the same page" "$(spoilt '[a](#gone)')" "README.md: #gone"
	check_equal "and a missing path" "$(spoilt 'cc driver/gone.c')" "README.md: driver/gone.c"
	check_equal "and the end of one" "$(spoilt '`ing.c`')" "README.md: ing.c"
	check_equal "and a missing function" "$(spoilt '`mp_ring()`')" "README.md: mp_ring()"
}
touch "$TMP/Documentation/stray.md"
check_equal "and a page that the index lacks" "$(spoilt '')" "Documentation/stray.md: not in the index"

check_equal "the manual has none of these faults" "$(faults "$TOP" 2>&1)" ""
finish
