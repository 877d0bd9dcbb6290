# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # jq has variables too
# The critical path. The witness is an experiment: make a step shorter, and time the command again.

# timed_make NAME VARIABLE...: leaves the trace NAME, and in NAME.wall the nanoseconds by the shell's clock.
timed_make() {
	stackring record -o "$1" --timeline -F 499 -- bash -c 'began=${EPOCHREALTIME/.}; make -f /tmp/Makefile -sj "${@:2}"; echo $((${EPOCHREALTIME/.} - began))000 >$1.wall' - "$@" 2>"$1.log"
}

# The step that ends last of those off the path is the one that make waits for longest.
guest_a_command_gets_shorter_as_its_critical_path_says() {
	printf '%s\n' 'SLOW = 0.9' 'ASIDE = 0.8' 'all: link aside' 'link: fetch; known chain 200000' 'fetch: ; sleep $(SLOW)' 'aside: ; sleep $(ASIDE)' >/tmp/Makefile
	make -f /tmp/Makefile -sj SLOW=0 ASIDE=0
	timed_make whole ASIDE=0.6
	timed_make on ASIDE=0.6 SLOW=0.7
	timed_make off ASIDE=0.1
	stackring record -o plain --off-cpu -- true
}

host_a_command_gets_shorter_as_its_critical_path_says() {
	answer whole '.wall as $wall | .weight == $wall and .unknown == 0 and (.open | not) and (.rows | map(.weight) | add) == $wall and
		(.rows[0] | .comm == "sleep" and .by.state == "timer" and (.weight / 1e8 | floor) == 9 and (.user | any(test("nanosleep")))) and
		(.rows | any(.comm == "known" and .by.state == "running" and (.user | index("gamma_"))))' --critical-path
	# The shell's own start and exit are outside its clock.
	jq -e --argjson wall "$(cat whole.wall)" '(.rows | map(select(.comm != "bash").weight) | add) as $ours | ($ours - $wall | fabs) < $wall / 50' answer.json
	same "$(jq -sc '[.[0] - .[1], .[0] - .[2]] | map(. / 1e8 | round + 0)' whole.wall on.wall off.wall | tr -d -)" '[2,0]'
	stackring report whole --critical-path | grep -E '^bash [0-9]+ took [0-9.]+ m?s from'
	same "$(stackring export whole --critical-path | flamegraph_total)" "$(jq .wall answer.json)"
	stackring export whole --critical-path | grep -E '^sleep;.*;\[timer hrtimer_wakeup\]_\[k\] 9[0-9]{8}$'
	refused 1 'record with --timeline' stackring report plain --critical-path
	refused 1 'no event of thread 999999' stackring report whole --critical-path 999999
}

# needs: stock
guest_a_slow_disk_is_on_the_critical_path() {
	with_slow_disk
	stackring record -o disk --timeline -- sh -c 'sleep 0.2 & dd if=/dev/dm-0 of=/dev/null iflag=direct bs=4k count=2 skip=9000 status=none; wait'
}

# The two start together, so one may wait for the other to look up a library. But nobody waits for the sleep itself.
host_a_slow_disk_is_on_the_critical_path() {
	answer disk '.rows | (.[0] | .comm == "dd" and .by.state == "timer" and .count == 2 and .weight > 59e7) and
		all(.comm != "sleep" or .by.state != "timer")' --critical-path
}

# The disk works on CPU 0, and the block layer interrupts CPU 1 to complete the request there.
# needs: stock
guest_a_completion_from_another_cpu_is_not_put_down_to_its_ipi() {
	local workers=/sys/devices/virtual/workqueue/cpumask before

	with_slow_disk
	# shellcheck disable=SC2154 # with_slow_disk sets it
	echo 2 >"/sys/block/${loop#/dev/}/queue/rq_affinity"
	before=$(cat $workers)
	echo 1 >$workers
	stackring record -o trace --timeline -- taskset 2 dd if="$loop" of=/dev/null iflag=direct bs=4k count=50 status=none
	echo "$before" >$workers
}

# A real-time kernel never passes a completion on.
host_a_completion_from_another_cpu_is_not_put_down_to_its_ipi() {
	[ "$KERNEL" = rt ] || holds trace 'map(select(.event == "irq:softirq_raise" and (.kernel | index("__flush_smp_call_function_queue")))) | length >= 50'
	answer trace '.unknown == 0 and (.rows | map(select(.kernel | index("blkdev_read_iter")).by) |
		all(.state != "interrupt") and ($ENV.KERNEL == "rt" or any(.handler == "BLOCK")))' --critical-path
}

# The main thread waits once for a helper, which has been asleep for most of the run.
guest_a_locks_holder_counts_only_while_it_is_waited_for() {
	local lock

	for lock in file mutex semaphore; do
		stackring record -o $lock --timeline -- holder $lock
	done
}

# Its timers may be a little late. A wrong path would have all of the helper's 300 and 240 ms.
host_a_locks_holder_counts_only_while_it_is_waited_for() {
	local lock from

	for lock in file mutex semaphore; do
		answer $lock 'def ms($f): [.rows[] | select(.user | index($f)).weight] | add / 1e6 | round;
			ms("work") > 950 and ms("work") < 1020 and ms("hold") > 20 and ms("hold") < 60 and all(.rows[]; .user | index("idle") | not)' --critical-path
	done

	# This part ends inside the wait.
	from=$(query semaphore 'map(select(.event == "sched:sched_switch" and .pid == .tid and (.user | index("take"))))[0].time / 1e9')
	answer semaphore '.wall == .weight and (.rows[0] | (.user | index("hold")) and .weight > 9e6)' --critical-path --time "$from,$(jq -n "$from + 0.01")"
}
