# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; tests/lib.sh sets $recorder
# --aggregate: totals that the kernel has added up. The witness is a recording of every event.

GETPPID=syscalls:sys_enter_getppid

# both EVENTS OPTIONS COMMAND: records one run into "events", and with those options into "totals".
both() {
	local waiter first gate

	gate=$(mktemp -u)
	mkfifo "$gate"
	sh -c "read -r line <$gate; $3" >/dev/null &
	waiter=$!
	eventually grep -q 'wait_for_partner\|fifo_open\|^0' /proc/$waiter/wchan
	start_recording events -p $waiter -e "$1" --buffer 32M
	first=$recorder
	# shellcheck disable=SC2086
	start_recording totals -p $waiter -e "$1" --aggregate $2
	echo >"$gate"
	wait $waiter "$first" "$recorder"
	rm "$gate"
}

# rows FILE OPTION...
rows() {
	stackring report "$@" --json --top 0 | jq -c '.rows[] | del(.share)' | sort
}

agree() {
	rows events "$@" >expected
	[ -s expected ]
	rows totals "$@" | diff expected -
}

is_sound() {
	same "$(info "$1" '[.lost, .complete, .stats.unaccounted, .events == .stats.records - .stats.own - .stats.repeats]')" '[0,true,0,true]'
}

# needs: stock
# also: 6.1
guest_totals_are_those_of_the_events() {
	# A stack is named after its process has run another program, and the second has no rules yet.
	both "raw_syscalls:sys_exit,kmem:kmem_cache_alloc,sched:sched_process_exec,kprobe:vfs_open path->dentry->d_name.name" \
		'--by id,Ret,filename,name,comm --weight bytes_alloc' \
		'known-fixed chain 300; exec sh -c "ls -lR /usr/share/doc/bash; exec known-other family 100"'
}

host_totals_are_those_of_the_events() {
	is_sound totals
	same "$(info totals .by_event)" "$(info events .by_event)"
	agree
	agree --by id,ret,cpu,tid
	agree --by filename,name
	agree --weight Bytes_Alloc --by comm 2>said
	agree --where 'ret == ENOENT'
	stackring export totals --format folded | diff - <(stackring export events --format folded)
	stackring export totals -o totals.pprof
	pprof -top totals.pprof | grep " of $(info events .events) total"

	refused 1 'script needs single events.*without --aggregate' stackring script totals
	refused 1 'perfetto needs single events' stackring export totals -o out.pftrace
	refused 1 'jsonl needs single events' stackring export totals --format jsonl
	refused 1 '--latency needs single events' stackring report totals --latency
	refused 1 '--time needs single events' stackring report totals --time +1ms,
	refused 1 'record it with --by bytes_req' stackring report totals --by bytes_req
	refused 1 'record it with --by fields.pid' stackring report totals --where 'pid == 1'
	refused 1 'record it with --weight bytes_req' stackring report totals events --weight bytes_req
}

# The least ring has room for 340 totals, and 9,000 stacks start a new generation of ids.
guest_a_full_table_of_totals_is_emptied_and_never_overwritten() {
	stackring record -o keys -e sys_enter_getpgid --aggregate --by fields.pid --weight pid --unwind fp --buffer 256K -- \
		sh -c 'for _ in 1 2 3; do known spelt 1500; sleep 0.2; done'
	stackring record -o stacks -e $GETPPID --aggregate --unwind fp --buffer 32M -- sh -c 'known chain 50; known paths 9000'
	for count in 1000 50000; do
		stackring record -o "few.$count" -e $GETPPID --aggregate -- known chain $count
	done
	stackring record -o copies -e $GETPPID --aggregate --unwind dwarf -- known chain 1000
	stackring record -o rotated -e $GETPPID --aggregate --rotate 200ms -- sh -c 'known chain 500; sleep 1.2'
}

