# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # jq has variables too
# A history through its plain devices. The tool's own reading of it is the witness.

# also: 6.1 debug
guest_cat_prints_a_history() {
	rmmod stackring
	insmod "$MODULES/stackring.ko" events=sched:sched_process_exec,sched:sched_process_exit,syscalls:sys_enter_faccessat,syscalls:sys_enter_getppid history=4M
	taskset -c 0 known chain 300 &
	taskset -c 1 known chain 300
	wait
	paths
	printf 'a\033[2Jb\nc\\n€' >marker
	cat marker >/dev/stackring-boot
	printf '%09000d' 7 >marker
	dd if=marker of=/dev/stackring-boot bs=9000 status=none
	busybox cat /dev/stackring.boot.txt >text
	stackring export --format jsonl /dev/stackring-boot >json
	stackring report /dev/stackring-boot --comm known --by event >rows
	stackring info --json /dev/stackring.boot.txt >facts
	chmod 444 /dev/stackring.boot.txt
	refused 1 'Permission denied' setpriv --reuid 1 --clear-groups cat /dev/stackring.boot.txt
	exec 5</dev/stackring.boot.txt
	refused 1 'in use' rmmod stackring
	exec 5<&-
	rmmod stackring
	[ ! -e /dev/stackring.boot.txt ]
}

# Each event as its time, its thread, its name and its kernel stack.
host_cat_prints_a_history() {
	awk '/^[0-9]/ { sub(/:$/, "", $4); sub(/:$/, "", $5); printf "\n%s %s %s", $1, $4, $5 }
		$1 == "[k]" && $2 !~ /^\(/ { sub(/\+.*/, "", $2); printf " %s", $2 } END { print "" }' text | sed 1d >ours
	jq -r '"\(.time / 1000 | floor | tostring | sub("(?<us>.{6})$"; ".\(.us)")) \(.tid) \([.event] + .kernel | join(" "))"' json >theirs
	[ "$(wc -l <ours)" -gt 600 ]
	diff ours <(head -n "$(wc -l <ours)" theirs)
	grep -F 'marker: a\e[2Jb\nc\\n\xe2\x82\xac' text
	grep -E 'marker: 0{8999}7$' text
	grep -E 'sys_enter_faccessat: dfd: 0x[0-9a-f]+, filename: 0x[0-9a-f]+ "/edge"' text
	grep -E 'sched_process_exec: filename=.*/paths' text
	grep -A1 -m1 sys_enter_getppid text | grep -E '^    \[u\] 0x[0-9a-f]+$'
	same "$(LC_ALL=C matches '[[:cntrl:]]' text)" 0
	grep -E '^ +600 .*getppid' rows
	jq -e '.events > 600' facts
}

# Its own reads fill the history while it is printed.
# also: debug
guest_cat_ends_while_its_history_fills() {
	stackring start busy -e raw_syscalls:sys_enter --history 64K --stacks kernel
	known chain 3000
	dd if=/dev/stackring.busy.txt of=busy bs=512 status=none
	exec 5</dev/stackring.busy.txt
	stackring stop busy
	refused 1 'No such device' cat <&5
	exec 5<&-

	# While it is frozen, what does not fit is lost. That leaves it full, so any event between
	# cat and the snapshot could push others out. The filter lets none come.
	with_test_module
	stackring start burst -e sr_test_event -e 'kprobe:do_sys_openat2 at=$arg1:u32 path=+0($arg2):string' --filter 'path == "made"' \
		--freeze-on signal_generate --filter 'sig == SIGWINCH' --history 256K --buffer 64K --stacks none
	kill -WINCH $$
	eventually grep -q 'it froze' /dev/stackring.burst.txt
	fire hardirq 20000
	stackring resume burst
	fire hardirq 5
	: >made
	cat /dev/stackring.burst.txt >burst
	stackring snapshot burst -o trace
	stackring stop burst
	rmmod sr_test
}

host_cat_ends_while_its_history_fills() {
	grep -E '^# [0-9]+ earlier events have made room' busy
	grep '^[0-9]' busy | cut -d' ' -f1 | sort -cn
	same "$(matches -F '[unknown]' busy)" 0
	grep -E 'kprobe:do_sys_openat2: \(do_sys_openat2\) 0xffffff9c "made"$' burst
	[ "$(info trace .lost)" -ge 300 ]
	same "$(awk '$3 == "lost" { lost += $4; next } /sr_test_event/ { events++ } END { print events, lost + 0 }' burst)" \
		"$(info trace '.by_event."sr_test:sr_test_event"') $(info trace .lost)"
}
