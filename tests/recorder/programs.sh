# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2154 # probes and jq have variables too; tests/lib.sh sets $recorder
# Probes in stock programs, and the ways to choose tasks.

# Python tests a semaphore before each of these. Its own callbacks are the witness.
# also: 6.1
guest_a_programs_own_tracepoints_have_their_arguments() {
	stackring record -o trace -e 'USDT:python3:python:import__find__load__start module=$arg1:string' \
		--latency 'usdt:/usr/bin/python3:gc__start..usdt:/usr/bin/python3:gc__done' -- python3 -Sc 'import gc
gc.disable()
seen = []
gc.callbacks.append(lambda phase, facts: seen.append(facts["generation" if phase == "start" else "collected"]))
import keyword
for generation in 2, 0, 1:
    for _ in range(generation + 3): ring = []; ring.append(ring)
    gc.collect(generation)
print(seen, flush=True)
import posix; posix._exit(0)' >witness
	stackring list usdt:python3 >listed
}

host_a_programs_own_tracepoints_have_their_arguments() {
	same "$(query trace 'map(select(.event | test("gc__")).fields.arg1)[-6:]')" "$(jq -c . witness)"
	holds trace 'map(select(.fields.module == "keyword")) | length == 1 and (.[0].user | index("py::<module>"))'
	answer trace '.pairs[0] | .count >= 3 and .open == 0' --latency
	grep -E '^usdt:python3:python:gc__start +arg1:s32$' listed
}

# needs: 6.12
guest_exceptions_are_counted_by_the_librarys_tracepoints() {
	seq 5 | stackring record -o trace -e 'usdt:libstdc++:*' -- thrower
}

host_exceptions_are_counted_by_the_librarys_tracepoints() {
	same "$(info trace '.by_event | with_entries(select(.value > 0))')" '{"usdt:libstdc++:catch":3,"usdt:libstdc++:throw":3}'
	holds trace 'map(select(.event | endswith("throw")).user | index("halve")) | all'
}

# also: 6.1
guest_uprobes_take_typed_arguments_globs_and_bare_names() {
	local libc

	libc=$(echo /lib/*-linux-gnu/libc.so.6)
	stackring record -o typed -e "uprobe:$libc:getenv name=+0($(by_machine %di %x0)):string" -e 'uprobe:libc:mkdir $arg1:string mode=$arg2:u16' \
		--filter 'mode == 511' -- sh -c 'date; mkdir /tmp/typed; rmdir /tmp/typed'
	stackring record -o timed --latency 'func:libc:usleep,func:bank:write_*' -e 'uprobe:bank:*_customer' -- bank
	refused 1 'cannot open libnone.*give the path' stackring record -e uprobe:libnone:f -- true
	refused 1 'no function "maloc" in /.*libc.*stackring list' stackring record -e uprobe:libc:maloc -- true
	refused 1 'no function "maloc" in /.*libc' stackring record --latency func:libc:maloc -- true
	refused 1 'matches no function' stackring record -e 'uprobe:libc:zz*' -- true
	refused 1 'matches [0-9]+ functions.*narrow' stackring record -e 'uprobe:libc:*' -- true
	refused 1 'arg13 cannot be had' stackring record -e 'uprobe:libc:malloc $arg13' -- true
	refused 1 'only at a function.s entry' stackring record -e 'uretprobe:bank:teller $arg1' -- true
	refused 1 'size=.arg1:big.*with a type such as' stackring record -e 'uprobe:libc:malloc size=$arg1:big' -- true
	refused 1 'matches no tracepoint.*stackring list .usdt:python3.' stackring record -e usdt:python3:gc_start -- true
	refused 1 'arg2 cannot be had' stackring record -e 'usdt:python3:gc__start $arg2' -- true
	same "$(cat /sys/kernel/tracing/uprobe_events)" ''
}

host_uprobes_take_typed_arguments_globs_and_bare_names() {
	holds typed 'any(.comm == "date" and .fields.name == "TZ") and map(select(.event == "uprobe:libc:mkdir").fields.arg1) == ["/tmp/typed"]'
	answer timed '.pairs | map(.count) == [60, 60] and all(.p50 > 5000000)' --latency
	same "$(info timed '.by_event["uprobe:bank:count_customer"]')" 60
}

guest_tasks_are_chosen_by_name_and_as_children() {
	local server

	cp "$BUILT/tests/known" /tmp/a-name-that-is-too-long
	start_recording named --comm 'a-name-that-is-too-long, kno*' -e sys_enter_getppid
	known chain 3
	/tmp/a-name-that-is-too-long chain 4
	sh -c true
	stop_recording

	mkfifo /tmp/children-{go,ready}
	bash -c '( (echo >/tmp/children-ready; read -r </tmp/children-go; known chain 5; :); :); :' &
	server=$!
	read -r </tmp/children-ready
	start_recording alone -p $server -e sys_enter_getppid
	start_recording children -p $server --children -e sys_enter_getppid
	echo >/tmp/children-go
	wait
	refused 2 'add that' stackring record --children -e sys_enter_getppid
	refused 2 'write --comm ls' stackring record --comm /bin/ls -e sys_enter_getppid
}

host_tasks_are_chosen_by_name_and_as_children() {
	same "$(query named 'group_by(.comm) | map([.[0].comm, length])')" '[["a-name-that-is-",4],["known",3]]'
	same "$(info alone .events) $(info children .events)" '0 5'
}

guest_a_report_can_leave_one_side_out() {
	stackring record -o trace -e raw_syscalls:sys_enter -- known chain 3
}

host_a_report_can_leave_one_side_out() {
	stackring report trace --functions --stacks user >upper
	stackring report --stacks kernel --functions trace >lower
	same "$(matches -F '[k]' upper) $(matches -F '[u]' lower)" '0 0'
	grep -E '^ +3 .*\[u\] gamma_' upper
	grep -F '[k]' lower
	same "$(stackring export trace --stacks user | matches -F '_[k]')" 0
}
