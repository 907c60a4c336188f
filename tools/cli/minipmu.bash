# SPDX-License-Identifier: GPL-2.0
# Bash completion for minipmu. `minipmu COMMAND --complete WORD...` gives the choices for the last
# word: a list, or one of the names in angle brackets from util/options.h.
# shellcheck shell=bash

# _minipmu_files COMPGEN_OPTION WORD
_minipmu_files()
{
	compopt -o filenames 2>/dev/null
	mapfile -t COMPREPLY < <(compgen "$1" -- "$2")
}

# _minipmu_item CHOICES WORD: the last item of a list with commas and braces, in any letter case.
_minipmu_item()
{
	local item=${2##*[,\{+]} choice

	for choice in ${1//,/ }; do
		[[ ${choice,,} != "${item,,}"* ]] || COMPREPLY+=("${2%"$item"}$choice")
	done
}

# _minipmu_events PROGRAM [TYPE_TO_LEAVE_OUT]
_minipmu_events()
{
	"$1" list --json 2>/dev/null | grep -v "\"type\": \"${2-}\"" |
		sed -n 's/.*"name": "\([^"]*\)".*/\1/p' | sort -u
}

_minipmu()
{
	local word=${COMP_WORDS[COMP_CWORD]#=} words=() choices i

	# Bash makes words of the : in cycles:u and the = in --event=cycles.
	for ((i = 1; i <= COMP_CWORD; i++)); do
		if ((i > 1)) && [[ ${COMP_WORDS[i]} == [:=] || ${COMP_WORDS[i - 1]} == [:=] ]]; then
			words[-1]+=${COMP_WORDS[i]}
		else
			words+=("${COMP_WORDS[i]}")
		fi
	done
	if ((${#words[@]} == 1)); then
		choices=$("$1" --complete 2>/dev/null)
	else
		choices=$("$1" "${words[0]}" --complete "${words[@]:1}" 2>/dev/null)
	fi

	COMPREPLY=()
	case $choices in
	'<file>') _minipmu_files -f "$word" ;;
	'<folder>') _minipmu_files -d "$word" ;;
	'<program>') _minipmu_files -c "$word" ;;
	'<process>') _minipmu_item "$(cd /proc && echo [0-9]*)" "$word" ;;
	'<event>') _minipmu_item "$(_minipmu_events "$1")" "$word" ;;
	'<pmu-event>') _minipmu_item "$(_minipmu_events "$1" software)" "$word" ;;
	*) _minipmu_item "$choices" "$word" ;;
	esac
}

complete -F _minipmu minipmu
