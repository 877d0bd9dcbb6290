# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; tests/lib.sh sets $recorder
# Stacks: exact chains, every context, and agreement with the kernel's unwinder.

GETPPID=syscalls:sys_enter_getppid
ENTRY=$(by_machine 'entry_SYSCALL_64_after_hwframe' el0t_64_sync)
TRACER='^(sr_[^t]|perf_|__perf|__traceiter|trace_event_|stack_trace_save|arch_stack_walk)'

# also: 6.1
guest_a_known_program_gives_exact_counts_and_chains() {
	stackring record -o fields -e raw_syscalls:sys_enter -- known chain 1000
	stackring record -o plain -e raw_syscalls:sys_enter --no-fields -- known chain 1000
}

host_a_known_program_gives_exact_counts_and_chains() {
	local ours='map(select(.user[0] == "gamma_"))'

	for file in fields plain; do
		same "$(query $file "$ours"' | length')" 1000
		same "$(query $file "$ours"' | map(.user[:5]) | unique')" '[["gamma_","beta","alpha","chain","main"]]'
		holds $file "$ours"' | map(.kernel) | unique | length == 1 and
			(.[0] | (.[0] | test("^(syscall_trace|trace_syscall|trace_sys)_enter")) and
			length >= 3 and .[-1] == "'"$ENTRY"'")'
		holds $file 'all(.comm == "known" and .context == "task" and .pid == .tid)'
		holds $file 'map(.time) == (map(.time) | sort)'
		same "$(info $file '[.lost, .complete, .stats.stacks_reused + .stats.user_copied >= 1990, .stats.unwind_hits >= 1990]')" \
			'[0,true,true,true]'
	done
	same "$(query fields "$ours"' | map(.fields.id) | unique')" "[$(by_machine 110 173)]"
	same "$(query plain 'map(.fields) | unique')" '[{}]'
	stackring export fields --format folded |
		grep -E "^known;.*;main;chain;alpha;beta;gamma_;${ENTRY}_\[k\];.*_\[k\] 1000\$"
	stackring report fields --stacks | grep -E '^1000 \(9[0-9.]+%\)  raw_syscalls:sys_enter  known$'
}

# also: 6.1 debug
guest_user_stacks_of_32_and_64_bit_programs_reach_start() {
	for bits in $(by_machine '32 64' 64); do
		stackring record -o "$bits" -e raw_syscalls:sys_enter -- "bare$bits"
	done
}

host_user_stacks_of_32_and_64_bit_programs_reach_start() {
	for file in $(by_machine '32 64' 64); do
		same "$(query "$file" 'map([.user, .flags]) | group_by(.) | map([length] + .[0])')" \
			'[[100,["inner","outer","run","_start"],[]],[1,["run","_start"],[]]]'
	done
}

guest_a_stack_is_flagged_truncated_only_if_it_was_cut() {
	for depth in 1 3 4 5 20; do
		stackring record -o $depth -e raw_syscalls:sys_enter --verify --max-depth $depth -- bare64
	done
	stackring record -o deep -e $GETPPID -- known deep 600
	stackring record -o deepest -e $GETPPID --max-depth 512 --buffer 64K -- known deep 600
}

