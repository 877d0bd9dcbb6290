# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; tests/lib.sh sets $recorder
# A busy machine: many processes and libraries, and a recorder that cannot keep up.
# needs: x86
# checked: tsan

GETPPID=syscalls:sys_enter_getppid

# A switch fires with interrupts off, and a history has no copies to fall back on.
guest_hundreds_of_processes_in_turn_have_whole_stacks() {
	local count=300

	taskset -p 1 $$
	stackring record -o trace -e sched_switch -- crowd ring "$count" $((count * 20))
	stackring start h -e sched_switch
	eventually is_learnt crowd crowd ring 2 10
	stackring clear h
	crowd ring "$count" $((count * 20))
	stackring snapshot h -o history
}

host_hundreds_of_processes_in_turn_have_whole_stacks() {
	local count=300 relays='map(select(.user | index("relay_token")))'

	for file in trace history; do
		same "$(query $file "$relays | map(.pid) | unique | length")" $((count - 1))
		holds $file "$relays"' | length >= '$(((count - 1) * 19))' and
			all(.flags == [] and .user[-5:-3] == ["ring", "main"] and .user[-1] == "_start")'
		holds $file 'map(select(.comm == "crowd")) | (map(select(.flags != [])) | length) <= length / 100'
	done
	same "$(info trace "[.lost, .stats.user_copied < $count * 2]")" '[0,true]'
}

copied_so_far() {
	stackring status many --json | jq .stats.user_copied | tee "$1"
}

# Until few of them need a copy, however slow the recorder is. Leaves the count so far in $1.
learn_libraries() {
	local before

	before=$(copied_so_far "$1")
	crowd libraries 100 100
	[ $(($(copied_so_far "$1") - before)) -lt 20 ]
}

guest_a_hundred_libraries_keep_their_own_rules() {
	mkdir /tmp/libraries
	cd /tmp/libraries || exit
	for i in $(seq 0 99); do
		cp "$BUILT/tests/relay$((i % 2 ? 64 : 32)).so" "$i.so"
	done
	export -f eventually fail copied_so_far learn_libraries
	stackring record -o "$OLDPWD/trace" --name many --buffer 32M -e $GETPPID -- \
		bash -ec 'eventually learn_libraries "$0"; exec crowd libraries 100 3000' "$OLDPWD/copied"
}

host_a_hundred_libraries_keep_their_own_rules() {
	holds trace '.[-3000:] | map([.user[1:5], .flags]) ==
		[range(3000) | [["leaf", "relay\([32, 64][. % 2])", "relay", "libraries"], []]]'
	same "$(info trace ".stats.user_copied - $(cat copied) < 300")" true
}

guest_a_replaced_library_is_forgotten_long_before_it_expires() {
	local before=(/tmp/relay32.so - /tmp/relay32.so - /tmp/relay32.so - /tmp/relay32.so -)

	cp "$BUILT"/tests/relay{32,64}.so /tmp
	stackring start h -e $GETPPID
	eventually is_learnt frameless frameless 3 swap /tmp/relay32.so
	eventually is_learnt frameless frameless 3 swap /tmp/relay64.so
	stackring clear h
	stackring record -o trace -e $GETPPID -- \
		frameless 1 overlay "${before[@]}" /tmp/relay64.so - - - - - - - /tmp/relay64.so
	stackring snapshot h -o history
}

host_a_replaced_library_is_forgotten_long_before_it_expires() {
	for file in trace history; do
		same "$(query $file 'map(select(.comm == "frameless"))[-1] | [.user[2:4], .flags]')" '[["relay64","overlay"],[]]'
	done
}

guest_a_historys_first_event_is_whole_once_the_program_has_run_a_while() {
	mkfifo /tmp/awhile
	stackring start h -e $GETPPID
	/usr/bin/python3 -I -c 'import os; open("/tmp/awhile").read(); os.getppid()' &
	exec 3>/tmp/awhile
	# The helper leaves a new program alone at first. After that it rests only once it has loaded every rule.
	sleep 2
	eventually grep -qE 'poll|nanosleep' "/proc/$(pgrep -nx stackring)/wchan"
	exec 3>&-
	wait $!
	stackring snapshot h -o trace
}

host_a_historys_first_event_is_whole_once_the_program_has_run_a_while() {
	same "$(query trace 'map(select(.comm == "python3") | [.user[0], (.user | index("Py_RunMain") > 0), .user[-1], .flags])')" \
		'[["getppid",true,"_start",[]]]'
}

