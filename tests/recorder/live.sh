# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; tests/lib.sh sets $recorder
# Live use: watch, top and rotation.
# checked: asan tsan

GETPPID=syscalls:sys_enter_getppid

# How soon is a matter of speed, and so for "make bench".
guest_watch_prints_in_time_order_as_events_happen() {
	stackring watch -e $GETPPID >printed 2>said &
	eventually grep -q 'press Ctrl-C' said
	taskset 1 known chain 200 &
	taskset 2 known chain 200
	eventually sh -c '[ "$(grep -c "^known " printed)" = 400 ]'
	pkill -INT -x stackring
	wait
	awk '/^known / { print $4 + 0 }' OFMT=%.6f printed | sort -nc
	same "$(grep -c ' gamma_+0x' printed)" 400

	stackring watch -e sched_switch 2>said | head -n 1 | grep sched_switch
	same "$(matches -vE 'press Ctrl-C|leaving out what carries' said)" 0
}

screen_shows() {
	tmux capture-pane -p >screen
	grep -qE -- "$1" screen
}

guest_top_draws_in_place_and_restores_the_terminal() {
	export LANG=C.UTF-8
	tmux new-session -d -x 100 -y 12 'PS1="prompt> " bash --norc'
	trap 'tmux kill-server' EXIT
	for key in q C-c; do
		tmux send-keys "clear; stty -g >before; echo earlier; stackring top -e $GETPPID; stty -g >after" Enter
		eventually screen_shows 'q quits'
		known chain 50
		eventually screen_shows "^ +50 .* $GETPPID +known"
		screen_shows '\[u\] gamma_ < beta < alpha'
		same "$(grep -c 'q quits' screen) $(tmux display -p '#{alternate_on}#{cursor_flag}#{wrap_flag}')" '1 100'
		rm -f after
		tmux send-keys $key
		eventually test -s after
		cmp before after
		screen_shows '^earlier'
		same "$(tmux display -p '#{alternate_on}#{cursor_flag}#{wrap_flag}')" 011
	done
}

guest_rotated_files_open_alone_with_no_event_lost_or_doubled() {
	with_test_module
	for limit in 16K 300ms; do
		echo 0 >/sys/module/sr_test/parameters/fired
		start_recording "by$limit" -e sr_test_event --rotate $limit
		for _ in 1 2 3 4 5; do
			fire task 4000
			sleep 0.2
		done
		stop_recording
	done
}

host_rotated_files_open_alone_with_no_event_lost_or_doubled() {
	for limit in 16K 300ms; do
		set -- "by$limit".0*
		[ $# -ge 3 ] || fail "only $# files"
		for file; do
			same "$(info "$file" .complete)" true
			stackring export --format jsonl "$file"
		done >all
		same "$(jq -sc "$JQ_NAMED"'[map(.fields.number) == [range(20000) + 1], (map([.kernel[0], innermost]) | unique[])]' all)" \
			'[true,["sr_test_inner","write"]]'
	done
	same "$(find . -name 'by16K.0*' -size +24k)" ''
}

# needs: no-sanitizer
guest_memory_stays_flat_while_rotating() {
	local sizes=() huge=/sys/kernel/mm/transparent_hugepage/enabled

	# A huge page would turn a few KiB more into 2 MiB.
	if grep -qsF '[always]' $huge; then
		echo madvise >$huge
		trap 'echo always >/sys/kernel/mm/transparent_hugepage/enabled' EXIT
	fi
	start_recording /tmp/flat -e $GETPPID --rotate 64K
	for _ in 1 2 3 4 5; do
		# Each copy is another file, and so other frames and other stacks.
		cp "$BUILT/tests/known" "/tmp/copy${#sizes[@]}"
		taskset 1 "/tmp/copy${#sizes[@]}" paths 8000
		caught-up "$recorder"
		sizes+=("$(awk '/RssAnon/ { print $2 }' "/proc/$recorder/status")")
	done
	stop_recording
	echo "KiB: ${sizes[*]}"
	[ $((sizes[4] - sizes[1])) -lt 2500 ] || fail "it grew"
}
