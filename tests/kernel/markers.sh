# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; tests/lib.sh sets $recorder
# Markers, from userspace and from other modules.
# checked: parallel

# stop_reader: the recorder, so that its 64 KiB ring fills up.
stop_reader() {
	kill -STOP "$recorder"
	eventually grep -q 'T (stopped)' "/proc/$recorder/status"
}

is_stalled() {
	stackring status m | grep -qE 'when full; [1-9]'
}

# also: 6.1
guest_a_marker_has_its_text_and_its_writers_stack() {
	local first

	stackring start h
	start_recording recorded --name m -e sched_process_exit -p 1
	for first in /dev/stackring-h /dev/stackring-m; do
		echo hello >$first
		printf 'nul\0\033[0m\n\n' | cat >$first
		mark $first 1 65536
		refused 1 'Message too long' mark $first 1 65537
		mark $first 1 5
	done
	stop_recording
	stackring snapshot h -o kept
}

host_a_marker_has_its_text_and_its_writers_stack() {
	for file in recorded kept; do
		same "$(query $file 'map(.fields.text) | .[:2] + (.[2:] | map(length))')" '["hello","nul\u0000\u001b[0m\n",65536,5]'
		holds $file 'all(.event == "marker" and .kernel[0] == "vfs_write") and
			.[2].user[:2] == ["put_marker", "main"] and (.[2].fields.text | test("^0x+$"))'
		stackring script $file | grep -F ': marker: nul\x00\x1b[0m\x0a'
	done
}

guest_stall_loses_no_marker_against_a_slow_reader() {
	start_recording trace --name m --buffer 64K --when-full stall
	stop_reader
	mark /dev/stackring-m 2000 300 &
	eventually is_stalled
	while kill -0 $! 2>/dev/null; do
		kill -CONT "$recorder"
		sleep 0.05
		kill -STOP "$recorder"
		sleep 0.05
	done
	wait $!
	kill -CONT "$recorder"
	mark /dev/stackring-m 20 30000
	stop_recording
}

host_stall_loses_no_marker_against_a_slow_reader() {
	holds trace 'map(.fields.text | rtrimstr("x") | split("x")[0] | tonumber) == [range(2000), range(20)]'
	same "$(info trace '[.lost, .stats.stalls > 0, .stats.stall_ns > 0]')" '[0,true,true]'
}

guest_a_stall_ends_on_a_signal_or_when_the_reader_goes() {
	start_recording trace --name m --buffer 64K --when-full stall
	stop_reader
	taskset 1 dd if=/dev/zero of=/dev/stackring-m bs=300 count=400 oflag=nonblock
	for end in signal reader; do
		# On another CPU it would find another ring, with room.
		taskset 1 mark /dev/stackring-m 2000 300 2>$end &
		eventually grep -q wait_woken "/proc/$!/wchan"
		if [ $end = signal ]; then kill -USR1 $!; else kill -KILL "$recorder"; fi
		wait $! || true
	done
	grep 'Interrupted system call' signal
	# Between the reader's unmapping and its close, markers are dropped; after that, refused.
	same "$(matches -v 'No such device' reader)" 0
}

guest_drop_and_stall_then_drop_count_what_they_lose() {
	for policy in drop stall-then-drop; do
		start_recording $policy --name m --buffer 64K --when-full $policy
		stop_reader
		taskset 1 mark /dev/stackring-m 1000 300
		kill -CONT "$recorder"
		stop_recording
	done
}

host_drop_and_stall_then_drop_count_what_they_lose() {
	same "$(info drop '[.events + .lost, .lost > 700, .stats.stalls]')" '[1000,true,0]'
	same "$(info stall-then-drop '[.events + .lost, .lost > 700, .stats.stalls, .stats.stall_ns >= 1e9]')" \
		'[1000,true,1,true]'
}

# also: debug
guest_a_marker_never_waits_for_a_missing_reader_or_for_itself() {
	device readers
}

# also: 6.1
guest_a_driver_marks_from_any_context() {
	insmod "$MODULES/tests/module/sr_test_marks.ko"
	stackring start h
	stackring start other
	for context in task softirq hardirq nmi; do
		echo $context 1 >/sys/module/sr_test_marks/parameters/fire
	done
	stackring snapshot h -o trace
	stackring snapshot other -o other
	rmmod sr_test_marks
}

host_a_driver_marks_from_any_context() {
	same "$(query trace 'map(select(.fields.text == .context and .kernel[:2] == ["sr_test_inner", "sr_test_outer"]) |
		.context)')" "[\"task\",\"softirq\",\"hardirq\"$(by_machine ',"nmi"' '')]"
	same "$(info other .events)" 0
}

guest_the_example_driver_tells_who_queued_its_work_and_freezes() {
	stackring start demo
	insmod "$MODULES/examples/stackring_example.ko"
	echo 7 >/sys/module/stackring_example/parameters/request
	stackring status demo | grep -x 'demo: recording'
	echo 13 >/sys/module/stackring_example/parameters/request
	eventually sh -c 'stackring status demo | grep -x "demo: frozen"'
	stackring snapshot demo -o trace
	rmmod stackring_example
}

host_the_example_driver_tells_who_queued_its_work_and_freezes() {
	same "$(query trace 'map([.fields.text, .comm[:4], .kernel[0], innermost])')" \
		'[["request 7 runs","bash","example_submit","write"],["request 13 runs","bash","example_submit","write"],["it failed","kwor","example_work",null]]'
}
