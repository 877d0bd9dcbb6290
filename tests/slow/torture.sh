# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; tests/lib.sh sets $recorder
# Abuse, on the debug kernel with most CPUs offline. "make torture" runs it in full, under kmemleak.
# needs: debug-build
# also: debug
# checked: parallel

TRACING=/sys/kernel/tracing

# The recorder saw every event that the kernel published, and was told of every one that it dropped.
# It would make up any difference from the kernel's counters, and calls that "unaccounted".
adds_up() {
	same "$(info "$1" '.stats as $kernel | [.complete, .events + $kernel.own - $kernel.records, .stats.chunks_malformed, .stats.unaccounted,
		.lost - ($kernel | .dropped_full + .dropped_nested + .dropped_oversize + .dropped_stopped + .dropped_hidden + .probe_misses)]')" '[true,0,0,0,0]'
	info "$1" '"\(.events) events of \(.by_event | map(select(. > 0)) | length) kinds among \(.by_event | length), and \(.lost) lost"'
}

# stress STRESSOR...: in the background, as $stress, and stopped until it gets SIGCONT.
stress() {
	local options=()

	for name; do
		options+=("--$name" 1)
	done
	setsid stress-ng --temp-path /tmp --vm-bytes 4M --mmap-bytes 1M "${options[@]}" >stress.log 2>&1 &
	stress=$!
	eventually grep -q dispatching stress.log
	sleep 0.1
	kill -STOP -- -$stress
}

end_stress() {
	kill -INT "$stress"
	wait "$stress" || true
}

# needs: two-cpus
guest_the_machine_is_as_harsh_as_it_is_meant_to_be() {
	same "$(cat /sys/devices/system/cpu/{online,possible} | xargs)" "0-1 0-$(size 3 127)"
	uname -v | grep -w PREEMPT_DYNAMIC || uname -v | grep -w PREEMPT
	stackring record -o trace -e sched_switch -- true
}

host_the_machine_is_as_harsh_as_it_is_meant_to_be() {
	same "$(info trace '.cpus | map(.cpu)')" '[0,1]'
}

