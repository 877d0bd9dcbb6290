# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Histories when memory is short, and when the kernel fails. See tests/programs/squeeze.

snapshots_are_streamed() {
	same "$(info large '[.events, .lost]')" "[$(jq .held large.json),0]"
	same "$(jq '.bytes > 120 * 1048576' large.json)" true
	same "$(xargs <interrupted.status) $(ls -A interrupted) $(cat interrupted/old helpers | xargs)" '124 124 old old 1'
	same "$(info overtaken '[.events + .lost, .lost > 0]')" "[$(jq .held large.json),true]"
	grep "$(info overtaken .lost) events were recycled before they could be saved" overtaken.log
}

memory_is_given_back() {
	same "$(cat kills)" 'oom_kill 0'
	for name in a b c; do
		same "$(stackring export --format jsonl $name | tail -n 1 | jq -r .fields.text)" newest
		same "$(jq '.short_of_memory_time > 0 and .memory < .limit' $name.json)" true
		same "$(info $name '.events > 3000 and .lost == 0')" true
		grep 'short of memory' $name.txt
	done
	same "$(jq -s 'map(.given_back) | add > 50 * 1048576' a.json b.json)" true
}

# froze FAILURE EVENT FUNCTION
froze() {
	same "$(jq .frozen "$1.before" "$1.after" | xargs)" 'false true'
	holds "$1" "all(.event == \"$2\") and any(.kernel | any(. == \"$3\"))"
}

host_histories_bear_a_shortage_of_memory_and_freeze_on_each_failure() {
	for kernel in $(size "$(stock_kernels | tail -n 1)" "$(stock_kernels)"); do
		"$TOP/tests/vm/boot" "$kernel" --out "$kernel" --provoked --memory 448M --job squeeze
		cd "$kernel" || return
		snapshots_are_streamed
		memory_is_given_back
		froze oom oom:mark_victim out_of_memory
		froze warning error_report:error_report_end sr_test_warn
		froze hung-task sched:sched_process_hang watchdog
		froze lockup printk:console sr_test_lock_up
		froze oops printk:console sr_test_oops
		grep 'not watching for hung-task, since kernel.hung_task_timeout_secs is 0' refusals
		grep 'not watching for lockup, since kernel.soft_watchdog is 0' refusals
		same "$(grep -aoE '(BUG|WARNING): [a-zA-Z]+ ?[a-zA-Z]*' console | uniq | xargs)" 'WARNING: CPU BUG: soft lockup BUG: kernel NULL'
		cd ..
	done
}
