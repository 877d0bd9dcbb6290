# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2154 # jq has variables too; tests/lib.sh sets $recorder
# Function hooks: their values, what counts as beneath a call, and how they end.
# checked: asan

TRACING=/sys/kernel/tracing

# paths FILE: those of its calls, each with its count.
paths() {
	stackring report "$1" --calls --json | jq -r '.rows[] | "\(.path | join(">"))=\(.count)"' | sort | xargs
}

# needs: stock
# also: 6.1
guest_values_are_fetched_by_name_and_bad_pointers_are_unreadable() {
	local long

	long=$(printf 'n%.0s' {1..200})
	modprobe loop
	mkdir -p /tmp/named
	touch /tmp/named/{short,"$long"}
	stackring record -o trace --verify \
		-e 'kprobe:vfs_open path->dentry->d_name.name low=+0(+0(+8($arg1))):string far=+0(+0(+8($arg1))):u32' \
		-e 'kretprobe:do_fil?_open pathname->name' -e 'kprobe:loop:lo_ioctl bdev->bd_disk->disk_name' -e 'kprobe:hrtimer_nanosleep mode' -- \
		sh -c "cat /tmp/named/short /tmp/named/$long /tmp/named/absent; losetup -c /dev/loop0; sleep 0.01"
	stackring record -o filtered -e 'kretprobe:do_fil?_open pathname->name' --filter 'ret == -ENOENT && name ~ "/tmp/*"' -- \
		cat /tmp/named/{short,absent} /absent 2>said || true
	stackring list 'kprobe:vfs_fsync*' >listed
	refused 1 'has no such member; there are: .*d_name' stackring record -e 'kprobe:vfs_open path->dentry->name' -- true
	refused 1 'too large for one value; fetch its members: .*name' stackring record -e 'kprobe:vfs_open path->dentry->d_name' -- true
	refused 2 'two values would be called name' stackring record -e 'kprobe:vfs_open path->dentry->d_name.name path->dentry->d_parent->d_name.name' -- true
	refused 1 'has no such element' stackring record -e 'kprobe:vfs_read *count' -- true
	stackring record -o elements -e 'kprobe:vfs_read *pos second=file->f_path.dentry->d_name.name[1]' -- dd if=/dev/zero of=/dev/null bs=1 count=1 2>said
	stackring record -o offsets -e 'kprobe:vfs_read *pos' --filter 'pos == 7' -- dd if=/proc/version of=/dev/null bs=7 count=3 2>said
	busybox ip link set lo up
	stackring record -o port -e 'kprobe:tcp_connect sk->__sk_common.skc_dport' -- bash -c ': </dev/tcp/127.0.0.1/999' 2>said || true
	same "$(cat $TRACING/dynamic_events)" ''
	nothing_is_hooked
}

host_values_are_fetched_by_name_and_bad_pointers_are_unreadable() {
	same "$(query trace 'map(select(.comm == "cat" and .event == "kprobe:vfs_open").fields)[-2:] | map([(.name | length), .low])')" \
		'[[5,null],[200,null]]'
	stackring script trace | grep 'name="short" low="(unreadable)" far=(unreadable)$'
	stackring script trace --failed | grep 'name="/tmp/named/absent" ret=-ENOENT'
	stackring script trace --where 'mode == REL' | grep 'mode=REL$'
	answer trace '.rows | map([.by.name, .count]) == [["short", 1]]' --by name --where 'name == short'
	holds trace 'map(select(.event == "kprobe:loop:lo_ioctl") | [.kernel[0], .fields.disk_name]) | unique == [["lo_ioctl", "loop0"]]'
	same "$(info trace '[.lost, .stats.mismatches, .stats.verified > 0]')" '[0,0,true]'
	same "$(query filtered 'map(.fields.name)')" '["/tmp/named/absent"]'
	same "$(query elements '.[-1].fields.second')" 101
	same "$(query offsets 'map(.fields.pos)')" '[7]'
	same "$(query port 'map(.fields.skc_dport)')" '[999]'
	grep -F 'int vfs_fsync(struct file *file, int datasync)' listed
}

