# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016
# User stacks on arm64, where a leaf has no frame. unwind.sh has what the two architectures share.
# needs: arm64

guest_every_rule_for_arm64_is_libdws() {
	for file in /lib/aarch64-linux-gnu/{libc.so.6,ld-linux-aarch64.so.1,libstdc++.so.6} /bin/bash "$BUILT/tests/frameless"; do
		elf-test rules "$file"
	done >kinds
	cat kinds
	# Gaps, frames from sp and from bp, leaves and outermost frames; and under one in a hundred takes a copy.
	awk '{ for (i = 1; i <= NF; i++) sum[i] += $i }
		END { exit !(sum[2] && sum[3] && sum[4] && sum[7] && sum[9] && sum[10] * 100 < sum[3] + sum[7]) }' kinds
}

guest_leaves_signals_and_large_frames_keep_their_callers() {
	for way in auto dwarf fp; do
		stackring record -o $way --unwind $way --verify -e sys_enter_getppid -- frameless 8 sorted signalled threaded realigned holed
	done
}

host_leaves_signals_and_large_frames_keep_their_callers() {
	local chains='map(.user | map(select(test("^(getppid|leaf|compare|sorted|handler|signalled|thread_main|realigned|holed|main|_start)$"))) |
		join(" ")) | unique[]'

	for way in auto dwarf; do
		holds $way 'length == 40 and all(.flags == [])'
		diff <(query $way "$chains" | tr -d '"') - <<-EOF
			getppid leaf compare sorted main _start
			getppid leaf handler signalled main _start
			getppid leaf holed main _start
			getppid leaf realigned main _start
			getppid leaf thread_main
		EOF
	done
	holds fp 'all(.user[1] != "leaf")'
	same "$(info auto '.stats | [.user_replayed >= 20, .user_verified >= 20, .user_mismatches]')" '[true,true,0]'
}

guest_generated_code_is_crossed_and_the_vdso_is_flagged() {
	for way in auto dwarf; do
		stackring record -o $way --unwind $way --verify -e 'sys_enter_getppid,sys_enter_clone,sys_enter_clock_gettime' -- \
			frameless 8 jitted vforked vdso
	done
}

host_generated_code_is_crossed_and_the_vdso_is_flagged() {
	for way in auto dwarf; do
		holds $way 'map(select(.user | index("jitted"))) | length == 8 and all(.user[:2] + .user[3:5] + .user[-1:] ==
			["getppid", "leaf", "jitted", "main", "_start"])'
		holds $way 'map(select(.user[0] == "vfork")) | length == 8 and all(.user[1:3] + .flags == ["vforked", "main"])'
		holds $way 'map(select(.user[0] == "__kernel_clock_gettime")) | length == 8 and
			all(.flags == ["user-incomplete"] or .user[1:4] == ["clock_gettime", "vdso", "main"])'
		same "$(info $way .stats.user_mismatches)" 0
	done
}

guest_samples_of_stock_programs_and_of_go_are_whole() {
	stackring record -o stock --verify --buffer 32M -F 300 -e raw_syscalls:sys_enter,kmalloc,sched_switch -- \
		bash -c 'for i in $(seq 3000); do x=$((i * i)); done; find /usr/share | sort | sed s/a/b/ >/dev/null'
	stackring record -o go --verify -F 200 -e sys_enter_getppid -- gopher
}

host_samples_of_stock_programs_and_of_go_are_whole() {
	holds stock 'map(select(.user != [])) | length > 1000 and (map(select(.flags == [])) | length) >= 0.98 * length'
	same "$(info stock '.stats | [.user_verified > 500, .user_mismatches]')" '[true,0]'
	same "$(query go 'map(select(.user[0] == "main.counts") | .user + .flags) | unique')" \
		'[["main.counts","main.works","main.main","runtime.main","runtime.goexit"]]'
	holds go 'any(.user[-4:] == ["main.asks", "main.main", "runtime.main", "runtime.goexit"] and .flags == [])'
}

guest_a_kernel_function_that_has_no_frame_yet_has_its_caller() {
	echo 'p:by_hand/entry vfs_read' >/sys/kernel/tracing/kprobe_events
	stackring record -o trace --verify -e by_hand:entry -F 2000 -- dd if=/dev/zero of=/dev/null bs=256k count=400
}

host_a_kernel_function_that_has_no_frame_yet_has_its_caller() {
	holds trace 'map(select(.event == "by_hand:entry")) | length > 400 and
		all(.kernel[0] == "vfs_read" and (.kernel[1] | test("^ksys_p?read|^__arm64_sys_p?read")))'
	# This one is a leaf, and never has a frame. Others keep the address of their last call in that register.
	holds trace 'map(select(.kernel[0] == "__arch_clear_user")) | length > 10 and all(.kernel[1] | test("read_zero|clear_user|iter_zero"))'
	holds trace 'all(.kernel | length < 2 or .[0] != .[1])'
}
