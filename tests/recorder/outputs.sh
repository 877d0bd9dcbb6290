# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; tests/lib.sh sets $recorder
# No command loses a file, and all that they write is private.

GETPPID=syscalls:sys_enter_getppid
SAMPLE=$TOP/tests/formats/version-1.data
EXPORTS=(folded jsonl html pprof pftrace ctf)

no_draft_is_left() {
	same "$(find "${1-.}" -name '.stackring-*')" ''
}

guest_a_snapshot_that_does_not_fit_leaves_the_old_trace() {
	mkdir /tmp/full
	mount -t tmpfs -o size=16K full /tmp/full
	cp "$SAMPLE" /tmp/full/old
	stackring start h -e $GETPPID
	known paths 5000
	refused 1 'cannot write /tmp/full/old: No space' stackring snapshot h -o /tmp/full/old
	cmp /tmp/full/old "$SAMPLE"
	same "$(ls -A /tmp/full)" old
	umount /tmp/full
}

guest_a_mistyped_event_leaves_the_old_trace_though_modules_are_awaited() {
	cp "$SAMPLE" keep
	refused 1 'vfs_raed' stackring record -e kprobe:vfs_raed -o keep -- sh -c 'modprobe --version'
	cmp keep "$SAMPLE"
	same "$(echo keep*)" keep
	no_draft_is_left
}

guest_a_second_recording_keeps_the_first() {
	for count in 1 2 3; do
		stackring record -e $GETPPID -- known chain $count 2>said
	done
	grep 'kept the earlier stackring.data as stackring.data.old' said

	echo notes >mine.old
	for count in 4 5; do
		stackring record -o mine -e $GETPPID -- known chain $count
	done
	same "$(cat mine.old)" notes
}

host_a_second_recording_keeps_the_first() {
	same "$(for file in stackring.data{.old,} mine{.old2,}; do info $file .events; done | xargs)" '2 3 4 5'
}

guest_rotation_removes_only_earlier_traces_and_only_once_it_has_begun() {
	local rotate=(stackring record -o turns --rotate 4K)

	for number in 000001 000003 20240101; do
		cp "$SAMPLE" turns.$number
	done
	echo mine >turns.000002
	refused 1 'vfs_raed' "${rotate[@]}" -e kprobe:vfs_raed -- sh -c 'modprobe --version'
	cmp turns.000001 "$SAMPLE"
	cmp turns.000003 "$SAMPLE"
	"${rotate[@]}" -e $GETPPID --stacks none -- known chain 5
	same "$(echo turns.*)" 'turns.000001 turns.000002 turns.20240101'
	"${rotate[@]}" -e $GETPPID -- known paths 2000
	test -e turns.000003
	same "$(cat turns.000002)" mine
}

host_a_failed_export_leaves_the_old_one() {
	for format in "${EXPORTS[@]}"; do
		stackring export "$SAMPLE" -o "out.$format"
		cp -r "out.$format" "before.$format"
		refused 1 'no selected event has a field "nope"' \
			stackring export "$SAMPLE" -o "out.$format" --where 'nope == 1'
		diff -r "before.$format" "out.$format"
		refused 1 'nope' stackring export "$SAMPLE" -o "new.$format" --where 'nope == 1'
		test ! -e "new.$format"
	done
	no_draft_is_left
}

host_an_export_never_replaces_a_trace() {
	cp "$SAMPLE" a
	cp "$SAMPLE" b
	ln a hard
	ln -s a soft
	for target in a ./a b hard soft; do
		for format in folded jsonl pprof perfetto; do
			refused 1 'is a trace, and an export never replaces one' \
				stackring export a --format $format -o $target
		done
	done
	refused 1 'is a trace' sh -c 'stackring export a >>b'
	mkdir folder
	cp a folder/metadata
	refused 1 'metadata' stackring export a --format ctf -o folder
	for file in a b hard folder/metadata; do
		cmp $file "$SAMPLE"
	done
}

host_an_export_leaves_a_shared_folder_as_it_is() {
	mkdir -m 1777 shared
	stackring export "$SAMPLE" --format ctf -o shared
	same "$(stat -c %a shared shared/metadata | xargs)" '1777 600'
}

host_pipes_devices_and_links_are_written_through() {
	stackring export "$SAMPLE" >expected
	mkfifo fifo
	cat fifo >piped &
	stackring export "$SAMPLE" --format folded -o fifo
	wait $!
	ln -s target link
	stackring export "$SAMPLE" --format folded -o link
	stackring export "$SAMPLE" --format folded -o /dev/null
	test -p fifo -a -L link -a -c /dev/null
	cmp piped expected
	cmp target expected
}

guest_every_output_is_private_to_the_user_who_ran_sudo() {
	mkdir /tmp/private
	cd /tmp/private || exit
	umask 0
	export SUDO_UID=1234 SUDO_GID=5678
	echo earlier | tee overwritten >out.folded
	stackring record -o overwritten -e $GETPPID -- known chain 1
	stackring record -o turns --rotate 1M -e $GETPPID -- known chain 1
	stackring start h
	stackring snapshot h -o snapshot
	for format in "${EXPORTS[@]}"; do
		stackring export overwritten -o "out.$format"
	done
	stackring export overwritten >redirected
	rm overwritten.old
	same "$(find . -mindepth 1 -printf '%y %m %U:%G\n' | sort -u | xargs) $(echo * | wc -w)" \
		'd 700 1234:5678 f 600 1234:5678 10'
}

guest_a_named_device_is_read_with_its_openers_rights() {
	local nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)

	stackring start h
	echo secret >/dev/stackring-h
	chmod 666 /dev/stackring-h
	# As a setuid program would, root reads what an unprivileged user has opened.
	device opener
	"${nobody[@]}" grep -a secret </dev/stackring-h
}

host_every_reader_takes_any_pipe() {
	local waits=$TOP/tests/formats/version-1-off-cpu.data command

	mkfifo fifo
	for command in script 'info --json' report 'report --why' 'report --off-cpu' \
		'export --format perfetto' 'export --format jsonl'; do
		# shellcheck disable=SC2086
		{
			stackring $command "$waits" >expected
			stackring $command <(cat "$waits") >substituted
			cat "$waits" >fifo &
			timeout 100 stackring $command fifo >named
		}
		test -s expected
		cmp expected substituted
		cmp expected named
	done
	same "$(stackring report --diff <(cat "$SAMPLE") <(cat "$waits") | tail -n +2)" \
		"$(stackring report --diff "$SAMPLE" "$waits" | tail -n +2)"
}
