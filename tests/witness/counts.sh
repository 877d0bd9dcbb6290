# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # jq has variables too
# System calls, functions and filters of stock programs, against strace, ftrace and tracefs.
# needs: x86 stock
# checked: asan

TRACING=/sys/kernel/tracing

# tally FILE KEY OPTION...: a line for each value of that key, with its count.
tally() {
	stackring report "$1" --json --top 0 --by "$2" "${@:3}" |
		jq -r --arg key "$2" '.rows | group_by(.by[$key])[] | "\(map(.count) | add) \(.[0].by[$key])"' | sort
}

count_lines() {
	sort | uniq -c | awk '{ print $1, $2 }' | sort
}

# also: 6.1
guest_system_calls_are_straces() {
	stackring record -o calls --latency 'syscalls,func:do_fil?_open' -- \
		strace -qq -o strace-64 head -qn1 /absent /etc/passwd /proc/1/mem /etc/group/x >/dev/null || true
	stackring record -o 32 -e raw_syscalls:sys_enter --stacks user -- strace -qq -o strace-32 tower-32 3 2
	stackring record -o new -e raw_syscalls:sys_enter --filter 'id = cachestat or id == getpgid' -- habits call 451 ||
		[[ $(uname -r) == 6.1.* ]]
}

host_system_calls_are_straces() {
	# The first execve() begins as strace, and exit_group() never ends.
	diff <(tally calls id --latency syscalls --comm head) <(sed '1d; $d; s/(.*//' strace-64 | count_lines)
	diff <(tally calls ret --latency syscalls --comm head --where 'ret < 0') \
		<(grep -oP '= -1 \K\w+' strace-64 | count_lines)
	# This function returns a pointer.
	diff <(tally calls ret --latency 'func:do_fil?_open' --comm head --where 'ret < 0') \
		<(grep -oP '^openat.*= -1 \K\w+' strace-64 | count_lines)
	[ "$(matches '^openat.*= -1' strace-64)" -ge 2 ] || fail "no open failed"
	diff <(tally 32 id --comm tower-32) <(sed '1d; /^\[/d; s/(.*//' strace-32 | count_lines)
	[ "$KERNEL" = 6.1 ] || same "$(tally new id)" '1 cachestat'
}

# needs: slow
guest_functions_and_filters_are_ftraces() {
	local work='cat /proc/cpuinfo /proc/consoles /proc/self/cwd/absent; readlink /proc/self/exe; sync /tmp; sleep 9 & kill -9 $!; wait'

	# The first has copies, several functions have the second's name, and the last is void.
	echo 'getname_flags* c_start vfs_read fd_install' >$TRACING/set_ftrace_filter
	echo 'bytes_req >= 1024 && comm == "cat"' >$TRACING/events/kmem/kmalloc/filter
	echo 'sig == 9' >$TRACING/events/signal/signal_generate/filter
	echo 'id == 74' >$TRACING/events/raw_syscalls/sys_enter/filter
	echo 0 >$TRACING/tracing_on
	echo 1024 >$TRACING/buffer_size_kb
	echo kmem:kmalloc signal:signal_generate raw_syscalls:sys_enter >$TRACING/set_event
	echo function >$TRACING/current_tracer
	stackring record -o trace --latency func:getname_flags,func:c_start,func:vfs_read,func:fd_install \
		-e KMEM/kmalloc --filter 'bytes_req >= 1k and comm = cat' -e signal_generate --filter 'sig == SIGKILL' \
		-e raw_syscalls:sys_enter --latency syscalls --filter 'id == fsync' -- \
		sh -c "echo 1 >$TRACING/tracing_on; $work; echo 0 >$TRACING/tracing_on" >/dev/null
	cat $TRACING/trace >/tmp/ftrace
	cp /tmp/ftrace .
	echo 0 | tee $TRACING/events/{kmem/kmalloc,signal/signal_generate,raw_syscalls/sys_enter}/filter
	echo | tee $TRACING/set_event $TRACING/set_ftrace_filter
	echo 1 >$TRACING/tracing_on
	echo 4 >$TRACING/buffer_size_kb

	stackring record -o copy -e kprobe:finish_task_switch -- sleep 0.1
	stackring record -o large -e kmalloc --filter 'bytes_req >= 1k' --leaks -- cat /proc/cpuinfo >/dev/null
}

