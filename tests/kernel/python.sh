# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; tests/lib.sh sets $recorder
# The frames of Debian's Python. tests/pythons/ has the other versions.
# shellcheck source=tests/python-lib.sh
. "$TOP/tests/python-lib.sh"

PYTHON=/usr/bin/python3

# also: 6.1 debug
guest_python_frames_are_the_interpreters_own() {
	record_frames trace '' $PYTHON
}

host_python_frames_are_the_interpreters_own() {
	are_the_interpreters trace 700
	are_in_their_places trace
}

# The library is found by a walk among a few mappings, and by a worker among many.
guest_libpython_is_found_in_a_container() {
	local library

	library=$(echo /usr/lib/*/libpython3.*.so.1.0)
	mkdir /tmp/inside
	cat >/tmp/contained <<-END
		mount -t tmpfs none /tmp/inside
		cp $library /tmp/inside/renamed.so
		exec embed /tmp/inside/renamed.so "\$@"
	END
	record_frames near '' 'unshare -mpf sh /tmp/contained 0' callbacks threads
	record_frames far '-e sys_enter_openat' 'unshare -mpf sh /tmp/contained 1000' callbacks
}

host_libpython_is_found_in_a_container() {
	for trace in near far; do
		# It knows itself as process 1.
		sed -i "s/^\[1,/[$(query $trace '.[-1].pid'),/" $trace.notes/1
		are_the_interpreters $trace 300
		are_in_their_places $trace
	done
}

guest_python_frames_are_in_histories_totals_and_checked_stacks() {
	stackring start h -e $GETPGID
	eventually is_learnt python3 $PYTHON -Sc 'import os; os.getpgid(0)'
	mkdir history.notes
	start_recording totals -a -e $GETPGID --aggregate
	record_frames checked '--verify --max-depth 256' $PYTHON generators callbacks recursion
	stop_recording
	cp checked.notes/* history.notes
	stackring snapshot h -o history
	stackring stop h
	refused 0 'no Python frames for /usr/bin/python3.*: they need --unwind auto' \
		stackring record -o copies --unwind dwarf -e $GETPGID -- $PYTHON -Sc 'import os; os.getpgid(0)'
}

host_python_frames_are_in_histories_totals_and_checked_stacks() {
	local rows='.rows | map({frames: .user | map(select(startswith("py::"))), count}) | group_by(.frames) | map([.[0].frames, (map(.count) | add)])'

	are_the_interpreters checked 400
	same "$(info checked .stats.user_mismatches)" 0
	# The helper has yet to give the rules of the libraries that are new, so some native stacks end early.
	have_the_noted_frames history
	same "$(stackring report totals --lines --json --top 0 | jq -c "$rows")" "$(stackring report checked --lines --json --top 0 | jq -c "$rows")"
	holds copies 'length == 1 and (.[0] | .flags == [] and (.user | index("_PyEval_EvalFrameDefault")))'
}

# also: debug
guest_broken_python_frames_are_flagged_and_give_no_wrong_name() {
	stackring record -o trace -e $GETPGID -- $PYTHON "$TOP/tests/programs/scribble.py"
	stackring record -o deep -e $GETPGID --max-depth 20 -- $PYTHON -Sc 'import os
def f(n): return f(n - 1) if n else os.getpgid(0)
f(100)'
}

host_broken_python_frames_are_flagged_and_give_no_wrong_name() {
	are_flagged_and_not_wrong trace
	holds deep '.[0] | .flags == ["user-truncated"] and .user[-40:] == [range(40) | "py::f"]'
}

# A thread that sleeps throughout fires no event. Samples and faults strike between any two instructions.
# Until the recorder has learnt the rules, each needs room for a copy of its stack.
guest_python_frames_are_in_sleeps_samples_and_faults() {
	local sleeper

	$PYTHON -Sc 'import time
def hang(): print(flush=True); time.sleep(600)
sorted([1], key=lambda _: hang())' >asleep &
	sleeper=$!
	eventually grep -q nanosleep /proc/$sleeper/wchan
	stackring record -o hung --off-cpu -p $sleeper -d 0.2s
	kill $sleeper
	stackring record -o struck --buffer 32M -F 5000 -e "$(by_machine exceptions:page_fault_user kprobe:handle_mm_fault)" -- $PYTHON -Sc 'def leaf(x): return [x] * 9
def even(n): return list(map(leaf, range(n)))
def odd(n): return [leaf(x) for x in range(n)]
kept = []
for _ in range(60): kept += even(500), odd(500)'
}

host_python_frames_are_in_sleeps_samples_and_faults() {
	answer hung '.rows[0] | .flags == [] and (.user | map(select(startswith("py::")))) == ["py::hang", "py::<lambda>", "py::<module>"]' --off-cpu
	holds struck 'map({flags: (.flags - ["kernel-incomplete"]), path: .user | map(select(startswith("py::"))[4:] | select(test("comp>") | not)) | join(" ")} | select(.path | test("leaf|even|odd"))) |
		length > 200 and (map(select(.flags != [])) | length) * 100 <= length and
		(map(select(.flags == []).path) | unique) == ["even <module>", "leaf even <module>", "leaf odd <module>", "odd <module>"]'
}

# An event loop never touches its outer frames, and so their pages stay hidden. Only threads are balanced.
# needs: server
guest_numa_balancing_hides_no_python_frame() {
	local tunables=/sys/kernel/debug/sched/numa_balancing

	echo 50 | tee $tunables/scan_{delay,period_min}_ms
	grep numa_pte_updates /proc/vmstat >updates
	stackring record -o trace -e $GETPGID -- $PYTHON -Sc 'import os, threading, time
threading.Thread(target=time.sleep, args=(600,), daemon=True).start()
def loop():
    while any(line.split()[::2] in (["mm->numa_scan_seq", n] for n in "01") for line in open("/proc/self/sched")): sum(range(99999))
    for _ in range(300): sum(range(9999)); os.getpgid(0)
sorted([1], key=lambda _: loop())'
	grep numa_pte_updates /proc/vmstat >>updates
	echo 1000 | tee $tunables/scan_{delay,period_min}_ms
}

host_numa_balancing_hides_no_python_frame() {
	same "$(sort -u updates | wc -l)" 2
	answer trace '.rows | map(select(.flags == [] and (.user | map(select(startswith("py::")))) ==
		["py::loop (<string>:5)", "py::<lambda> (<string>:6)", "py::<module> (<string>:6)"]).count) | add == 300' --lines
}

guest_python_functions_of_one_name_stay_apart() {
	mkdir -p /tmp/same/a /tmp/same/b
	printf 'import os\ndef run(): os.getpgid(0)\n' | tee /tmp/same/{a/__init__,b/__init__,c}.py
	PYTHONPATH=/tmp/same stackring record -o trace -e $GETPGID -- $PYTHON -Sc 'import a, b, c
for module in a, b, b, c, c, c: module.run()'
}

host_python_functions_of_one_name_stay_apart() {
	same "$(stackring report trace --functions --top 0 | awk '/py::run/ { print $3, $NF }' | sort | xargs)" \
		'1 [/tmp/same/a/__init__.py] 2 [/tmp/same/b/__init__.py] 3 [/tmp/same/c.py]'
	same "$(stackring report trace --callers --function py::run | matches '[+] .*py::run')" 3
	stackring report trace | grep -F 'py::run [b/__init__.py]'
	answer trace '[.rows[].count] == [3]' --through 'c.py:*'
}
