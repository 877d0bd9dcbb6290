# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # jq has variables too
# Causes. The driver is the witness: it tells did() which thread has really asked for the work.

DEFER=/sys/module/sr_deferrer/parameters/run
DID='kprobe:sr_deferrer:did who=$arg1:u32'
JQ_CAUSES='def chain: [recurse(.cause; . != null)][1:]; def root: chain[-1]; def vias: chain | map(.via) | join(" ");'

with_deferrer() {
	insmod "$MODULES/tests/module/sr_deferrer.ko"
	# Tasklets have no tracepoints before Linux 6.4.
	echo work delayed timer hrtimer rcu again "$([ ! -e /sys/kernel/tracing/events/irq/tasklet_entry ] || echo tasklet)" >ways
	echo 'for _ in $(seq $1); do for way in $(cat ways); do echo $way >'$DEFER'; done; done' >defer
}

# Two programs take turns with the same objects.
# also: 6.1 debug+parallel
# checked: parallel
guest_each_event_has_the_cause_that_its_driver_knows() {
	with_deferrer
	stackring record -o all -a --causes -e "$DID" --verify -- sh -c 'sh defer 3 & sh defer 3; wait'
	stackring record -o own --causes -e "$DID" -e kmalloc --filter 'bytes_req == 777' -- sh -c 'echo >began; sh defer 3; echo >over' &
	eventually test -e began
	until [ -e over ]; do bash defer 1; done
	wait $!
	stackring record -o user --causes -e "$DID" --stacks user -- sh -c "echo again >$DEFER"
}

host_each_event_has_the_cause_that_its_driver_knows() {
	local each=$((10 + $(wc -w <ways)))

	holds all "$JQ_CAUSES length == $((6 * each))"' and (map(.fields.who) | unique | length) == 2 and
		all(root.tid == .fields.who and (root.kernel | index("ask")) and (root.user | named)[0] == "write" and .user == [])'
	same "$(query all "$JQ_CAUSES"' map([.kernel[1], vias] | join(": ")) | unique - ["in_tasklet: tasklet"]')" \
		'["in_callback: rcu","in_hrtimer: timer","in_hrtimer: timer timer","in_timer: timer","in_work: work","in_work: work timer","in_work: work work"]'
	same "$(info all .stats.mismatches)" 0
	holds own "$JQ_CAUSES length == $((2 * 3 * each))"' and all(root.comm == "sh") and (map(select(.fields.who) | root.tid == .fields.who) | all)'
	holds user "$JQ_CAUSES"' length == 6 and all(root.tid == .fields.who)'
	answer own '.rows | length > 0 and all(.cause.pid > 0 or .cause.comm == "[interrupt]" or .cause.cause)' --through ask --comm sh

	stackring report own --through in_callback | grep -E '^ +queued as an RCU callback by sh [0-9]+:$'
	stackring report own --stacks --through in_timer | grep -A9 'queued as a timer by sh' | grep -F '[k] ask'
	stackring export own | grep -E '^sh;.*;ask_\[k\];.*;\[queued as a timer\];.*;\[queued as work\];.*;in_work_\[k\];did_\[k\]'
	stackring script own | grep -A9 -F '[queued as work]' | grep -F ' ask+0x'
	stackring export own -o own.pb.gz
	pprof -top -cum own.pb.gz | grep -E ' 100% +ask$'
	stackring export own -o own.ctf
	same "$(babeltrace2 own.ctf | matches '"\[queued as .*"ask"')" $((2 * 3 * each))
	stackring export own -o own.pftrace
	same "$(in_perfetto own.pftrace "select count(*) > 0 from stack_profile_frame where name = 'ask'")" 1
}

guest_a_cause_is_the_first_who_asked_and_never_a_stale_one() {
	with_deferrer
	echo hold >$DEFER
	echo join >$DEFER
	stackring start h --causes -e "$DID" --history 256K
	echo open >$DEFER

	echo hold >$DEFER
	bash -c "echo join >$DEFER"
	sh -c "echo join 2 >$DEFER"
	echo open >$DEFER

	echo hold >$DEFER
	sh -c "echo join >$DEFER"
	echo cancel >$DEFER
	echo join >$DEFER
	echo open >$DEFER
	stackring snapshot h -o trace

	# This one's own event is forgotten before it runs.
	echo hold >$DEFER
	echo join >$DEFER
	stackring clear h
	echo open >$DEFER
	stackring snapshot h -o cleared
	stackring stop h
	refused 2 'cannot go with --aggregate' stackring record --causes -e kmalloc --aggregate -- true
}

host_a_cause_is_the_first_who_asked_and_never_a_stale_one() {
	same "$(query trace 'map(if .cause then [.cause.tid == .fields.who, .cause.count] else "none" end)')" '["none",[true,3],[true,1]]'
	stackring report trace | grep -E 'queued as work by bash( [0-9]+)?, the first of 3 requests:'
	holds cleared 'length == 1 and .[0].cause == null'
}

guest_a_drivers_workers_are_seen_without_all_tasks() {
	with_deferrer
	stackring record -o memory --causes --leaks --latency func:sr_deferrer:in_work -- sh -c "echo work >$DEFER; echo delayed >$DEFER"
	cat /sys/module/sr_deferrer/parameters/object >object
}

host_a_drivers_workers_are_seen_without_all_tasks() {
	answer memory '.rows | map(select(.kernel | index("did"))) | length == 1 and (.[0] | .count == 1 and .cause.cause.comm == "sh")' --leaks
	answer memory '.pairs[0].count == 2 and (.rows | all(.cause.via == "work"))' --latency
	answer memory '.rows | map(select(.action == "free"))[-1].cause.cause.kernel | index("ask")' --object "$(cat object)"
	stackring report memory --object "$(cat object)" --top 0 | grep 'queued as a timer by sh'
}

# needs: stock
guest_a_disks_completion_leads_back_to_its_reader() {
	with_slow_disk
	stackring record -o disk --causes -e sched_waking -e block_rq_complete -F 999 --rotate 200ms -- dd if=/dev/dm-0 of=/dev/null iflag=direct bs=4k count=2 skip=9000 status=none
}

host_a_disks_completion_leads_back_to_its_reader() {
	stackring export --format jsonl disk.0* | jq -se "$JQ_CAUSES"' map(select(.fields.comm == "dd" and (.kernel | index("clone_endio")))) |
		length == 2 and all(.cause.via == "block" and root.comm == "dd" and (root.kernel | index("blkdev_read_iter")))'
	stackring export --format jsonl disk.0* | jq -se "$JQ_CAUSES"' map(select(.event == "block:block_rq_complete")) |
		length == 2 and all(.cause.via == "block" and root.comm == "dd")'
}