host_functions_and_filters_are_ftraces() {
	local name most

	for name in getname_flags c_start vfs_read fd_install; do
		# Every call that does anything passes through the copy which is called most. ftrace
		# gives a task's last name to what it did before its exec too.
		most=$(grep -oP "^ *(cat|readlink)-.*: \K${name}[.\w]*(?= <-(?!.*execve))" ftrace | count_lines | sort -n | sed -n '$s/ .*//p')
		[ "$most" -gt 1 ] || fail "ftrace saw $most calls of $name"
		answer trace ".pairs[0] | .count == $most and .open + .unended + .uncertain == 0" --latency func:$name --comm cat,readlink
	done
	answer trace '.pairs[0] | .unended == 0 and .unbegun == 0' --latency func:getname_flags
	! grep -q getname_flags.part ftrace || answer trace '.caveats | any(test("may be too short: getname_flags.part"))' --latency
	answer trace '.rows | any(.kernel | index("cpuinfo_open") or index("proc_reg_read_iter"))' --latency func:c_start
	# We leave out what the kernel allocates to tell us of a mapping.
	for name in kmem:kmalloc signal:signal_generate raw_syscalls:sys_enter; do
		[ "$(matches " ${name#*:}: " ftrace)" -gt 0 ] || fail "tracefs saw no $name"
		same "$(info trace ".by_event[\"$name\"]")" "$(grep -v perf_event_mmap ftrace | matches " ${name#*:}: ")"
	done
	answer trace '.rows | map([.by.id, .count]) == [["fsync", 1]]' --latency syscalls
	holds copy 'length > 0 and all(.event == "kprobe:finish_task_switch")'
	holds large 'map(select(.event == "kmem:kmalloc")) | length > 0 and all(.fields.bytes_req >= 1024)'
}

# needs: 6.12
guest_values_have_their_types() {
	busybox ip link set lo up
	stackring record -o drops -e 'skb:kfree_skb,kprobe:sk_skb_reason_drop reason' --filter 'reason == NO_SOCKET' \
		-e inet_sock_set_state -e 'kprobe:do_sys_openat2 good=+0($arg2):ustring bad=+0($arg1):ustring' -- habits knock
	stackring record -o errors -e raw_syscalls:sys_exit --filter 'ret == ENOENT|ENOTDIR' -- \
		sh -c 'cat /absent /etc/group/x /proc/1/mem' || true
	refused 1 'no number of its' stackring record -e kmalloc --filter 'bytes_req == 99999999999999999999' -- true
	refused 2 'filter' stackring record -e kmalloc --filter 0 -- true
	refused 1 'returns nothing' stackring record -e 'kretprobe:msleep $retval' -- true
}

host_values_have_their_types() {
	diff <(tally drops event --where 'reason == NO_SOCKET') - <<-EOF
		4 kprobe:sk_skb_reason_drop
		4 skb:kfree_skb
	EOF
	same "$(tally drops event --where 'daddr == 127.0.0.1')" "$(tally drops event --event inet_sock_set_state)"
	holds drops 'map(select(.event == "kprobe:do_sys_openat2") | .fields) | length > 1 and all(.bad == null) and any(.good == "/etc/ld.so.cache")'
	same "$(tally errors ret | cut -d' ' -f2 | sort | xargs)" 'ENOENT ENOTDIR'
	same "$(tally errors ret --where 'ret != ENOENT|EACCES')" '1 ENOTDIR'
	refused 2 'unit' stackring report errors --latency --min 10
}
