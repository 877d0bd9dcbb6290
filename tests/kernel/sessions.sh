# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; tests/lib.sh sets $recorder
# Sessions: whose events they take, what they lose, and how they come and go.
# checked: parallel asan

GETPPID=syscalls:sys_enter_getppid

# also: 6.1
guest_a_command_is_followed_from_its_exec_with_its_children() {
	sh -c 'while [ ! -e /tmp/enough ]; do known chain 1; done' &
	stackring record -o trace -e $GETPPID,sched_process_exec,sys_enter_execve -- known family 50
	touch /tmp/enough
	wait
}

host_a_command_is_followed_from_its_exec_with_its_children() {
	same "$(query trace '[.[0].event, (.[0].fields.filename | endswith("/known"))]')" '["sched:sched_process_exec",true]'
	same "$(query trace '.[1:] | [(group_by(.tid) | map(length)), (map(.pid) | unique | length)]')" '[[50,50,50,50],3]'
	holds trace '.[1:] | all(.user[:4] == ["gamma_", "beta", "alpha", "chain"])'
}

# needs: stock
guest_a_stranger_that_gets_a_followed_process_id_is_not_followed() {
	mkfifo /tmp/first /tmp/second
	stackring record -o trace -e $GETPPID -- \
		sh -c 'echo 25000 >/proc/sys/kernel/ns_last_pid; known chain 1; echo >/tmp/first; read -r _ </tmp/second' &
	read -r _ </tmp/first
	echo 25000 >/proc/sys/kernel/ns_last_pid
	sh -c 'echo $$ >stranger; exec known chain 5'
	echo >/tmp/second
	wait $!
}

host_a_stranger_that_gets_a_followed_process_id_is_not_followed() {
	same "$(query trace 'map(select(.comm == "known") | .pid)') $(cat stranger)" '[25001] 25001'
}

guest_given_pids_are_followed_until_they_exit() {
	mkfifo /tmp/go
	sh -c 'read -r line </tmp/go; exec known chain 7' &
	echo $! >pid
	start_recording trace -e $GETPPID -p $!
	known chain 100
	echo >/tmp/go
	wait
}

host_given_pids_are_followed_until_they_exit() {
	same "$(query trace 'map([.pid, .user[0]]) | [length, unique[]]')" "[7,[$(cat pid),\"gamma_\"]]"
}

guest_loss_with_a_stopped_reader_is_exact_and_placed_in_time() {
	with_test_module
	taskset -p 1 $$
	start_recording trace -e sr_test_event --buffer 64K
	for _ in 1 2; do
		kill -STOP "$recorder"
		eventually grep -q 'T (stopped)' "/proc/$recorder/status"
		fire task 5000
		kill -CONT "$recorder"
		caught-up "$recorder"
	done
	stop_recording
}

host_loss_with_a_stopped_reader_is_exact_and_placed_in_time() {
	# Counting along the trace, each gap accounts for exactly the numbers that it skips.
	same "$(query trace 'reduce .[] as $item (0; . + ($item.lost // 1) |
		if $item.lost or $item.fields.number == . then . else error("misplaced at \(.)") end)')" 10000
	holds trace 'map(select(.lost)) | length == 2'
	holds trace '.[-1].lost > 0 and map(.time) == (map(.time) | sort)'
	same "$(info trace '[.events + .lost, .lost == .stats.dropped_full]')" '[10000,true]'
	grep -E "^stackring: $(info trace .events) events, $(info trace .lost) lost" trace.log
	grep -e 'try --buffer 256K' trace.log
}

guest_an_event_that_finds_the_ring_full_is_not_unwound() {
	with_test_module
	taskset -p 1 $$
	start_recording trace -e sr_test_event --buffer 64K --stacks kernel --verify
	kill -STOP "$recorder"
	eventually grep -q 'T (stopped)' "/proc/$recorder/status"
	fire task 5000
	kill -CONT "$recorder"
	stop_recording
}

host_an_event_that_finds_the_ring_full_is_not_unwound() {
	# Only the first that is lost may have been, while its chunk had some room left.
	same "$(info trace '[.events + .lost, .lost > 1000, (.stats.verified - .events | . == 0 or . == 1)]')" '[5000,true,true]'
}

# also: 6.1 debug
guest_delivered_plus_lost_is_the_workloads_own_count_in_every_context() {
	with_test_module
	stackring record -o trace -a --buffer 64K -e sr_test_event -- bash -c ". $TOP/tests/lib.sh
		for way in softirq hardirq $(by_machine nmi ''); do fire \$way 20; done
		kill -STOP \$PPID; fire task 6000; fire hardirq 20; kill -CONT \$PPID"
	cat /sys/module/sr_test/parameters/fired >fired
}

host_delivered_plus_lost_is_the_workloads_own_count_in_every_context() {
	same "$(info trace '[.events + .lost, .lost > 0, .stats.unaccounted]')" "[$(cat fired),true,0]"
}

# needs: x86
# also: debug
guest_a_source_that_fails_in_a_running_session_hides_no_later_one() {
	device holes
	known chain 3
	stackring snapshot h -o trace 2>said
}

host_a_source_that_fails_in_a_running_session_hides_no_later_one() {
	same "$(query trace 'map(select(.comm == "known") | .event) | [length, unique[]]')" "[3,\"$GETPPID\"]"
}

# needs: stock
# also: 6.1
guest_synthetic_events_are_refused_on_purpose() {
	echo 's:made_up u64 value' >>/sys/kernel/tracing/dynamic_events
	refused 1 'synthetic events and user_events are no real tracepoints' stackring record -e made_up -- true
	refused 1 'no real tracepoints' stackring record -e made_up --no-fields -- true
	echo 'e:switched sched.sched_switch' >>/sys/kernel/tracing/dynamic_events
	refused 1 'an event probe reports to tracefs alone' stackring record -e switched -- true
}

