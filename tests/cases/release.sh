# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # jq has variables too
# The promises to users, held to the first release's own library and tool; tests/tests.mk builds those.

OLD=$TOP/build/release/build

guest_the_first_releases_programs_work_with_this_module() {
	"$OLD/stackring" record -o trace -e sys_enter_getppid,sched_process_exit,kprobe:do_exit -F 99 -- sh -c 'known chain 30; frameless 1 sorted'
	"$OLD/stackring" record -o waits --off-cpu -- app
	"$OLD/stackring" start h -e sys_enter_getppid --history 1M
	known chain 7
	echo marked >/dev/stackring-h
	"$OLD/stackring" snapshot h -o old-snapshot
	stackring status h --json >state
	"$OLD/stackring" stop h

	# Its example: with its own library, and with this one.
	LD_LIBRARY_PATH=$BUILT ldd "$OLD/reader-shared" | grep -F "$BUILT/libstackring.so.1"
	for reader in reader reader-shared; do
		LD_LIBRARY_PATH=$BUILT "$OLD/$reader" sched sched_switch 1 >$reader
	done
}

host_the_first_releases_programs_work_with_this_module() {
	local file command

	holds trace 'map(select(.event == "syscalls:sys_enter_getppid" and .user[:2] == ["gamma_", "beta"])) | length == 30'
	holds old-snapshot 'any(.fields.text == "marked") and (map(select(.comm == "known")) | length == 7)'
	jq -e '.pushed >= 8' state
	grep -q __schedule reader
	grep -q __schedule reader-shared
	for file in trace waits old-snapshot "$TOP"/tests/formats/version-1*.data; do
		for command in script 'export --format folded'; do
			# shellcheck disable=SC2086
			diff <("$OLD/stackring" $command "$file") <(stackring $command "$file")
		done
		diff <("$OLD/stackring" report "$file") <(stackring report "$file" --stacks)
		diff <("$OLD/stackring" export "$file" --format jsonl | jq -c .) <(stackring export "$file" --format jsonl | jq -c 'del(.hex)')
		# Every key that it gave is still there, with its value.
		jq -se '.[0] as $old | .[1] as $new | all($old | paths(scalars); . as $path | ($old | getpath($path)) == ($new | getpath($path)))' \
			<("$OLD/stackring" info --json "$file") <(stackring info --json "$file")
	done
	diff <("$OLD/stackring" export waits --off-cpu) <(stackring export waits --off-cpu)
}
