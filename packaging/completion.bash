# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Completion for stackring. Commands come from its help, options and their values from
# --list-options, and events from its list.

# _stackring_values PROGRAM COMMAND OPTION
_stackring_values() {
	"$1" "$2" --list-options 2>/dev/null | awk -v option="$3" '$1 == option { $1 = ""; print }'
}

_stackring() {
	local line=${COMP_LINE:0:COMP_POINT} program=$1 words word previous choices before=''

	# bash cuts words at the colon of system:name, so go by the line.
	read -ra words <<<"$line"
	[[ $line != *[[:space:]] ]] || words+=('')
	word=${words[-1]} previous=${words[-2]}
	[[ " ${words[*]:0:${#words[@]}-1} " != *' -- '* ]] || return 0

	case ${#words[@]}:$previous in
	2:* | 3:help) choices=$("$program" --help | awk '/^  [a-z]/ { print $1 }') ;;
	*:-e | *:--event | *:--freeze-on | 3:list)
		before=${word%"${word##*,}"}
		choices=$("$program" list 2>/dev/null)
		choices+=" $(_stackring_values "$program" "${words[1]}" "$previous")"
		[[ ${word##*,} == *:* || -z ${word##*,} ]] || choices+=" $(cut -sd: -f2 <<<"$choices")"
		;;
	3:snapshot | 3:status | 3:clear | 3:resume | 3:stop)
		choices=$(compgen -G '/dev/stackring-*' | cut -d- -f2-)
		;;
	*)
		if [[ $word == -* ]]; then
			choices=$("$program" "${words[1]}" --list-options 2>/dev/null | cut -d' ' -f1)
		else
			choices=$(_stackring_values "$program" "${words[1]}" "$previous")
		fi
		;;
	esac
	mapfile -t COMPREPLY < <(compgen -P "$before" -W "$choices" -- "${word#"$before"}")
	[[ $COMP_WORDBREAKS != *:* ]] || COMPREPLY=("${COMPREPLY[@]#"${word%"${word##*:}"}"}")
}

complete -o default -F _stackring stackring