host_a_stack_is_flagged_truncated_only_if_it_was_cut() {
	local whole

	whole=$(query 20 '.[0].kernel | length')
	for depth in 1 3 4 5; do
		holds $depth ".[0] | .user == [\"inner\", \"outer\", \"run\", \"_start\"][:$depth] and
			(.flags | contains([\"user-truncated\"])) == ($depth < 4) and
			(.flags | contains([\"kernel-truncated\"])) == ($depth < $whole)"
		same "$(info $depth .stats.mismatches)" 0
	done
	same "$(query deep 'map([(.user | length), .flags])')" '[[128,["user-truncated"]]]'
	# That definition is longer than a chunk.
	same "$(query deepest 'map([(.user | length), (.user | unique)])')" '[[512,["descend","gamma_"]]]'
}

# also: 6.1 debug
guest_a_bad_frame_pointer_ends_the_walk_and_is_flagged() {
	stackring record -o trace -e "raw_syscalls:sys_enter$(by_machine ,page_fault_kernel,kprobe:fixup_exception '')" --no-fields --unwind fp -- known broken 10
}

host_a_bad_frame_pointer_ends_the_walk_and_is_flagged() {
	# The walk's own page faults are no events.
	same "$(info trace '[.by_event["kprobe:fixup_exception"] // 0, .lost]')" '[0,0]'
	same "$(query trace 'map(select(.user[0] == "with_frame_pointer") | [.event, .user[1:], .flags]) |
		group_by(.) | map([length] + .[0])')" \
		'[[60,"raw_syscalls:sys_enter",[],["user-incomplete"]],[20,"raw_syscalls:sys_enter",["alpha"],["user-incomplete"]]]'
}

# also: debug
guest_stacks_keep_their_names_across_generations() {
	stackring record -o trace -e $GETPPID --buffer 32M --unwind fp -- taskset 1 known paths 12000
}

host_stacks_keep_their_names_across_generations() {
	holds trace 'map(reduce (.user[] | select(. == "zero" or . == "one")) as $bit
		(1; 2 * . + ({zero: 0, one: 1}[$bit]))) == [range(24000) % 12000 + 1]'
	same "$(info trace '.stats.generations >= 2')" true
}

# also: 6.1 debug 6.12+server
guest_events_come_from_all_four_contexts() {
	with_test_module
	for way in '' --no-fields; do
		start_recording "trace$way" -e sr_test_event --verify $way
		for context in task softirq hardirq nmi; do
			fire $context 20
		done
		stop_recording
	done
}

host_events_come_from_all_four_contexts() {
	for file in trace trace--no-fields; do
		same "$(query $file 'group_by(.context) | map([.[0].context, length, (map(.kernel[:3]) | unique)[]])')" \
			"$(jq -nc '{hardirq: "sr_test_irq_work", nmi: "sr_test_nmi", softirq: "sr_test_timer", task: "in_task_context"} |
				'"$(by_machine . 'del(.nmi)')"' | to_entries | map([.key, 20, ["sr_test_inner", "sr_test_outer", .value]])')"
		holds $file 'map(select(.context == "nmi")) |
			all((.kernel | index("exc_nmi") and index("sr_test_fire")) and (.user | named)[0] == "write")'
		same "$(info $file '.stats | [.verified, .mismatches]')" "[$(by_machine 80 60),0]"
	done
	holds trace 'all(.fields.text == .context and .fields.pair == [-1, 2]) and map(.fields.number) == [range(length) + 1]'
	stackring script trace >text
	grep -E "^bash +[0-9]+ \[00$(query trace '.[0].cpu')\] +[0-9]+\.[0-9]{6}: sr_test:sr_test_event: number=1 text=task" text
	grep -m1 -E $'^\tffff[0-9a-f]{12} sr_test_inner\\+0x[0-9a-f]+ \\(\\[sr_test\\]\\)$' text
}

# also: 6.1 debug
guest_interrupts_and_nmis_inside_events_are_all_counted() {
	with_test_module
	start_recording trace -e sr_test_event --verify --unwind fp --no-fields
	fire storm "$(size 1 2)"
	stop_recording
	cat /sys/module/sr_test/parameters/fired >fired
}

host_interrupts_and_nmis_inside_events_are_all_counted() {
	same "$(info trace '[.events, .lost, .stats.mismatches]')" "[$(cat fired),0,0]"
	holds trace 'any(.context == "'"$(by_machine nmi hardirq)"'" and (.kernel | index("sr_plain_probe")))'
	holds trace 'map(.time) == (map(.time) | sort)'
}

# needs: x86
# also: 6.1 debug
guest_a_fifth_level_is_dropped_and_counted() {
	with_test_module
	start_recording trace -e sr_test_event --verify --unwind fp --no-fields
	fire nest 3
	stop_recording
	grep 'fired inside four others' trace.log
	start_recording own -e sr_test_event --verify --unwind fp --no-fields
	fire recurse 3
	stop_recording
}

host_a_fifth_level_is_dropped_and_counted() {
	same "$(info trace '[.events, .lost, .stats.dropped_nested, .stats.unaccounted]')" '[12,3,3,0]'
	same "$(info own '[.events, .lost, .stats.filtered]')" '[3,0,3]'
}

# also: 6.1 debug
guest_the_user_walks_own_calls_are_neither_recorded_nor_lost() {
	stackring record -o trace -e sys_enter_openat,maple_tree:ma_read,kprobe:down_read_trylock -- \
		ls / >/dev/null
	uname -m >machine
}

host_the_user_walks_own_calls_are_neither_recorded_nor_lost() {
	holds trace 'any(.event == "kprobe:down_read_trylock") and any(.event == "maple_tree:ma_read")'
	same "$(query trace 'map(select(.context == "task" and any(.kernel[]?; startswith("sr_")))) | length')" 0
	same "$(info trace '.lost - (.stats.probe_misses // 0)')" 0
	# Every kprobe of arm64 is a breakpoint, which the kernel counts as missed inside another.
	[ "$(<machine)" = aarch64 ] || same "$(info trace .lost)" 0
}

# needs: x86
# also: 6.1 debug
guest_a_breakpoint_kprobe_has_the_context_of_the_code_that_it_struck() {
	local tracing=/sys/kernel/tracing
	local pair=(--latency 'kprobes:into..kprobes:out')

	echo 0 >/proc/sys/debug/kprobes-optimization
	trap 'echo 1 >/proc/sys/debug/kprobes-optimization' EXIT
	printf '%s\n' 'p:into do_nanosleep+5' 'r:out do_nanosleep' >$tracing/kprobe_events
	stackring start h "${pair[@]}" --freeze-over 200ms
	grep -E 'do_nanosleep\+0x5 *$' /sys/kernel/debug/kprobes/list
	stackring record -o trace "${pair[@]}" -- sleep 0.3
	stackring status h --json >status.json
}

host_a_breakpoint_kprobe_has_the_context_of_the_code_that_it_struck() {
	same "$(query trace 'map(select(.event | startswith("kprobes:")) | [.event, .context])')" '[["kprobes:into","task"],["kprobes:out","task"]]'
	answer trace '.pairs[0] | .count == 1 and .max > 290e6' --latency
	same "$(jq .frozen status.json)" true
}

# record_beside_others NAME: alone, and then with ftrace and perf on the same event.
record_beside_others() {
	local event=sched/sched_process_exit

	for company in alone ftrace; do
		[ $company = alone ] || echo 1 >/sys/kernel/tracing/events/$event/enable
		stackring record --stacks kernel -o "$1.$company" -e ${event/\//:} -- true
		stackring record --stacks kernel -o "$1.$company.plain" -e ${event/\//:} --no-fields -- true
	done
	echo 0 >/sys/kernel/tracing/events/$event/enable
	perf stat -a -o /dev/null -e ${event/\//:} -- sh -c "
		stackring record --stacks kernel -o $1.perf -e ${event/\//:} -- true &&
		stackring record --stacks kernel -o $1.perf.plain -e ${event/\//:} --no-fields -- true"
}

# also: 6.1
guest_no_stack_starts_in_a_tracer_with_either_unwinder() {
	record_beside_others replay
	rmmod stackring
	insmod "$MODULES/stackring.ko" replay=0
	record_beside_others fallback
	rmmod stackring
}

host_no_stack_starts_in_a_tracer_with_either_unwinder() {
	holds replay.alone '.[0].kernel | .[:2] == ["do_exit", "do_group_exit"]'
	for file in {replay,fallback}.{alone,ftrace,perf}{,.plain}; do
		same "$(query "$file" 'map(.kernel)')" "$(query replay.alone 'map(.kernel)')"
	done
	same "$(info fallback.alone .stats.unwind_hits)" 0
}

# also: 6.1 6.12+server
guest_verify_mode_finds_no_mismatch() {
	local events='sched:sched_s*,sched:sched_wak*,kmem:k*,irq:*,timer:hrtimer_*,raw_syscalls:*,power:cpu_idle'

	events+=$(by_machine ',exceptions:*' '')
	echo 'r:back path_openat' >/sys/kernel/tracing/kprobe_events
	echo 'p:into vfs_open' >>/sys/kernel/tracing/kprobe_events
	# Among the pushes of its prologue, where each byte has another rule. Not all are instructions.
	for offset in $(seq 5 16); do
		echo "p:into$offset vfs_open+$offset" >>/sys/kernel/tracing/kprobe_events 2>/dev/null || true
	done
	for way in '' --no-fields; do
		stackring record -o "trace$way" -a --verify --unwind fp --buffer 32M -e "$events,kprobes:*" $way -- \
			sh -c 'ls -l /proc/self/ /sys/kernel | sort; sleep 0.1' >/dev/null
	done
	# Without ORC, the stacks of interrupts are left to the kernel.
	{ grep -qw unwind_module_init /proc/kallsyms && echo 2 || echo 0.2; } >ratio
}

host_verify_mode_finds_no_mismatch() {
	for file in trace trace--no-fields; do
		same "$(info $file '.stats | [.verified == .records, .records > 2000, .mismatches, .unwind_hits > '"$(cat ratio)"' * .unwind_misses]')" \
			'[true,true,0,true]'
		same "$(query $file "map(.kernel[0] | select(test(\"$TRACER\") and (test(\"^perf_event_\") | not))) | unique")" '[]'
		holds $file 'map(select(.event | startswith("kprobes:into"))) | (map(.event) | unique | length > 3) and
			all(.kernel[0] == "vfs_open" and ((.kernel[1] | test("'"$(by_machine 'path_openat|do_o' open)"'")) or (.flags | index("kernel-incomplete"))))'
		# The last probe that the kernel would make is past the pushes, or among them with a rule.
		holds $file 'map(select(.event | test("^kprobes:into[0-9]"))) | group_by(.event[12:] | tonumber)[-1] |
			length > 0 and all(.flags | index("kernel-incomplete") | not)'
		holds $file 'map(select(.event == "kprobes:into")) | length > 0 and all(.kernel | any(test("rethook")) | not)'
	done
}

# also: 6.1 debug
guest_rules_go_with_their_module() {
	start_recording trace -e kmalloc --verify --stacks kernel
	for module in sr_test sr_test_twin sr_test sr_test_twin; do
		insmod "$MODULES/tests/module/$module.ko"
		cat /sys/module/$module/sections/.text >>addresses
		echo allocate 5 >/sys/module/$module/parameters/fire
		rmmod $module
		# Until the kernel has taken the addresses back.
		sleep 0.3
	done
	stop_recording
}

host_rules_go_with_their_module() {
	same "$(query trace 'map(select(.kernel | index("kstrdup") and index("param_attr_store"))) | length')" 20
	same "$(info trace .stats.mismatches)" 0
	# Each had gone, and the next had taken its place, before its events were named.
	same "$(stackring script trace | grep -oP ' sr_test_allocate\S* \K.*' | uniq -c | xargs)" \
		'5 ([sr_test]) 5 ([sr_test_twin]) 5 ([sr_test]) 5 ([sr_test_twin])'
	[ "$(uniq addresses | wc -l)" -lt 4 ] || fail "the modules never shared an address: $(cat addresses)"
}
