# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # jq has variables too
# --calls against function_graph, and --errors-in against strace.
# needs: x86 stock
# checked: asan

TRACING=/sys/kernel/tracing

# narrowed GLOBS: --inside, where all functions would take too long or are too many for kretprobes.
narrowed() {
	[ -n "${FULL-}${SLOW-}" ] && grep -qw register_fprobe_ips /proc/kallsyms || echo "--inside=$1"
}

guest_the_calls_beneath_fsync_are_function_graphs() {
	modprobe -a loop ext4
	truncate -s 8M /tmp/disk
	mke2fs -q -t ext4 -O ^metadata_csum /tmp/disk
	mkdir /tmp/ext4
	mount -o loop /tmp/disk /tmp/ext4
	trap 'umount /tmp/ext4; rmdir /tmp/ext4; rm /tmp/disk; echo | tee $TRACING/set_{graph_function,ftrace_filter}' EXIT
	echo 'ext4_sync_file *write_and_wait* ext4_writepages jbd2_complete* jbd2_log_wait* submit_bio *_wb_err' >$TRACING/set_ftrace_filter
	cut -d' ' -f1 $TRACING/set_ftrace_filter >compared
	echo ext4_sync_file >$TRACING/set_graph_function
	echo function_graph >$TRACING/current_tracer
	# shellcheck disable=SC2046
	stackring record -o trace --calls ext4_sync_file $(narrowed "$(paste -sd, compared)") -- \
		dd if=/dev/zero of=/tmp/ext4/file bs=4k count=8 oflag=sync
	cat $TRACING/trace >/tmp/graph
	cp /tmp/graph .
	echo nop >$TRACING/current_tracer
}