host_a_full_table_of_totals_is_emptied_and_never_overwritten() {
	for trace in keys stacks few.* copies; do
		is_sound "$trace"
	done
	answer keys '.rows | map([(.by["fields.pid"] | tonumber), .count, .weight]) | sort == [range(1500) | [., 3, 3 * .]]' \
		--by fields.pid --weight pid
	# The shell calls getppid once too.
	same "$(info stacks '[.events, .stats.generations > 0]')" '[18051,true]'
	answer stacks '.rows | map(.count) | group_by(.) | map([.[0], length]) == [[1, 1], [2, 9000], [50, 1]]'
	same "$(info few.50000 .events) $(info copies .events)" '50000 1000'
	for trace in few.50000 copies; do
		(($(unpack_trace $trace | wc -c) < $(unpack_trace few.1000 | wc -c) + 500))
	done
	stackring export --format folded rotated.0* | grep -x 'known;.*main;chain;alpha;beta;gamma_.* 500'
}

# also: debug+parallel
# checked: parallel
guest_totals_are_exact_in_every_context_and_on_a_cpu_that_goes() {
	local online=/sys/devices/system/cpu/cpu1/online

	with_test_module
	start_recording trace -a -e sr_test_event --aggregate
	for way in task softirq hardirq nmi; do
		fire $way 20
	done
	taskset 2 bash -c ". $TOP/tests/lib.sh; fire task 1000"
	echo 0 >$online
	sleep 1.2
	echo 1 >$online
	stop_recording

	# With no room for them in the ring, totals wait; and what is lost is counted.
	start_recording stopped -a -e sr_test_event --aggregate --by number --buffer 64K
	kill -STOP "$recorder"
	eventually grep -q 'T (stopped)' "/proc/$recorder/status"
	taskset 1 bash -c ". $TOP/tests/lib.sh; fire task 3000"
	kill -CONT "$recorder"
	stop_recording

	stackring start h -e sr_test_event --aggregate
	fire task 70
	stackring clear h
	fire task 500
	stackring snapshot h -o history
	refused 1 '--last needs single events' stackring snapshot h -o last --last 1s
	stackring stop h
}

host_totals_are_exact_in_every_context_and_on_a_cpu_that_goes() {
	is_sound trace
	same "$(info trace .events) $(info history .events)" "$(by_machine 1080 1060) 500"
	answer trace '.rows | map(select(.kernel | index("sr_test_nmi")).count) | add == '"$(by_machine 20 null)"
	same "$(info stopped '[.events + .lost, .lost > 0]')" '[3000,true]'
	answer stopped '.rows | all(.count == 1)' --by number
}

guest_top_adds_up_by_fields_and_totals_refuse_what_they_cannot_do() {
	stackring top -e sys_enter_getpgid --by fields.pid --weight pid -- sh -c 'known spelt 9; known spelt 9' >shown
	stackring record -o written -e sys_enter_write --aggregate --weight count --name t -- \
		sh -c 'dd if=/dev/zero of=/dev/null bs=100 count=30 status=none; echo hello >/dev/stackring-t'
	refused 1 'no chosen event has a field "nonesuch"; .* has: .*next_pid' stackring record -e sched_switch --aggregate --by nonesuch -- true
	refused 1 'no chosen event has a numeric field "next_comm"' stackring record -e sched_switch --aggregate --weight next_comm -- true
	refused 2 '--latency needs single events' stackring record --latency syscalls --aggregate -- true
	refused 2 '--by says what --aggregate keeps' stackring record -e sched_switch --by next_pid -- true
	refused 2 'watch prints single events' stackring watch -e sched_switch --aggregate -- true
}

host_top_adds_up_by_fields_and_totals_refuse_what_they_cannot_do() {
	answer written '.rows | map(.weight) | add == 3000' --weight fields.count --comm dd
	answer written '.rows | map(.by.text) == ["hello"]' --by text --event marker
	tac shown | sed '/ events, /q' | tac >last
	grep '^18 events, 0 lost, 9 stacks' last
	grep -m1 % last | grep -E '^ +2 +22.2% +16 +(fields.pid=)?8$'
}
