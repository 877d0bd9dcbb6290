# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Exports of a large trace.
# needs: stock

guest_a_flame_graph_of_100000_stacks_is_usable() {
	stackring record -o trace -e syscalls:sys_enter_getppid --buffer 128M --no-fields --unwind fp -- known paths 100000
}

host_a_flame_graph_of_100000_stacks_is_usable() {
	stackring export trace -o page.html
	[ "$(stat -c %s page.html)" -le $((5 << 20)) ]
	grep -o '"merged":0,' page.html
	drive page.html | jq -e '.total == "200,000 events" and .zoomed and .matched == "100.0% matched"'

	{ stackring script trace 2>said || true; } | head -n 1 >/dev/null
	(trap '' PIPE && stackring script trace 2>>said | head -n 1 >/dev/null)
	same "$(cat said)" ''
	script -qec 'stackring export trace --format jsonl -o /dev/null' /dev/null >terminal
	grep -aE 'reading: [0-9]+ events' terminal >/dev/null
}
