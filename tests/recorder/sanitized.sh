# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # jq has variables too
# The recorder itself under the sanitizers, on work that takes all of its threads.
# needs: x86

# record_under SANITIZER
record_under() {
	use_sanitizer "$1"
	cp "$BUILT/tests"/relay{32,64}.so /tmp
	setarch -R stackring record -o trace --verify --buffer 32M \
		-e syscalls:sys_enter_getppid,syscalls:sys_enter_openat -- sh -c '
			frameless 4 sorted signalled threaded realigned jitted vforked wander
			frameless 3 overlay /tmp/relay32.so /tmp/relay64.so
			stock shell'
}

is_sound() {
	same "$(info trace '[.lost, .complete, .stats.user_mismatches]')" '[0,true,0]'
	same "$(query trace 'map(select(.user[2] == "compare" and .flags == [])) | length')" 4
}

guest_the_recorder_passes_asan_and_ubsan() {
	record_under asan
}

host_the_recorder_passes_asan_and_ubsan() {
	is_sound
}

guest_the_recorders_threads_pass_tsan() {
	record_under tsan
}

host_the_recorders_threads_pass_tsan() {
	is_sound
}
