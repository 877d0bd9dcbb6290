# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; tests/lib.sh sets $recorder
# Native probes, against perf.

# needs: x86 stock
guest_native_probes_give_what_perf_gives() {
	local events worker

	stackring list -v | awk '/^[a-z]/' >hooks
	# Each of these fires thousands of times in a debug kernel's every other event.
	events=$(awk '$2 == "native" && !/^(lock|preemptirq|rcu):/ { print $1 }' hooks | paste -sd,)
	cat >/tmp/work <<-'END'
		echo go >/dev/null
		busybox ip link set lo up; busybox nc -l -p 7000 >/dev/null & sleep 0.3
		echo hello | busybox nc 127.0.0.1 7000; busybox ping -c1 ::1; timeout 0.1 sleep 1
		mkdir /sys/fs/cgroup/made; rmdir /sys/fs/cgroup/made; flock /tmp/work sync; echo 100 >/proc/self/oom_score_adj
		echo 1 >/proc/sys/vm/compact_memory; echo said >/dev/kmsg
	END
	[ -z "${FULL-}" ] || cat >>/tmp/work <<-END
		stress-ng --temp-path /tmp --mmap 1 --mmap-ops 2 --mmap-bytes 1M --udp 1 --udp-ops 100 --timer 1 --timer-ops 20 \
			--timer-freq 100 --fork 1 --fork-ops 5 --lockf 1 --lockf-ops 50 && touch /tmp/stressed
		echo 3 >/proc/sys/vm/drop_caches; insmod $MODULES/tests/module/sr_test.ko; rmmod sr_test
	END
	mkfifo /tmp/native-go
	# In a network of its own, where no earlier case has made the neighbour entry.
	# On one CPU, since a task can move between an event's two probes.
	taskset 2 unshare -n sh -c 'read -r _ </tmp/native-go; . /tmp/work' &
	worker=$!
	start_recording perf -p $worker --hook perf --stacks kernel --buffer 64M -e "$events"
	stackring record -o native -p $worker --stacks kernel --buffer 64M -e "$events" -- sh -c 'echo >/tmp/native-go; while [ -e /proc/$0/exe ]; do sleep 0.2; done' $worker
	stop_recording
	[ -z "${FULL-}" ] || rm /tmp/stressed
}

without_strings() {
	stackring export --format jsonl "$1" | perl -pe 's/, "strings": .*?(?=, "kernel": \[)//'
}

host_native_probes_give_what_perf_gives() {
	for event in sched:sched_switch kmem:kmem_cache_alloc raw_syscalls:sys_enter syscalls:sys_exit_openat skb:kfree_skb; do
		grep -Ex "$event +native" hooks
	done
	grep -Ex 'workqueue:workqueue_queue_work +perf' hooks
	same "$(awk '{ native += $2 == "native" } END { print (native > 0.6 * NR) }' hooks)" 1
	stackring info native | grep -E ' sched:sched_switch \(native\)$'
	stackring info perf | grep -E ' sched:sched_switch \(perf\)$'
	holds native 'map(select(.event == "neigh:neigh_create" and .fields.family == 2).fields.primary_key6[]) | unique == [0]'
	# Only the native hook reads a system call's strings, which witness/syscalls.sh holds against strace.
	"$TOP/tests/programs/compare-hooks" <(without_strings native) <(without_strings perf)
}

# also: 6.1
guest_native_probes_obey_filters_and_a_choice_of_cpus() {
	stackring record -o trace -C 1 -e syscalls:sys_enter_kill --filter 'sig == 0 && common_pid != 0' \
		-e sched:sched_process_exec --filter 'filename ~ "*/true"' -- \
		sh -c 'for cpus in 1 2; do taskset $cpus sh -c "kill -0 \$\$; kill -CONT \$\$; /bin/true; /bin/echo"; done'
}

host_native_probes_obey_filters_and_a_choice_of_cpus() {
	same "$(query trace 'map([.cpu, .fields.sig // .fields.filename])')" '[[1,0],[1,"/bin/true"]]'
}