# also: 6.1 debug+parallel
# checked: parallel
guest_interrupts_and_other_tasks_are_not_beneath_a_call() {
	with_test_module
	stackring record -o trace --calls 'sr_test:sr_test_fire' --inside 'sr_test:sr_test_outer,sr_test:sr_test_inner' -- bash -c "
		. $TOP/tests/lib.sh; fire task 3; fire hardirq 5; fire softirq 5; fire nmi 5"
	stackring record -o within -a --calls 'sr_test:sr_test_irq_work' --inside 'sr_test:sr_test_[oi]*er' --depth 1 -- bash -c "
		. $TOP/tests/lib.sh; fire task 3; fire hardirq 5"
}

host_interrupts_and_other_tasks_are_not_beneath_a_call() {
	same "$(paths trace)" 'sr_test_fire=4 sr_test_fire>sr_test_outer=3 sr_test_fire>sr_test_outer>sr_test_inner=3'
	same "$(paths within)" 'sr_test_irq_work=5 sr_test_irq_work>sr_test_outer=5'
	answer trace '.slowest | .kernel[0] == "sr_test_fire" and (.user | index("main"))' --calls
}

# also: 6.1
guest_an_error_is_traced_into_a_module_that_has_yet_to_load() {
	stackring record -o trace --errors-in init_module --inside 'sr_sensor:*' --debug-dir "$MODULES/tests/module" -- \
		insmod "$MODULES/tests/module/sr_sensor.ko" broken=1 || true
	stackring record -o timed --latency 'func:sr_sensor:sensor_find*' -- insmod "$MODULES/tests/module/sr_sensor.ko" broken=1 2>said || true
	cp "$MODULES/tests/module/sr_sensor.ko" .
	refused 1 'no system call or function has that name' stackring record --errors-in nonesuch -- true
	refused 2 'narrows --calls or --errors-in' stackring record -e sched_switch --depth 2 -- true
}

host_an_error_is_traced_into_a_module_that_has_yet_to_load() {
	stackring report --errors trace >answer
	grep -x 'finit_module() = ERANGE began in sensor_find_divider' answer
	grep 'sensor_find_divider (sr_sensor.c:' answer
	same "$(matches sensor_find_preset answer)" 0
	stackring report timed | grep -F 'func:sr_sensor:sensor_find*'
	stackring report --errors --handled trace | grep 'ENOENT began in sensor_find_preset'
}

# needs: x86 slow
guest_hooks_that_starve_a_cpu_turn_themselves_off() {
	with_test_module
	start_recording shower -a --stacks none -e kprobe:sr_test:sr_test_outer
	fire shower 1
	fire task 3
	stop_recording
	start_recording flood -a --stacks none -e kprobe:sr_test:sr_test_outer
	fire flood 1
	fire task 3
	eventually nothing_is_hooked
	stop_recording
}

host_hooks_that_starve_a_cpu_turn_themselves_off() {
	local in_tasks='map(select(.context == "task")) | length'

	same "$(query shower "$in_tasks") $(matches 'turned themselves off' shower.log)" '3 0'
	same "$(query flood "$in_tasks") $(matches 'turned themselves off' flood.log)" '0 1'
	stackring report flood 2>&1 | grep 'turned themselves off'
}

# needs: x86 stock slow
guest_thousands_of_functions_are_hooked_as_their_module_comes_and_goes() {
	local status=0

	modprobe xfs
	start_recording entries -a --stacks none -e 'kprobe:xfs:*'
	rmmod xfs
	# This one comes where xfs was.
	modprobe btrfs
	modprobe xfs
	cat /proc/fs/xfs/stat >/dev/null
	stop_recording
	stackring record -o returns -e 'kretprobe:xfs:*' -- cat /proc/fs/xfs/stat >/dev/null 2>said || status=$?
	rmmod xfs btrfs
	if grep -qw register_fprobe_ips /proc/kallsyms; then
		same $status 0
	else
		grep 'at most 1024 can be probed as they return, since this kernel has no fprobe' said
	fi
}

host_thousands_of_functions_are_hooked_as_their_module_comes_and_goes() {
	same "$(info entries '.by_event | [.["kprobe:xfs:xfs_stats_format"], (keys | all(startswith("kprobe:xfs:")))]')" '[1,true]'
	[ ! -e returns ] || holds returns 'any(.event == "kretprobe:xfs:xfs_stats_format" and .fields.ret > 100)'
}