has_events() {
	stackring info "$1" 2>/dev/null | grep -qx "events: *$2"
}

guest_one_event_followed_by_silence_arrives() {
	reader syscalls sys_enter_getppid >printed 2>started &
	local example=$!

	eventually grep -q started started
	start_recording trace -e $GETPPID
	known chain 1
	eventually grep -q '^known ' printed
	eventually has_events trace 1
	kill -KILL "$recorder"
	kill -INT $example
	wait $example
}

host_one_event_followed_by_silence_arrives() {
	same "$(info trace '[.events, .complete]')" '[1,false]'
	same "$(query trace '.[0].user[:2]')" '["gamma_","beta"]'
}

# also: debug
guest_the_example_reader_prints_named_stacks() {
	reader sched sched_switch 1 >printed
	grep -m1 -E '^\s+ffff[0-9a-f]{12} __schedule$' printed
}

# needs: x86 stock
guest_a_32_bit_reader_reads_the_same_rings() {
	reader32 sched sched_switch 1 >printed
	grep -m1 -E '^\s+ffff[0-9a-f]{12} __schedule$' printed
}

guest_tracing_write_does_not_feed_on_itself() {
	stackring record -o trace -e 'sys_enter_write,sys_enter_*poll' -d 1s
	stackring record -o own -e 'sys_enter_write,sys_enter_*poll' -d 0.5s --own-events
}

host_tracing_write_does_not_feed_on_itself() {
	same "$(info trace '[.events, .lost, .stats.filtered > 0]')" '[0,0,true]'
	holds own 'length > 0 and all(.comm == "stackring")'
}

# also: 6.1 debug
guest_a_process_is_traced_to_its_last_switch() {
	stackring record -o trace -a -e sched_switch --own-events -- known family 1
}

host_a_process_is_traced_to_its_last_switch() {
	same "$(info trace .stats.filtered)" 0
	holds trace 'any(.comm == "known" and .kernel[1] == "do_task_dead")'
}

guest_several_sessions_run_at_once() {
	local pids=()

	for number in 1 2 3; do
		start_recording $number -e raw_syscalls:sys_enter --no-fields --max-depth $number
		pids+=("$recorder")
	done
	stackring record -o 4 -e raw_syscalls:sys_enter --max-depth 4 -- bare64
	stop_recording "${pids[1]}"
	bare64
	stop_recording "${pids[0]}"
	stop_recording "${pids[2]}"
}

host_several_sessions_run_at_once() {
	local counts=(0 200 100 200 100)

	for number in 1 2 3 4; do
		same "$(query $number 'map(select(.user[0] == "inner") | .user | length) | [length, unique[]]')" \
			"[${counts[number]},$number]"
	done
}

# also: 6.1
guest_a_cpu_is_traced_whenever_it_is_online() {
	local online=/sys/devices/system/cpu/cpu1/online first

	echo 0 >$online
	start_recording fields -e raw_syscalls:sys_enter
	first=$recorder
	start_recording plain -e raw_syscalls:sys_enter,sched_switch --no-fields
	for _ in 1 2 3; do
		echo 1 >$online
		taskset 2 bare64
		# That program may have been too quick for the recorder to learn its name.
		caught-up "$first"
		caught-up "$recorder"
		taskset 2 known chain 10
		echo 0 >$online
	done
	stop_recording
	stop_recording "$first"
}

host_a_cpu_is_traced_whenever_it_is_online() {
	for file in fields plain; do
		same "$(query $file 'map(select(.cpu == 1 and .event == "raw_syscalls:sys_enter")) |
			[map(select(.comm == "bare64")), map(select(.user[0] == "gamma_"))] | map(length)')" '[303,30]'
		same "$(info $file '[.lost, .stats.attach_failures]')" '[0,0]'
	done
}

# also: 6.1 debug
guest_rmmod_is_refused_while_in_use_and_clean_after() {
	with_test_module
	start_recording trace -e sr_test_event
	refused 1 'in use' rmmod stackring
	refused 1 'in use' rmmod sr_test
	kill -KILL "$recorder"
	wait "$recorder" || true
	rmmod sr_test stackring
	[ ! -e /dev/stackring ] || fail "the device is still there"
	refused 1 'module is not loaded.*insmod' stackring record -e sched_switch
}

# needs: two-cpus
guest_a_default_session_takes_at_most_8_mib_per_cpu() {
	local before after

	before=$(awk '/\[stackring\]/ { sum += $2 } END { print sum + 0 }' /proc/vmallocinfo)
	start_recording trace -e sched_switch
	after=$(awk '/\[stackring\]/ { sum += $2 } END { print sum + 0 }' /proc/vmallocinfo)
	stop_recording
	echo $((after - before)) >measured
}

host_a_default_session_takes_at_most_8_mib_per_cpu() {
	same "$(info trace "[.cpus[].memory <= 8388608], (.stats.memory - $(cat measured) | fabs < 100000)" | xargs)" \
		'[true,true] true'
}

# also: debug
guest_the_device_agrees_on_a_version_first() {
	same "$(stat -c %a /dev/stackring)" 600
	device versions
}

# also: debug
guest_the_device_refuses_bad_arguments() {
	device arguments
	device sizes
}

# also: 6.1 debug
guest_a_mapping_is_whole_private_to_its_process_and_holds_the_module() {
	device mappings
}

# also: debug
guest_poll_wakes_once_when_a_ring_is_a_quarter_full() {
	device polling
}

# also: debug
guest_a_corrupted_ring_stops_alone() {
	device corruption
}
