# SPDX-License-Identifier: GPL-2.0
# Turns a page of the manual into a man page. It takes the variables `page`, such as minipmu.1,
# `version`, `names` for the NAME section, and `commands`, whose pages have man pages too.
#
# It knows the Markdown that the manual uses: headings, paragraphs, lists, tables, fenced blocks,
# code, emphasis and inline links. The title must have the form "# name: summary". A table
# becomes a list, since few fit a terminal. A block marked `usage` holds a command's --help.

function escaped(text)
{
	gsub(/\\/, "&e", text)
	return text
}

# Text that may be typed must keep its hyphens and quotes.
function literal(text)
{
	text = escaped(text)
	gsub(/-/, "\\-", text)
	gsub(/'/, "\\(aq", text)
	return text
}

# What a reader of the man page can open in place of a link's target.
function reference(target)
{
	sub(/#.*/, "", target)
	if (target ~ /^http/)
		return target
	sub(/.*\//, "", target)
	if (target == "cli.md")
		return "minipmu(1)"
	if (sub(/\.3\.md$/, "(3)", target))
		return target
	if (index(" " commands " ", " " substr(target, 1, length(target) - 3) " "))
		return "minipmu-" substr(target, 1, length(target) - 3) "(1)"
	names_files = names_files || target
	return target
}

function inline(text,	done, mark, link)
{
	while (match(text, /`[^`]+`|\*\*[^*]+\*\*|\*[^ *][^*]*\*|\[[^]]+\]\([^)]+\)/)) {
		done = done escaped(substr(text, 1, RSTART - 1))
		mark = substr(text, RSTART, RLENGTH)
		text = substr(text, RSTART + RLENGTH)
		if (mark ~ /^`/) {
			done = done "\\fB" literal(substr(mark, 2, length(mark) - 2)) "\\fR"
		} else if (mark ~ /^\*\*/) {
			done = done "\\fB" inline(substr(mark, 3, length(mark) - 4)) "\\fR"
		} else if (mark ~ /^\*/) {
			done = done "\\fI" inline(substr(mark, 2, length(mark) - 2)) "\\fR"
		} else {
			split(substr(mark, 2, length(mark) - 2), link, /\]\(/)
			mark = reference(link[2])
			done = done inline(link[1]) (mark && !index(link[1], mark) ? " (see " mark ")" : "")
		}
	}
	return done escaped(text)
}

function put(line)
{
	print (line ~ /^[.']/ ? "\\&" : "") line
}

function heading(macro, text)
{
	print macro " " inline(text)
	in_section = after_heading = 1
}

# Begin a paragraph, an item or a block.
function begin(macro)
{
	finish()
	if (!in_section)
		heading(".SH", "DESCRIPTION")
	if (macro != ".PP" || !after_heading)
		print macro
	after_heading = 0
}

function finish()
{
	if (paragraph != "")
		put(inline(paragraph))
	paragraph = ""
}

function table_row(	cells, nr, i)
{
	gsub(/\\\|/, SUBSEP)
	nr = split($0, cells, / *\| */) - 1
	for (i = 2; i <= nr; i++)
		gsub(SUBSEP, "|", cells[i])
	if (!columns[2]) {
		for (i = 2; i <= nr; i++)
			columns[i] = cells[i] ": "
		return
	}
	begin(".TP")
	put(inline(cells[2]))
	for (i = 3; i <= nr; i++)
		if (cells[i] != "")
			put(inline((nr > 3 ? columns[i] : "") cells[i]) (i < nr ? "\n.br" : ""))
}

function usage_line(	form)
{
	if (match($0, /^ +-[^ ]+( [^ ]+)*/) && $0 !~ /^       /) {
		form = substr($0, 1, RLENGTH)
		$0 = substr($0, RLENGTH + 1)
		sub(/^ +/, "", form)
		print ".TP\n\\fB" literal(form) "\\fR"
	} else if (/^  [a-z]|^$/ || previous ~ /^Usage:/) {
		print (NF ? ".br" : ".PP")
	}
	sub(/^ +/, "")
	if (NF)
		put(literal($0))
	previous = $0
}

BEGIN {
	split(page, parts, ".")
	printf ".TH %s %s \"\" \"minipmu %s\"\n", toupper(parts[1]), parts[2], version
	print ".nr HY 0\n.nh\n.ad l"
}

/^```/ && fence	{ if (fence != "```usage") print ".EE"; fence = ""; next }
/^```/		{ begin(".PP"); fence = $0; if (fence != "```usage") print ".EX"; next }
fence		{ if (fence == "```usage") usage_line(); else put(literal($0)); next }
/^<!--|^\|-/	{ next }
/^\|/		{ table_row(); next }
!NF		{ finish(); split("", columns); next }

/^# / {
	gsub(/ /, ", ", names)
	print ".SH NAME\n" names " \\- " substr($0, index($0, ": ") + 2)
	next
}

/^## /		{ heading(".SH", toupper(substr($0, 4))); next }
/^### /		{ heading(".SS", substr($0, 5)); next }
/^- /		{ begin(".IP \\(bu 2"); paragraph = substr($0, 3); next }
/^[0-9]+\. /	{ begin(".IP " $1 " 4"); paragraph = substr($0, length($1) + 2); next }
paragraph == ""	{ begin(".PP") }
		{ sub(/^ +/, ""); paragraph = paragraph (paragraph == "" ? "" : " ") $0 }

END {
	finish()
	if (names_files)
		print ".SH FILES\nThe other files that this page names are installed under share/doc/minipmu."
}
