# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; tests/lib.sh sets $recorder
# A program whose returns are probed behaves as it does without the probes.

PROGRAMS=$BUILT/tests

# values FILE EVENT-PREFIX
values() {
	query "$1" "map(select(.event | startswith(\"$2\")) | .fields.value)"
}

guest_a_go_function_returns_while_its_stack_moves() {
	local climb=$PROGRAMS/climber:main.climb

	# The ring has room for a copy of every stack, since the program may end before a rule is learnt.
	echo 200 | stackring record -o trace -e "uprobe:$climb,uretprobe:$climb value=\$retval:s64" \
		--buffer 64M -- climber >printed
}

host_a_go_function_returns_while_its_stack_moves() {
	same "$(cat printed)" 200
	same "$(values trace uretprobe)" "$(jq -nc '[range(201)]')"
	# The function starts again each time that its stack has grown, and is still entered once.
	same "$(values trace uprobe | jq length)" 201
	same "$(query trace '.[-2:] | map(.user + .flags)' | tr -d '"')" \
		'[[main.climb,main.main.func1,runtime.goexit],[main.main.func1,runtime.goexit]]'
}

# needs: x86
guest_a_running_server_throws_through_a_probed_function() {
	mkfifo /tmp/requests
	thrower </tmp/requests >printed &
	local server=$!

	exec 3>/tmp/requests
	start_recording trace -p $server -e "uretprobe:$PROGRAMS/thrower:halve value=\$retval:s32" 3>&-
	echo 8 3 20 5 >&3
	exec 3>&-
	wait $server
	wait "$recorder"
}

host_a_running_server_throws_through_a_probed_function() {
	same "$(xargs <printed) $(values trace uretprobe)" '4 odd 10 odd [4,10]'
	holds trace 'all(.user[0] == "main" and .user[-1] == "_start" and .flags == [])'
}

# needs: x86
guest_returns_that_are_shared_with_another_function_are_refused() {
	local record=(stackring record -o trace -e) libc

	libc=$(ldd "$PROGRAMS/tails" | awk '/libc.so/ { print $3 }')
	refused 1 'ends by jumping to twice' "${record[@]}" "uretprobe:$PROGRAMS/tails:passes_on" -- touch ran
	refused 1 'ends by jumping to' "${record[@]}" "uretprobe:$libc:fopen" -- touch ran
	refused 1 'intruder jumps into its middle' "${record[@]}" "uretprobe:$PROGRAMS/tails:host" -- touch ran
	test ! -e ran
	same "$(cat /sys/kernel/tracing/dynamic_events)" ''
}

# needs: x86
guest_a_stripped_switch_returns_from_its_cold_cases_too() {
	stackring record -o trace -e "uretprobe:$PROGRAMS/tails:choose value=\$retval:s32" -- tails >printed
}

host_a_stripped_switch_returns_from_its_cold_cases_too() {
	same "$(values trace uretprobe)" "[$(paste -sd, printed)]"
	same "$(wc -l <printed)" 7
}

# needs: x86
guest_probes_that_would_corrupt_a_program_are_refused() {
	local program=$PROGRAMS/thrower start

	start=0x$(nm "$program" | awk '$3 == "halve" { print $1 }')
	refused 1 'inside an instruction' stackring record -e "uprobe:$program:$(printf %#x $((start + 2)))"
	refused 1 'no code at that offset' stackring record -e "uprobe:$program:0x8"
	echo "r:theirs/back $program:$start" >/sys/kernel/tracing/uprobe_events
	refused 1 "theirs:back is the kernel's return probe, and could kill" stackring record -e theirs:back
}
