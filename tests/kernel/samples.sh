# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # jq has variables too
# Samples of time and of hardware events. Only QEMU's arm64 has a PMU.

# The kernel stacks of the two loops, and what part of them a test is true of.
HALVES='def share(test): (map(select(test)) | length) / length; map(.kernel | select(index("in_halves"))) | length > 200 and'

# QEMU turns to another CPU as the PMU is written to. The PMU's interrupt then seems so slow that perf throttles it.
on_one_cpu() {
	echo 0 >/sys/devices/system/cpu/cpu1/online
}

# in_halves FILE OPTION...: samples two equal loops, one with interrupts off; and then 100 ms with them off.
in_halves() {
	stackring record -o "$@" -F 997 --stacks kernel -- bash -c ". $TOP/tests/lib.sh; fire halves 3000; fire masked 5"
}

# also: 6.1
guest_time_with_interrupts_off_is_not_lost() {
	with_test_module
	in_halves trace -e cpu-clock 2>said
	grep 'were due while interrupts were off' said
	stackring record -o calm -e cpu-clock -a -- sh -c 'dd if=/dev/zero of=/dev/null bs=64k count=3000; sleep 0.2'
}

host_time_with_interrupts_off_is_not_lost() {
	holds trace "$HALVES"' share(.[0] == "[interrupts off]") > 0.44 and share(.[0] == "with_interrupts_on") > 0.44'
	holds trace 'map(select(.kernel | index("all_masked") and .[0] == "[interrupts off]")) | length | . >= 95 and . <= 105'
	# lockdep turns interrupts off for every lock, so that kernel is never calm.
	[ "$KERNEL" = debug ] || holds calm 'length > 200 and (map(select(.kernel[0] == "[interrupts off]")) | length) < length / 20'
	stackring report calm --top 0 | cat - <(stackring report trace) | grep -F '[interrupts off]' >rows
	same "$(matches -vF '[interrupts off] < ' rows)" 0
}

# needs: arm64-nmi
guest_an_nmi_samples_what_runs_with_interrupts_off() {
	with_test_module
	stackring check --json >check.json
	on_one_cpu
	in_halves trace
	stackring record -o user -F 500 -- known spin 400
}

host_an_nmi_samples_what_runs_with_interrupts_off() {
	holds trace 'all(.event == "cpu-clock" and .kernel[0] != "[interrupts off]")'
	holds trace "$HALVES"' share(.[0] == "with_interrupts_off") > 0.44 and share(.[0] == "with_interrupts_on") > 0.44'
	holds trace 'map(select(.kernel | index("all_masked"))) | all(.context == "nmi") and length >= 95 and length <= 105'
	holds user 'map(select(.user[:2] == ["spin", "main"])) | length >= 180 and length <= 205'
	jq -e '.machine.samples_by_nmi and .ok' check.json
}

# needs: arm64
guest_hardware_events_add_up_to_perfs_count() {
	on_one_cpu
	perf stat -x, -o counted -e instructions resident forked
	stackring record -o trace -e Instructions,cpu-cycles -c 1000003 -- resident forked
	refused 1 'no hardware counter for cache-misses' stackring record -e cache-misses -- true
}

host_hardware_events_add_up_to_perfs_count() {
	same "$(info trace '.by_event | keys')" '["cycles","instructions"]'
	answer trace ".weight / $(awk -F, '/instructions/ { print $1 }' counted) | . > 0.9 and . < 1.1" \
		--event instructions --weight period
	holds trace 'map(select(.user[0] == "loop")) | length > 50'
}

# needs: x86
guest_without_a_pmu_hardware_events_are_refused() {
	refused 1 'no hardware counter for cycles.*-F 999' stackring record -e cycles -- true
	refused 2 "modifiers are not taken" stackring record -e cache-misses:pp -- true
	refused 2 '-c is the period of a hardware event' stackring record -e kmalloc -c 10 -- true
}