host_the_calls_beneath_fsync_are_function_graphs() {
	local total

	# The graph tracer writes "NAME() {" and "}", or "NAME();". Its indents may count our hooks' calls too.
	perl -ne 'next unless /\|( +)(?:\}|(\S+)(?: \[\w+\])?\(\))/; pop @path while @path && $indent[$#path] >= length $1;
		next unless $2; push @path, $2; $indent[$#path] = length $1; print "@path\n"' graph |
		sort | uniq -c | awk '{ $1 = $1; print }' | sort >theirs
	stackring report trace --json --top 0 | jq -r --rawfile names compared '($names | split("\n")) as $names |
		[.rows[] | select(.path[-1] | IN($names[])) | .path |= map(select(IN($names[])))] | group_by(.path)[] |
		"\(map(.count) | add) \(.[0].path | join(" "))"' | sort >ours
	diff theirs ours
	grep -x '[89] ext4_sync_file file_write_and_wait_range ext4_writepages submit_bio' ours
	answer trace '.rows[0].weight == .weight and (.rows | map(.self) | add) == .weight and .lost == 0 and
		(.slowest | (.kernel | index("vfs_write")) and (.user | index("__libc_start_main")) and .calls[0].result == "0")'
	total=$(jq .weight answer.json)
	stackring report trace | grep -E "The hooks add at least|include the hooks' own cost"
	same "$(stackring export trace --format folded | awk '{ sum += $NF } END { print sum }')" "$total"
	stackring export trace --format perfetto -o perfetto
	same "$(in_perfetto perfetto "select count(*), sum(dur) from slice where name = 'ext4_sync_file' and depth = 0" \
		"select count(*) from slice s join slice p on s.parent_id = p.id where s.name = 'file_write_and_wait_range' and
		 p.name = 'ext4_sync_file'" | tr '|,\n' '   ' | xargs)" "8 $total 8"
}

guest_errors_of_a_system_call_are_straces() {
	# shellcheck disable=SC2046
	stackring record -o trace --errors-in open $(narrowed 'do_sys_openat2,do_filp_open,path_openat,link_path_walk*,may_open,do_open') -- \
		strace -qq -e trace=open,openat -o straced sh -c 'cat /absent /etc/passwd/x; : >/tmp' 2>/dev/null || true
}

host_errors_of_a_system_call_are_straces() {
	diff <(stackring report trace --json --top 0 --by error --comm sh | jq -r '.rows | group_by(.by.error)[] | "\(map(.count) | add) \(.[0].by.error)"') \
		<(grep -oP '= -1 \K\w+' straced | sort | uniq -c | awk '{ print $1, $2 }')
	stackring report trace | head -1 | grep -xE 'openat\(\) = EISDIR began in (path_openat|do_open|may_open)'
	stackring report trace --comm cat --top 0 | grep -E '^openat\(\) = ENOTDIR began in link_path_walk'
}

# needs: slow 6.12
guest_the_hooks_cost_is_told() {
	stackring record -o trace --calls openat -- cat /proc/self/stat /etc/passwd >/dev/null
}

host_the_hooks_cost_is_told() {
	stackring report trace | grep 'The hooks add at least'
	answer trace '.rows | length > 100 and all(.hooks <= .weight) and any(.hooks > .weight / 2) and .[0].hooks < .[0].weight'
}

# needs: slow
guest_an_error_is_followed_through_a_variable() {
	modprobe -a loop ext4
	truncate -s 8M /tmp/disk
	mke2fs -q -t ext4 /tmp/disk
	mkdir /tmp/ext4
	mount -o loop /tmp/disk /tmp/ext4
	trap 'umount /tmp/ext4; rmdir /tmp/ext4; rm /tmp/disk' EXIT
	stackring record -o trace --errors-in fallocate --inside 'vfs_fallocate,ext4:ext4_*alloc*,ext4:ext4_*_blocks*,ext4:ext4_claim*' -- \
		fallocate -l 1G /tmp/ext4/file || true
}

host_an_error_is_followed_through_a_variable() {
	stackring report trace >answer 2>&1
	grep -x 'fallocate() = ENOSPC probably began in ext4_claim_free_clusters, and went in a variable to ext4_ext_map_blocks' answer
	grep 'has left functions out' answer
}

# needs: slow
guest_a_second_mount_of_a_uuid_and_an_invalid_mtu_are_explained() {
	modprobe -a loop xfs veth
	truncate -s 300M /tmp/first
	mkfs.xfs -q /tmp/first
	cp --sparse=always /tmp/{first,second}
	mkdir /tmp/one /tmp/two
	mount -o loop /tmp/first /tmp/one
	ip link add near type veth peer name far
	trap 'umount /tmp/one; rm -r /tmp/{first,second,one,two}; ip link delete near' EXIT
	refused 32 'wrong fs type' strace -f -Z -qq -e trace=mount,fsconfig -o straced mount -o loop /tmp/second /tmp/two
	# shellcheck disable=SC2046
	stackring record -o uuid --errors-in mount $(narrowed 'xfs:xfs_*mount*,xfs:xfs_fs_*,get_tree*,vfs_get_tree,path_mount') -- \
		mount -o loop /tmp/second /tmp/two || true
	dmesg | grep 'Filesystem has duplicate UUID'
	# shellcheck disable=SC2046
	stackring record -o mtu --errors-in rtnetlink_rcv_msg $(narrowed '*rtnl_newlink,do_setlink*,*_mtu*') -- ip link set near mtu 1000000 || true
}

host_a_second_mount_of_a_uuid_and_an_invalid_mtu_are_explained() {
	same "$(stackring report --errors uuid | head -1)" "$(sed -nE 's/^[0-9 ]*(\w+)\(.* = -1 (\w+).*/\1() = \2/p' straced) began in xfs_uuid_mount"
	holds uuid 'all(.flags | index("kernel-incomplete") | not)'
	stackring report --errors mtu >answer
	head -1 answer | grep -xE 'rtnetlink_rcv_msg = EINVAL began in (dev_set_mtu_ext|netif_set_mtu_ext|dev_validate_mtu)'
	sed -n 2p answer | grep 'new_mtu=1000000'
}
