# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Completion for stackring. Commands and options come from its help, and events from its list.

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
		[[ $previous != --freeze-on ]] || choices+=' oops warning hung-task lockup oom'
		[[ ${word##*,} == *:* || -z ${word##*,} ]] || choices+=" $(cut -sd: -f2 <<<"$choices")"
		;;
	*:--stacks) choices='kernel,user kernel user none' ;;
	*:--latency) choices='syscalls locks block runq irqs work func:' ;;
	*:--by) choices='comm pid tid cpu event module' ;;
	*:--weight) choices='count latency leaked off-cpu' ;;
	*:--call-graph) choices='fp dwarf' ;;
	*:--hook) choices='auto perf' ;;
	*:--unwind) choices='auto fp dwarf' ;;
	*:--when-full) choices='drop stall stall-then-drop' ;;
	*:--format) choices='folded html perfetto pprof ctf jsonl' ;;
	3:snapshot | 3:status | 3:clear | 3:resume | 3:stop)
		choices=$(compgen -G '/dev/stackring-*' | cut -d- -f2-)
		;;
	*)
		[[ $word == -* ]] || return 0
		choices=$("$program" "${words[1]}" --help 2>/dev/null | grep -oE '^  -[-a-zA-Z]+(, -[-a-z]+)*' | tr -d ,)
		;;
	esac
	mapfile -t COMPREPLY < <(compgen -P "$before" -W "$choices" -- "${word#"$before"}")
	[[ $COMP_WORDBREAKS != *:* ]] || COMPREPLY=("${COMPREPLY[@]#"${word%"${word##*:}"}"}")
}

complete -o default -F _stackring stackring
