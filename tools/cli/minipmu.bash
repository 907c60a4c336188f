# SPDX-License-Identifier: GPL-2.0
# Bash completion for minipmu. Commands, options and events are asked of minipmu itself.
# shellcheck shell=bash

_minipmu_words()
{
	mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

_minipmu_files()
{
	compopt -o filenames 2>/dev/null
	mapfile -t COMPREPLY < <(compgen "$1" -- "$2")
}

# The last item of a list with commas and braces, in any letter case.
_minipmu_item()
{
	local item=${2##*[,\{+]} word

	for word in $1; do
		[[ ${word,,} != "${item,,}"* ]] || COMPREPLY+=("${2%"$item"}$word")
	done
}

_minipmu_commands()
{
	"$1" --help 2>/dev/null | sed -n '/^Examples/q; s/^  \([a-z]*\) .*/\1/p'
}

# The start of each option's line in the help, such as "-e, --event LIST".
_minipmu_options()
{
	"$1" "$2" --help 2>/dev/null | sed -E -n 's/^ {2,6}(-([^ ]| [^ ])*).*/\1/p'
}

_minipmu_events()
{
	"$1" list --json 2>/dev/null | grep -v "\"type\": \"$2\"" |
		sed -n 's/.*"name": "\([^"]*\)".*/\1/p' | sort -u
}

# _minipmu_argument PROGRAM COMMAND OPTION WORD
_minipmu_argument()
{
	case $2:$3 in
	stat:-e | stat:--event)
		_minipmu_item "$(_minipmu_events "$1")" "$4" ;;
	record:-e | record:--event)
		_minipmu_item "$(_minipmu_events "$1" software)" "$4" ;;
	record:--call-graph)
		_minipmu_words 'fp dwarf' "$4" ;;
	list:-c | list:--core)
		_minipmu_words "$(echo cortex-a{5,7,8,9,12,15,17,35,53,55,57,72,76} armv{7,8})" "$4" ;;
	report:-s | report:--sort)
		_minipmu_item 'comm pid tid cpu time dso sym addr srcline' "$4" ;;
	script:-[Ff] | script:--fields)
		_minipmu_item 'comm pid tid cpu time period event ip sym symoff dso srcline' "$4" ;;
	*:-[pt] | *:--[pt]id)
		_minipmu_item "$(cd /proc && echo [0-9]*)" "$4" ;;
	*:--symfs)
		_minipmu_files -d "$4" ;;
	*:-[io] | *:--input | *:--output | *:--kallsyms)
		_minipmu_files -f "$4" ;;
	esac
}

# The index of the first word that is neither an option nor an option's argument.
_minipmu_first_operand()
{
	local i=2

	while ((i < COMP_CWORD)) && [[ ${COMP_WORDS[i]} == -* ]]; do
		[[ ${COMP_WORDS[i]} != -- ]] || { ((i++)); break; }
		[[ $1 != *" ${COMP_WORDS[i]} "* ]] || ((i++))
		((i++))
		# Bash makes words of the : in cycles:u and the = in --event=cycles.
		while [[ ${COMP_WORDS[i - 1]} == [:=] || ${COMP_WORDS[i]-} == [:=] ]]; do
			((i++))
		done
	done
	echo "$i"
}

_minipmu()
{
	local program=$1 command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]}
	local previous=${COMP_WORDS[COMP_CWORD - 1]} options with_argument operand

	COMPREPLY=()
	if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
		_minipmu_words "$(_minipmu_commands "$program") --help --version" "$word"
		return
	fi

	options=$(_minipmu_options "$program" "$command")
	with_argument=" $(grep ' [A-Z]' <<<"$options" | tr ',\n' '  ')"
	operand=$(_minipmu_first_operand "$with_argument")
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}

	if [[ $command == stat || $command == record ]] && ((operand < COMP_CWORD)); then
		_minipmu_files -f "$word"
	elif [[ $previous == -* && $with_argument == *" $previous "* ]]; then
		_minipmu_argument "$program" "$command" "$previous" "${word#=}"
	elif [[ $word == -* ]]; then
		_minipmu_words "$(tr ', ' '\n' <<<"$options" | grep '^-')" "$word"
	elif ((operand <= COMP_CWORD)); then
		case $command in
		stat | record) _minipmu_files -c "$word" ;;
		report | script) _minipmu_files -f "$word" ;;
		list) _minipmu_item "$(_minipmu_events "$program")" "$word" ;;
		esac
	fi
}

complete -F _minipmu minipmu
