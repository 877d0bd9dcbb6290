# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; tests/lib.sh sets $recorder
# Four CPUs that write while others read. Each call carries a serial number, which its stack also spells.
# needs: parallel

GETPGID=syscalls:sys_enter_getpgid
CALLS=$(size 5000 50000)
EVERY_CPU_SPELLS='for cpu in 0 1 2 3; do taskset -c $cpu known spelt '$CALLS' & done; wait'

# An event's stack has the right bits. By frame pointers it is always flagged, since libc has none.
IS_SPELT='.fields.pid % 64 == (.user | map({ zero: 0, one: 1 }[.] // empty) | reduce .[] as $bit (0; . * 2 + $bit))'

guest_cpus_that_run_at_once_give_right_stacks_and_exact_gaps() {
	same "$(cat /sys/devices/system/cpu/online)" 0-3
	stackring record -o roomy --buffer 8M -e $GETPGID -- sh -c "$EVERY_CPU_SPELLS"
	start_recording tight --buffer 64K -e $GETPGID
	sh -c "$EVERY_CPU_SPELLS" &
	while kill -0 $! 2>/dev/null; do
		kill -STOP "$recorder"
		sleep 0.3
		kill -CONT "$recorder"
		sleep 0.05
	done
	# However that race went, this round has the program's rules and overflows the rings.
	caught-up "$recorder"
	kill -STOP "$recorder"
	sh -c "$EVERY_CPU_SPELLS"
	kill -CONT "$recorder"
	stop_recording
	[ ! -e /sys/kernel/debug/kcsan ] || grep -E '^setup_watchpoints: [1-9]' /sys/kernel/debug/kcsan
}

host_cpus_that_run_at_once_give_right_stacks_and_exact_gaps() {
	local calls=0

	for file in roomy tight; do
		calls=$((calls + CALLS))
		same "$(info $file '[.events + .lost, .stats.unaccounted]')" "[$((4 * calls)),0]"
		holds $file "map(select(.event)) | map(select(.flags == [])) | length > 500 and all($IS_SPELT)"
		same "$(query $file 'group_by(.cpu) | map(reduce .[] as $item (0;
			if $item.lost then . + $item.lost elif $item.fields.pid == . % '"$CALLS"' then . + 1 else error("\($item) after \(.)") end))')" \
			"[$calls,$calls,$calls,$calls]"
	done
	same "$(info roomy .lost)" 0
	same "$(info tight '.lost > 0')" true
}

guest_snapshots_of_a_history_that_four_cpus_wrap_are_whole() {
	local count=0

	stackring start h --history 256K --unwind fp -e $GETPGID
	sh -c "$EVERY_CPU_SPELLS" &
	eventually sh -c 'stackring status h --json | grep -q \"pushed\":.[1-9]'
	while kill -0 $! 2>/dev/null; do
		stackring snapshot h -o snapshot.$((count++))
	done
	stackring snapshot h -o last
	stackring status h --json >status.json
}

host_snapshots_of_a_history_that_four_cpus_wrap_are_whole() {
	for file in $(compgen -G 'snapshot.*' || true) last; do
		holds "$file" "length > 0 and all($IS_SPELT) and (group_by(.cpu) | all(map(.fields.pid) | . == [range(.[0]; .[-1] + 1)]))"
	done
	holds last "length > 500 and .[-1].fields.pid == $CALLS - 1"
	same "$(jq -c '[.stats.records, .recycled > 0]' status.json)" "[$((4 * CALLS)),true]"
}
