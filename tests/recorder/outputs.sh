# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; tests/lib.sh sets $recorder
# No command loses a file, and all that they write is private.

GETPPID=syscalls:sys_enter_getppid
SAMPLE=$TOP/tests/formats/version-1.data
EXPORTS=(folded jsonl html pprof pftrace ctf)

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

	# What the right event has recorded is kept too, beside it.
	refused 1 'keep is unchanged.* the 4 events recorded are in' stackring record -o keep \
		-e "$GETPPID,kprobe:vfs_raed" -- sh -c 'modprobe --version; known chain 3'
	cmp keep "$SAMPLE"
	stackring info "$(sed -n 's/.* recorded are in //p' refusal)" | grep -x 'events: *4'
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
	same "$(for file in stackring.data{.old,} mine{.old2,}; do info "$file" .events; done | xargs)" '2 3 4 5'
}

guest_rotation_removes_only_earlier_traces_and_only_once_it_has_begun() {
	local rotate=(stackring record -o turns --rotate 4K)

	for number in 000001 000003 20240101; do
		cp "$SAMPLE" turns.$number
	done
	echo mine >turns.000002
	refused 1 'vfs_raed' "${rotate[@]}" -e "$GETPPID,kprobe:vfs_raed" -- sh -c 'modprobe --version'
	cmp turns.000001 "$SAMPLE"
	# Its oldest file may have been pruned.
	rm turns.000001
	refused 1 'vfs_raed' "${rotate[@]}" -e "$GETPPID,kprobe:vfs_raed" -- sh -c 'modprobe --version'
	cmp turns.000003 "$SAMPLE"
	"${rotate[@]}" -e $GETPPID --stacks none -- known chain 5
	same "$(echo turns.*)" 'turns.000001 turns.000002 turns.20240101'
	"${rotate[@]}" -e $GETPPID -- known paths 2000
	test -e turns.000003
	same "$(cat turns.000002)" mine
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