guest_every_event_at_once_under_stress_and_nmis() {
	local events=('*')

	with_test_module
	[ -n "${FULL-}" ] || mapfile -t events < <(stackring list | awk -v seed="$SEED" '
		BEGIN { srand(seed) } /^sr_test:/ || (!/^(lock|preemptirq):/ && rand() < 0.03)')
	# shellcheck disable=SC2046
	stress pipe $(size "" "fork mmap sigsegv dir switch timer")
	stackring record -o trace -a -F 250 --buffer "$(size 4M 32M)" -e "$(IFS=, && echo "${events[*]}")" -- bash -c "
		kill -CONT -- -$stress; . $TOP/tests/lib.sh; fire barrage $(size 5 100); kill -STOP -- -$stress"
	kill -CONT -- -$stress
	end_stress
}

host_every_event_at_once_under_stress_and_nmis() {
	adds_up trace
	same "$(info trace ".by_event | length > $(size 20 1000) and .[\"sr_test:sr_test_event\"] > 0")" true
}

# What the event path's objects call. Not the debug kernel's checkers: with a probe on those, a tick outlasts its period.
called_functions() {
	nm -u "$MODULES"/{event/*,sources/{probe,syscall/*,tracepoint},ringbuf/writer,context/{context,intern,kernel/{unwind,x86/replay}}}.o \
		"$MODULES"/{session/links,context/{python/*,user/{stack-cache,lookup,maps,copy,replay,x86/chain}}}.o |
		awk '$1 == "U" && $2 !~ /^sr_|san_|^lock|lockdep|_held|preempt|^debug_|rcu_/ { print $2 }' | sort -u
}

guest_kprobes_and_ftrace_on_what_the_event_path_calls() {
	local function

	with_test_module
	for function in $(called_functions | grep -E "$(size 'unwind_next|read|irq_work' .)"); do
		echo "p:called/$function $function" >>$TRACING/kprobe_events 2>/dev/null || true
		echo "$function" >>$TRACING/set_ftrace_filter 2>/dev/null || true
	done
	echo function >$TRACING/current_tracer
	stackring record -o trace ${FULL:+--verify} --buffer "$(size 4M 32M)" -e 'called:*,sched_switch' -e sr_test_event --filter 'number > 0' -- \
		sh -c "for way in task softirq hardirq nmi; do echo \$way $(size 2 100) >/sys/module/sr_test/parameters/fire; done"
	echo nop >$TRACING/current_tracer
	echo >$TRACING/set_ftrace_filter
}

host_kprobes_and_ftrace_on_what_the_event_path_calls() {
	adds_up trace
	same "$(info trace '[(.by_event | length > 5 and .["called:up_read"] > 0), .stats.mismatches]')" '[true,0]'
}

# loading WAY NUMBER: with the module unloaded.
loading() {
	strip -g -o /tmp/stackring.ko "$MODULES/stackring.ko"
	rmmod stackring
	torture "$@" "$SEED" </tmp/stackring.ko
}

guest_load_record_and_unload_cycles() {
	loading cycles "$(size 2 200)"
}

guest_cpu_offline_and_online_cycles() {
	local online=/sys/devices/system/cpu/cpu1/online

	stackring start h -e sched_switch,kmalloc --history 256K -F 100
	start_recording trace -e sched_switch,sys_enter_getppid
	for _ in $(seq "$(size 1 100)"); do
		echo 0 >$online
		echo 1 >$online
		taskset 2 bare64
	done
	stop_recording
	stackring snapshot h -o snapshot
}

host_cpu_offline_and_online_cycles() {
	adds_up trace
	same "$(query trace 'map(select(.comm == "bare64" and .cpu == 1 and .event != "sched:sched_switch")) | length')" "$(size 100 10000)"
	same "$(info trace .stats.attach_failures) $(info snapshot '.events > 0')" '0 true'
}

guest_a_traced_module_comes_and_goes() {
	local twins=(sr_test sr_test_twin) module

	start_recording trace -e kmalloc --filter 'bytes_req == 8' --verify --stacks kernel
	for round in $(seq "$(size 1 20)"); do
		module=${twins[round % 2]}
		insmod "$MODULES/tests/module/$module.ko"
		stackring start h -e sr_test_event --stacks kernel 2>said
		for way in allocate task; do
			echo $way 3 >"/sys/module/$module/parameters/fire"
		done
		refused 1 'in use' rmmod "$module"
		stackring status h --json | grep -q '"pushed": 3,'
		stackring stop h 2>said
		rmmod "$module"
	done
	stop_recording
}

host_a_traced_module_comes_and_goes() {
	adds_up trace
	same "$(query trace 'map(select(.kernel | any(startswith("sr_test_allocate")))) | length') $(info trace .stats.mismatches)" \
		"$(size 3 60) 0"
}

guest_sessions_from_many_threads() {
	torture threads "$(size 4 60)" "$SEED"
}

guest_readers_that_are_killed_stopped_forked_or_keep_a_mapping() {
	torture readers "$(size 4 80)" "$SEED"
	rmmod stackring
}

guest_a_reader_that_scribbles_on_its_rings_harms_only_itself() {
	torture scribble "$(size 3 60)" "$SEED"
}

guest_random_ioctls() {
	torture ioctls "$(size 12 300)" "$SEED"
	rmmod stackring
}

# failing KIND COMMAND...: /proc/PID/fail-nth then counts that kind's allocations alone.
failing() {
	local controls=/sys/kernel/debug/$1
	shift
	echo 0 >"$controls/verbose"
	echo N >"$controls/ignore-gfp-wait"
	[ ! -e "$controls/min-order" ] || echo 0 >"$controls/min-order"
	"$@"
	echo Y >"$controls/ignore-gfp-wait"
	[ ! -e "$controls/min-order" ] || echo 1 >"$controls/min-order"
}

# needs: two-cpus
guest_each_allocation_in_set_up_fails_in_turn() {
	failing failslab torture set-up "$(size 17 1)" "$SEED"
	[ -z "${FULL-}" ] || failing failslab loading load 5
}

# needs: two-cpus
guest_each_page_in_set_up_fails_in_turn() {
	failing fail_page_alloc torture set-up "$(size 499 1)" "$SEED"
	rmmod stackring
}

has_verified() {
	stackring status h --json >status.json
	[ "$(grep -o '"verified": [0-9]*' status.json | tr -dc 0-9)" -ge "$1" ]
}

guest_stacks_verify_among_kretprobes_the_graph_tracer_and_jit_code() {
	echo 1 >/proc/sys/net/core/bpf_jit_enable
	for function in path_openat vfs_read handle_mm_fault schedule kernel_clone; do
		echo "r:back/$function $function" >>$TRACING/kprobe_events
	done
	echo 'vfs_* vfs_open do_mmap pipe_* unix_dgram_* try_to_wake_up' >$TRACING/set_ftrace_filter
	echo function_graph >$TRACING/current_tracer
	[ -z "${FULL-}" ] || stress fork pipe mmap open
	stackring start h --verify --stacks kernel --no-fields --history 1M ${FULL:+-F 1000} \
		-e 'kmem:kmem_cache_*,kmem:kmalloc,kmem:kfree,kmem:mm_page_*,sched:sched_s*,sched:sched_wak*,irq:*,back:*'
	[ -z "${FULL-}" ] || kill -CONT -- "-$stress"
	until has_verified "$(size 1000 1000000)"; do
		torture jit 500 "$SEED"
	done
	[ -z "${FULL-}" ] || end_stress
	stackring stop h
	echo nop >$TRACING/current_tracer
	echo >$TRACING/set_ftrace_filter
	stackring record -o trace --verify --stacks kernel -F 1000 -- torture jit 500 "$SEED"
}

# The exception that tests/vm/boot makes: any interrupt at the end of the graph tracer's trampoline confuses ORC.
stock_kernel_warns_without_us() {
	"$TOP/tests/vm/prepare" 6.12
	"$TOP/tests/vm/boot" 6.12 --out stock --job "rmmod stackring
		echo 'vfs_*' >$TRACING/set_ftrace_filter; echo function_graph >$TRACING/current_tracer
		until dmesg | grep 'wrong direction? at return_to_handler'; do
			perf record -q -g -e cpu-clock -F 10000 -o /tmp/perf.data --no-buildid --no-bpf-event -- \
				dd if=/dev/zero of=/dev/null bs=1 count=40000
		done"
}

host_stacks_verify_among_kretprobes_the_graph_tracer_and_jit_code() {
	jq -r '.stats | "\(.verified) stacks, \(.mismatches) mismatches; \(.unwind_hits) frames by rule, and \(.unwind_misses) not"' status.json
	same "$(jq '.stats | .mismatches == 0 and .unwind_hits > .unwind_misses' status.json)" true
	same "$(info trace .stats.mismatches)" 0
	holds trace 'any(.kernel | any(test("^bpf_prog_|bpf_user_rnd")))'
	[ -z "${FULL-}" ] || stock_kernel_warns_without_us
}