# With no new shell, whose getppid would be recorded.
has_its_threads() {
	set -- "/proc/$recorder"/task/*
	[ $# -ge 4 ]
}

# block COMMAND...: runs it as $recorder, into a pipe that nobody reads, and fires events until it is stuck there.
block() {
	rm -f /tmp/blocked
	mkfifo /tmp/blocked
	exec 3<>/tmp/blocked
	# F_SETPIPE_SZ, since events compress so well that a larger pipe takes long to fill.
	perl -e 'fcntl STDIN, 1031, 4096 or die' <&3
	"$@" >/tmp/blocked 2>log 3>&- &
	recorder=$!
	eventually has_its_threads
	echo 0 >/sys/module/sr_test/parameters/fired
	eventually fire_unless_stuck
}

fire_unless_stuck() {
	grep -q pipe_write "/proc/$recorder/wchan" || { fire task 2000 && false; }
}

# unblock FILE
unblock() {
	exec 4</tmp/blocked 3>&-
	cat <&4 >"$1"
	exec 4<&-
	wait "$recorder"
}

guest_a_blocked_output_loses_no_event_and_holds_up_no_rule() {
	with_test_module
	# On one CPU the rings are drained as soon as they call, however the emulator shares out its time.
	taskset -p 1 $$
	block stackring record -o - --buffer 256K -e sr_test_event,$GETPPID
	# Many times what the rings hold.
	for _ in $(seq 20); do
		fire task 2000
	done
	frameless 8 sorted
	cat /sys/module/sr_test/parameters/fired >fired
	kill -INT "$recorder"
	unblock trace
}

host_a_blocked_output_loses_no_event_and_holds_up_no_rule() {
	holds trace "map(.fields.number // empty) == [range($(cat fired)) + 1]"
	# The very first burst may outrun its rules, but it comes before the output blocks.
	holds trace '.[-40000:] | all(.flags == [])'
	same "$(query trace 'map(select(.comm == "frameless") | [.user[1], .flags]) | [length, unique[]]')" '[8,["leaf",[]]]'
	same "$(info trace '[.lost, .complete]')" '[0,true]'
}

# needs: no-sanitizer
guest_a_full_backlog_bounds_memory_and_its_losses_are_counted() {
	with_test_module
	# On one CPU the rings are drained as soon as they call, and so have room for every copy.
	taskset -p 1 $$
	block stackring record -o - --buffer 1M --unwind dwarf -e sr_test_event,$GETPPID
	# Each brings a copy of 24 KiB.
	# shellcheck disable=SC2046
	frameless 1 $(printf 'holed %.0s' {1..5000})
	fire task 60000
	awk '/RssAnon/ { print $2 }' "/proc/$recorder/status" >memory
	cat /sys/module/sr_test/parameters/fired >fired
	kill -INT "$recorder"
	unblock trace
}

host_a_full_backlog_bounds_memory_and_its_losses_are_counted() {
	same "$(info trace '[.events + .lost, .lost > 0]')" "[$(($(cat fired) + 5000)),true]"
	same "$(($(cat memory) > 60 * 1024 && $(cat memory) < 96 * 1024))" 1
}

guest_time_limits_and_ctrl_c_work_while_the_output_is_blocked() {
	local status=0

	with_test_module
	block stackring record -o - -a -e sr_test_event -d 4s -- sleep 1000
	eventually grep -q 'recording has stopped, and the output is blocked' log
	eventually sh -c '! pgrep -x -r S -P '"$recorder"' sleep'
	cat /sys/module/sr_test/parameters/fired >fired
	fire task 100
	unblock trace

	block stackring record -o - -e sr_test_event
	kill -INT "$recorder"
	wait "$recorder" || status=$?
	same $status 1
	grep 'the events that it had not taken are dropped' log

	block stackring watch -e sr_test_event
	kill -INT "$recorder"
	wait "$recorder"
}

host_time_limits_and_ctrl_c_work_while_the_output_is_blocked() {
	same "$(info trace '[.events, .lost, .complete]')" "[$(cat fired),0,true]"
}

# held_for COMMAND...: how many milliseconds the guest's clock has it wait for recorders.
held_for() {
	local tracing=/sys/kernel/tracing

	echo >$tracing/trace
	printf '%s:held/%s blocking_notifier_call_chain_robust\n' p in r out >>$tracing/kprobe_events
	echo 1 >$tracing/events/held/enable
	"$@"
	echo 0 >$tracing/events/held/enable
	grep -oP '[0-9.]+(?=: (in|out):)' $tracing/trace | xargs | awk '{ printf "%d", 1000 * ($NF - $1) }'
	echo -:held/ >>$tracing/kprobe_events
}

guest_a_blocked_or_stopped_recorder_does_not_hold_up_a_modules_load() {
	local sensor=$MODULES/tests/module/sr_sensor.ko

	with_test_module
	block stackring record -o - --await-modules -e 'sr_test_event,sr_sensor:*'
	held_for insmod "$MODULES/tests/module/sr_faulty.ko" >blocked
	insmod "$sensor"
	rmmod sr_sensor
	kill -STOP "$recorder"
	eventually grep -q 'T (stopped)' "/proc/$recorder/status"
	held_for insmod "$sensor" >stopped
	kill -CONT "$recorder"
	kill -INT "$recorder"
	unblock trace
}

host_a_blocked_or_stopped_recorder_does_not_hold_up_a_modules_load() {
	same "$(($(cat blocked) < 2000)) $(($(cat stopped) > 1000 && $(cat stopped) < 2000))" '1 1'
	same "$(query trace 'map(select(.event == "sr_sensor:sensor_state") | .fields.state)[:3]')" '[0,1,2]'
	grep '1 modules started without waiting' log
}

# With no build id, a debug file is read to its end for its checksum.
guest_a_huge_debug_file_delays_names_and_loses_no_event() {
	cp "$BUILT/tests/known" /tmp/slow.debug
	truncate -s 200M /tmp/slow.debug
	objcopy --strip-all -R .note.gnu.build-id --add-gnu-debuglink=/tmp/slow.debug "$BUILT/tests/known" /tmp/slow
	stackring record -o trace --buffer 256K -e $GETPPID -- \
		sh -c 'for i in $(seq 30); do /tmp/slow chain 2000; sleep 0.05; done'
	rm /tmp/slow.debug
}

host_a_huge_debug_file_delays_names_and_loses_no_event() {
	same "$(query trace 'map(select(.comm == "slow") | .user[0]) | [length, unique[]]') $(info trace .lost)" '[60000,"gamma_"] 0'
}
