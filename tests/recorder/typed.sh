# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; tests/lib.sh sets $recorder
# Options as people type them, files as they reuse them, and exports as other tools read them.

GETPPID=syscalls:sys_enter_getppid

guest_lists_and_values_may_have_spaces_and_units() {
	stackring record -o trace -e " $GETPPID , sched_process_exit"$'\r' --stacks 'Kernel, user' -C '0 - 0, 1' -F ' 99Hz' \
		--buffer '1 MiB ' -- sh -c 'known chain 5'
	refused 2 'empty list' stackring record -e ' , ' -- true
}

host_lists_and_values_may_have_spaces_and_units() {
	local count='stackring export --format jsonl trace'

	same "$(info trace '[.notes.hz, (.by_event | length)]')" '["99",3]'
	same "$($count --event 'sys_enter_getppid, sched_process_exit' --comm 'known, nonesuch' 2>log | wc -l)" 6
	grep -e '--comm "nonesuch" matches nothing' log
	refused 0 '"sched_proces_exit" matches nothing' stackring export --format jsonl trace --event 'sys_enter_getppid,sched_proces_exit'
	same "$($count --time ' +0s , +1000 s' --pid "$(query trace '.[0].pid'), 1" 2>/dev/null | wc -l)" \
		"$(query trace '.[0].pid as $pid | map(select(.pid == $pid)) | length')"
}

guest_a_file_holds_one_recording_and_only_its_owner_reads_it() {
	stackring record -o /dev/stdout -e $GETPPID -- sh -c 'echo noise; known chain 4' | cat >piped
	refused 2 'is standard error' stackring record -o /dev/stderr -e $GETPPID -- true
	install -m 644 /dev/null /tmp/open
	stackring record -o /tmp/open -e $GETPPID -- true
	same "$(stat -c %a /tmp/open)" 600

	sleep 1000 &
	stackring record -o early --off-cpu -p $! -- sh -c "kill -STOP $!; sleep 0.2; kill -CONT $!; sleep 0.2"
	sleep 1
	stackring record -o later --off-cpu -- sleep 0.2
	kill $!
}

# blocked FILE...: milliseconds in all.
blocked() {
	stackring export --off-cpu "$@" | awk '{ sum += $NF } END { printf "%d", sum / 1e6 }'
}

host_a_file_holds_one_recording_and_only_its_owner_reads_it() {
	same "$(info piped '[.events, .complete]')" '[5,true]'
	same "$((($(blocked early later) - $(blocked early) - $(blocked later)) / 2)) $(($(blocked early) > 100))" '0 1'
}
