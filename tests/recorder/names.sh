# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; tests/lib.sh sets $recorder
# Which file a frame is in, and what a file without the usual tables still says.
# needs: x86
# checked: asan

GETPPID=syscalls:sys_enter_getppid
PROGRAMS=$BUILT/tests

# alike FILE...: gives them the same time, as a reproducible image has.
alike() {
	touch -d @1 "$@"
	sleep 0.1
}

guest_files_that_share_an_inode_number_keep_their_own_names() {
	# Newer kernels have the checksum built in.
	! grep -q '/crc32c_generic\.' "/lib/modules/$(uname -r)/modules.dep" || modprobe crc32c_generic
	modprobe -a loop btrfs overlay
	mkdir -p /tmp/fs
	truncate -s 128M /tmp/disk
	mkfs.btrfs -q /tmp/disk >/dev/null
	mount -o loop /tmp/disk /tmp/fs
	for name in one two; do
		btrfs -q subvolume create /tmp/fs/$name
		cp "$PROGRAMS/tower-$name" /tmp/fs/$name/$name
		mkdir -p /tmp/layers/$name/{lower,upper,work,merged,subvolume}
		mount -t tmpfs none /tmp/layers/$name/lower
		cp "$PROGRAMS/tower-$name" /tmp/layers/$name/lower/$name
		alike /tmp/fs/$name/$name /tmp/layers/$name/lower/$name
		(cd /tmp/layers/$name && mount -t overlay none -o lowerdir=lower,upperdir=upper,workdir=work,xino=on merged &&
			mount -t overlay none -o lowerdir=/tmp/fs/$name:lower subvolume)
	done
	same "$(stat -c %i /tmp/fs/one/one)" "$(stat -c %i /tmp/fs/two/two)"
	/tmp/fs/one/one 1 100000 &
	stackring record -o trace -a -e $GETPPID -- sh -c \
		'for program in /tmp/fs/two/two /tmp/fs/one/one /tmp/layers/*/merged/* /tmp/layers/one/subvolume/one /tmp/layers/two/subvolume/two; do
			$program 8 10; done'
	kill $!
	wait $! || true
	umount /tmp/layers/*/{merged,subvolume,lower} /tmp/fs
	rm /tmp/disk
}

host_files_that_share_an_inode_number_keep_their_own_names() {
	same "$(query trace 'map(select(.comm | test("one|two")) | [.comm] + .user[1:4] + .flags | join(" ")) | [length, unique[]]')" \
		'[48,"one one storey base","two two storey base"]'
}

guest_a_file_at_the_path_of_a_containers_is_not_taken_for_it() {
	mkdir -p /tmp/box
	cp "$PROGRAMS/tower-one" /tmp/box/prog
	stackring record -o trace -e $GETPPID -- sh -c 'kill -STOP $PPID
		unshare -m sh -c "mount -t tmpfs none /tmp/box; cp '"$PROGRAMS"'/tower-two /tmp/box/prog; /tmp/box/prog 3"
		cp '"$PROGRAMS"'/tower-two /tmp/box/prog2; ln /tmp/box/prog /tmp/box/spare; mkdir /tmp/box/new; mv /tmp/box/prog2 /tmp/box/new/prog
		mkdir /tmp/box/old; mv /tmp/box/spare /tmp/box/old/prog; sleep 0.1
		mv /tmp/box/new /tmp/box/run; /tmp/box/run/prog 3; mv /tmp/box/run /tmp/box/new; mv /tmp/box/old /tmp/box/run
		kill -CONT $PPID' 2>log
}

host_a_file_at_the_path_of_a_containers_is_not_taken_for_it() {
	same "$(query trace 'map(select(.comm == "prog") | [(.user[1] | sub("0x.*"; "")), .flags[]]) | [length, unique[]]')" \
		'[6,["prog+","user-incomplete"]]'
	grep 'warning: no name for .* in /tmp/box/prog, which had gone or changed' log
}

guest_debug_files_are_found_inside_a_container() {
	local id

	id=$(readelf -n "$PROGRAMS/tower-one" | awk '/Build ID/ { print $3 }')
	mkdir -p /tmp/boxed "/tmp/store/.build-id/${id:0:2}"
	objcopy --only-keep-debug "$PROGRAMS/tower-one" "/tmp/store/.build-id/${id:0:2}/${id:2}.debug"
	objcopy --only-keep-debug --compress-debug-sections "$PROGRAMS/tower-debug-frame" /tmp/linked.debug
	objcopy --strip-all "$PROGRAMS/tower-one" /tmp/by-id
	objcopy --strip-all --add-gnu-debuglink=/tmp/linked.debug "$PROGRAMS/tower-debug-frame" /tmp/by-link
	stackring record -o trace -e $GETPPID -- unshare -m sh -c '
		mount -t tmpfs none /tmp/boxed; cp /tmp/by-id /tmp/by-link /tmp/linked.debug /tmp/boxed
		/tmp/boxed/by-link 5 40
		mount --bind /tmp/store /usr/lib/debug; /tmp/boxed/by-id 5 40'
}

host_debug_files_are_found_inside_a_container() {
	same "$(chains trace 4)" $'getppid one storey base\ngetppid top storey base'
}

guest_a_process_is_named_after_its_first_thread_has_exited() {
	LEADERLESS=1 tower-one 10000 20 &
	eventually grep -q '^State:.Z' "/proc/$!/status"
	stackring record -o trace -e $GETPPID -p $! -d 1s
	kill $!
}

host_a_process_is_named_after_its_first_thread_has_exited() {
	same "$(chains trace 5)" 'getppid one storey base keep_on'
}

guest_code_that_lacks_eh_frame_is_whole_or_flagged() {
	{ head -c 4096 /dev/zero && cat "$PROGRAMS/inner.so"; } >/tmp/archive
	sleep 0.1
	stackring record -o debug-frame --verify -e $GETPPID -- tower-debug-frame 10 20
	stackring record -o undescribed -e $GETPPID -- tower-undescribed 10 20
	stackring record -o archive -e $GETPPID -- jit @/tmp/archive run
	stackring record -o 32 -e raw_syscalls:sys_enter --filter 'id == 64' -e $GETPPID -- \
		sh -c 'tower-32 3 20; tower-32-fp 3 20; bare32' 2>log
	stackring record -o label -e $GETPPID -- tower-label 2
	stackring record -o plt -F 500 -- libc-calls spin || true
}

host_code_that_lacks_eh_frame_is_whole_or_flagged() {
	same "$(chains debug-frame 6)" 'getppid top storey base keep_on main'
	same "$(info debug-frame '.stats | [.user_replayed > 0, .user_verified > 0, .user_mismatches]')" '[true,true,0]'
	holds undescribed 'length == 10 and all(.flags == ["user-incomplete"])'
	same "$(chains label 4)" 'getppid tower-label+0x tower-label+0x base'
	same "$(chains archive 5)" 'getppid leaf archived run main'
	same "$(query 32 'map(select(.comm != "sh") | [.comm, .flags[]]) | unique')" \
		'[["bare32"],["tower-32","user-incomplete"],["tower-32-fp","user-incomplete"]]'
	grep 'a 32-bit program ran' log
	same "$(chains plt 3 | grep toascii@plt)" 'toascii@plt spin main'
}

guest_go_programs_are_whole_and_named_though_stripped() {
	stackring record -o calls --verify -e $GETPPID -e "uprobe:$PROGRAMS/gopher:main.asks" -- gopher briefly
	stackring record -o samples -F 200 -- gopher
}

host_go_programs_are_whole_and_named_though_stripped() {
	same "$(chains calls | sed 's/.* main.asks/CALL main.asks/')" \
		$'main.asks main.main runtime.main runtime.goexit\nCALL main.asks main.main runtime.main runtime.goexit'
	same "$(chains samples | grep ^main.counts)" 'main.counts main.works main.main runtime.main runtime.goexit'
	holds samples '(map(select(.flags != [])) | length) < length / 10'
}

guest_lost_names_are_counted_with_their_cure() {
	mkdir -p /tmp/many
	strip -o /tmp/many/stripped "$PROGRAMS/tower-one"
	stackring record -o stripped -e $GETPPID -- /tmp/many/stripped 7 2>stripped.log
	for i in $(seq 40); do
		cp "$PROGRAMS/tower-one" "/tmp/many/$i"
	done
	(ulimit -n 64 && stackring record -o crowded -e $GETPPID -- sh -c 'for i in $(seq 40); do /tmp/many/$i 1; done' 2>crowded.log)

	echo 0 >/sys/devices/system/cpu/cpu1/online
	stackring start h -e $GETPPID
	# The helper hears of the fork and of taskset, on CPU 0, but not of what that runs on CPU 1.
	pkill -STOP -x stackring
	echo 1 >/sys/devices/system/cpu/cpu1/online
	PAUSE=1 taskset 2 tower-two 20 50 &
	eventually pgrep -x -r T tower-two
	pkill -CONT -x stackring
	# This returns once the helper has caught up.
	stackring snapshot h -o early
	kill -CONT $!
	wait $!
	stackring snapshot h -o history 2>history.log

	stackring record -o tight --buffer 64K --unwind dwarf -e $GETPPID -- \
		sh -c 'kill -STOP $PPID; known chain 20000; kill -CONT $PPID' 2>tight.log
}

host_lost_names_are_counted_with_their_cure() {
	grep "no name for $(query stripped 'map(.user[] | select(startswith("stripped+"))) | length') frames in /tmp/many/stripped; its debug" stripped.log
	grep 'warning: no name for .* no descriptors left' crowded.log
	holds history 'map(select(.comm == "tower-two")) | length == 20 and all(.user[0] == "getppid") and .[-1].user[1] == "two"'
	grep "warning: $(query tight 'map(select(.flags == ["user-incomplete"])) | length') user stacks could not be copied" tight.log
	same "$(info tight '.lost > 0')" true
}
