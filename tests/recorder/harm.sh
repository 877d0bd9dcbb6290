# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; tests/lib.sh sets $recorder
# A history that is left running does no harm.
# needs: x86

# usage_of PID: its descriptors, and the KiB that it has written to.
usage_of() {
	echo "$(find "/proc/$1/fd" -type l | wc -l) $(awk '/RssAnon/ { print $2 }' "/proc/$1/status")"
}

# within_five_seconds COMMAND...
within_five_seconds() {
	local end=$((${EPOCHREALTIME/./} + 5000000))

	until "$@" 2>/dev/null; do
		[ "${EPOCHREALTIME/./}" -lt $end ] || fail "not within five seconds: $*"
		sleep 0.1
	done
}

# run_short_programs COUNT
run_short_programs() {
	local count=$1 batch=50 helper

	mkdir -p /tmp/volume
	mount -t tmpfs tmpfs /tmp/volume
	stackring start h -e syscalls:sys_enter_getppid
	helper=$(pgrep -nx stackring)
	start_recording all -a -e syscalls:sys_enter_getpgid
	for ((first = 0; first < count; first += batch)); do
		seq -f /tmp/volume/%g $first $((first + batch - 1)) >files
		xargs -a files tee <"$BUILT/tests/tower-one" >/dev/null
		xargs -a files chmod +x
		while read -r file; do "$file" 1; done <files
		usage_of "$helper" >>usage
	done
	# A large file, one that is overwritten as soon as it has run, and one whose zombie stays.
	cp "$BUILT/tests/gopher" "$BUILT/tests/tower-two" "$BUILT/tests/known" /tmp/volume
	/tmp/volume/gopher briefly
	/tmp/volume/tower-two 1 300
	cp "$BUILT/tests/tower-one" /tmp/volume/tower-two
	sh -c '/tmp/volume/known chain 1 & exec sleep 100' &
	eventually pgrep -r Z known
	within_five_seconds umount /tmp/volume
	kill $!
	stop_recording
	usage_of "$helper" >>usage
	stackring snapshot h -o trace
}

# check_short_programs COUNT
check_short_programs() {
	# Until the helper has given the kernel libc's rules, a stack is flagged and may skip a caller.
	holds trace "map(select(.comm | test(\"^[0-9]+$\"))) | length == $1 and
		all(.user[:2] == [\"getppid\", \"one\"] or (.flags != [] and .user[:2] == [\"getppid\", \"keep_on\"]))"
	holds trace 'map(select(.comm == "tower-two"))[0].user[1] == "two"'
	holds trace 'map(select(.comm == "known"))[0].user | any(. == "gamma_")'
	holds trace 'map(select(.comm == "gopher"))[0].user | any(. == "main.main")'
	# It never holds much more than in the first quarter. By the end it has let go of the files, and has three more to remember.
	awk -v rows="$(wc -l <usage)" '
		NR <= rows / 4 + 4 { early_files = $1 > early_files ? $1 : early_files; early = $2 > early ? $2 : early }
		$1 > 2 * early_files || $2 > 1.5 * early { exit 1 }
		END { if ($1 >= early_files || $2 > early + 1024) exit 1 }' usage || fail "it grew: $(xargs <usage)"
}

guest_short_programs_keep_their_names_and_their_file_system_can_go() {
	run_short_programs 200
}

host_short_programs_keep_their_names_and_their_file_system_can_go() {
	check_short_programs 200
}

# needs: full 6.12
guest_the_helper_does_not_grow_over_twenty_thousand_programs() {
	run_short_programs 20000
}

host_the_helper_does_not_grow_over_twenty_thousand_programs() {
	check_short_programs 20000
}

guest_a_helper_with_no_descriptors_left_still_takes_a_snapshot() {
	(ulimit -n 48 && stackring start h -e syscalls:sys_enter_getppid)
	for i in $(seq 48); do
		cp "$BUILT/tests/tower-one" "/tmp/held-$i"
		"/tmp/held-$i" 1 100000 &
	done
	eventually grep -q sleep "/proc/$!/wchan"
	stackring snapshot h -o trace 2>said
	pkill held-
}

host_a_helper_with_no_descriptors_left_still_takes_a_snapshot() {
	same "$(matches 'has no helper' said)" 0
	grep 'no descriptors left' said
	holds trace 'map(select(.comm | startswith("held-"))) | length == 48 and all(.user[0] == "getppid")'
}

guest_a_snapshot_that_is_killed_leaves_no_writer_behind() {
	local helper client

	with_test_module
	stackring start h -e sr_test_event --history 4M
	helper=$(pgrep -nx stackring)
	fire task 40000
	mkfifo /tmp/unread
	exec 3<>/tmp/unread
	stackring snapshot h -o /tmp/unread &
	client=$!
	head -c 1 <&3 >/dev/null
	pgrep -P "$helper"
	kill -KILL $client
	eventually sh -c "! pgrep -P $helper"
	stackring snapshot h -o trace
}

host_a_snapshot_that_is_killed_leaves_no_writer_behind() {
	same "$(info trace .events)" 40000
}
