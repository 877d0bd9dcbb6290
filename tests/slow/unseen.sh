# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # jq has variables too
# What a recording does not see, where it takes long to bring that about.
# needs: x86 6.12

# perf copies a user stack until it faults, and that fault fires inside perf's own handler.
guest_an_event_inside_perfs_handler_counts_as_lost_and_unset_fields_are_zero() {
	perf record -q -m 8M -o /tmp/perf.data --no-buildid --no-bpf-event -e syscalls:sys_enter_getppid --call-graph dwarf,65528 -- sh -c '
		stackring record -o hidden --hook perf --stacks none -e page_fault_kernel -- known chain 20
		stackring record -o plain --no-fields -e page_fault_kernel -- known chain 20'
	# Without XSAVE, the second leaves two fields unset, where the first has had a call's arguments.
	stackring record -o unset --hook perf -e raw_syscalls:sys_enter,x86_fpu_regs_deactivated -- sleep 0.1
}

host_an_event_inside_perfs_handler_counts_as_lost_and_unset_fields_are_zero() {
	local inside

	inside=$(query plain 'map(select(.kernel | index("perf_output_sample"))) | length')
	[ "$inside" -ge 20 ] || fail "only $inside faults were inside perf's handler"
	same "$(info hidden '[.lost, .stats.dropped_hidden]')" "[$inside,$inside]"
	holds unset 'map(.fields.xfeatures // empty) | length > 0 and all(. == 0)'
}

guest_a_missing_file_makes_no_leak_and_watch_forgets_no_pair() {
	with_faulty_driver
	stackring record -o trace --leaks --rotate 100ms --stacks kernel -- sh -c "
		sh -c 'exec 3< /proc/self/maps; sleep 0.5'; sleep 0.5; echo leak 1 >$FAULTY/run"
	# Each path is a stack of its own, and so the pair is open while watch starts afresh.
	stackring watch --latency 'sched_process_fork..sched_process_exit/child_pid=pid' -e sys_enter_getppid --unwind fp \
		--buffer 128M -- sh -c 'known paths 210000; :' 2>said | grep -E '^ *[0-9.]+ m?s  at ' >pairs
}

host_a_missing_file_makes_no_leak_and_watch_forgets_no_pair() {
	local files=(trace.[0-9]*) whole

	whole=$(stackring report "${files[@]}" --json | jq 'select(.caveats == [] and .uncertain == 0) | .weight')
	stackring report "${files[0]}" "${files[-1]}" --json |
		jq -e --argjson whole "$whole" '.weight <= $whole and .uncertain > 0 and (.caveats[0] | test("file 2 .* missing"))'
	grep -E '42[0-9]{4} events, 0 lost' said
	same "$(wc -l <pairs)" 1
}
