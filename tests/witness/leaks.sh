# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # jq has variables too
# Leaks and objects, against what the faulty driver is known to do.
# checked: asan

# The driver's rows, as its functions' bytes.
DRIVERS='.rows | map(select(.kernel | any(test("^(leak_|tidy_|make_object)"))) |
	{key: (.kernel | map(select(test("^(leak_|tidy_|make_object)")))[0]), value: .weight}) | group_by(.key) |
	map({key: .[0].key, value: (map(.value) | add)}) | from_entries'

# also: 6.1
guest_each_leak_is_found_to_the_byte_and_no_other() {
	with_faulty_driver
	stackring record -o trace --leaks -- sh -c "echo leak 10 >$FAULTY/run; echo tidy 30 >$FAULTY/run"
	awk '$1 == "sr_faulty" { print $4 }' /proc/slabinfo >cached
	awk '$1 == "kmalloc-192" { print $4 }' /proc/slabinfo >small
	sed 's/.*-//' /sys/devices/system/cpu/possible >last-cpu
	getconf PAGESIZE >page-size
	stackring record -o tight --leaks --buffer 64K --stacks kernel -- taskset 1 sh -c "
		kill -STOP \$PPID; echo tidy 60 >$FAULTY/run; kill -CONT \$PPID
		caught-up \$PPID; echo leak 1 >$FAULTY/run"
}

host_each_leak_is_found_to_the_byte_and_no_other() {
	local page

	page=$(cat page-size)
	answer trace ".lost == 0 and ($DRIVERS) == {leak_small: $((10 * $(cat small))), leak_large: 655360, leak_cached: $((10 * $(cat cached))),
		leak_pages: $((40 * page)), leak_exact: $((30 * page)), leak_vmalloc: $((50 * page)),
		leak_percpu: (640 * ($(cat last-cpu) + 1))}" --leaks
	answer trace '.rows | map(select(.kernel | index("leak_small") // index("leak_cached") // index("leak_vmalloc")) | [.count, .requested]) ==
		[[10, '$((50 * page - 1000))'], [10, 3200], [10, 1500]]' --leaks
	answer trace '.rows[0].by.module == "sr_faulty" and .rows[0].oldest >= .rows[0].youngest' --leaks --by module
	same "$(stackring export trace --weight leaked --through 'sr_faulty:leak_l*' | awk '{ print $NF }')" 655360
	stackring report trace --leaks --top $((page > 4096 ? 3 : 1)) | grep -A1 -E '^ +655360 .* 10 +0 ' | grep 'leak_large \[sr_faulty\]'

	answer tight ".lost > 0 and .uncertain > 0 and ($DRIVERS | has(\"tidy_once\") | not)" --leaks
	stackring report tight --leaks | grep 'uncertain and left out'
}

guest_a_history_tells_who_freed_an_object() {
	with_faulty_driver
	stackring start h --leaks --stacks kernel
	echo dangle >"$FAULTY/run"
	printf '%x' "$(cat "$FAULTY/object")" >slab
	# KASAN makes it larger.
	awk '$1 == "kmalloc-4k" { print $4 }' /proc/slabinfo >size
	stackring snapshot h -o trace
	stackring stop h
	stackring record -o pages --leaks --stacks kernel -- sh -c "echo page >$FAULTY/run"
	printf '%#x' "$(cat "$FAULTY/object")" >page
	getconf PAGESIZE >page-size
	[ ! -e /proc/kcore ] || touch has-kcore
}

host_a_history_tells_who_freed_an_object() {
	answer trace "$(cat size)"' as $size | .rows | (map(.kernel | index("make_object") != null) | index(true)) as $at | .[$at:$at + 2] |
		map([.action, .weight]) == [["alloc", $size], ["free", $size]] and (.[1].kernel | index("free_in_worker"))' --object "$(cat slab)"
	stackring report trace --object "$(cat slab)" | sed -n 1p | grep -E 'is 24 bytes into [0-9]+ bytes of slab, last (freed|allocated) at'
	stackring report trace --object "$(cat slab)" --top 1 | grep -F 'free_in_worker'
	if [ -e has-kcore ]; then
		answer pages "$(cat page-size)"' as $page | .rows | map(select(.kernel | index("page")) | [.action, .allocator, .weight]) ==
			[["alloc", "pages", 8 * $page], ["free", "pages", 8 * $page]]' --object "$(cat page)"
	else
		stackring report pages --object "$(cat page)" | grep 'whole pages were not searched'
		answer pages '.caveats | any(startswith("whole pages"))' --object "$(cat page)"
	fi
	stackring report trace --object 0x1234567 | grep '^nothing that held'
	refused 2 'is not an address' stackring report trace --object here
	refused 1 'record it with --leaks' stackring report "$TOP/tests/formats/version-1-off-cpu.data" --leaks
}

# also: 6.1
guest_leaks_that_look_like_caches_or_come_in_bulk_are_found() {
	with_faulty_driver
	stackring record -o trace --leaks --max-depth 2 -- sh -c "echo oddly >$FAULTY/run; insmod $MODULES/tests/module/sr_test_twin.ko"
	awk '$1 == "sr_faulty" || $1 == "radix_tree_node" { print $1, $4 }' /proc/slabinfo >sizes
	getconf PAGESIZE >page-size
}

host_leaks_that_look_like_caches_or_come_in_bulk_are_found() {
	local page bulk

	page=$(cat page-size)
	bulk=$((8 * page + 8 * $(sed -n 's/sr_faulty //p' sizes)))
	# Only a kernel that has BTF, and gives a function's arguments at its return, tells where those lie.
	answer trace "($DRIVERS) as \$ours | (\$ours | del(.leak_in_bulk, .leak_map)) ==
		{leak_movable: $page, leak_node: $(sed -n 's/radix_tree_node //p' sizes)} and
		(.rows | map(select(.comm == \"sh\" and (.allocator | test(\"^vm\"))) | .weight)) == [$((3 * page))] and
		(.rows | all(.kernel | index(\"sr_keep_names\") | not)) and
		if .unfollowed > 0 then \"$KERNEL\" != \"6.12\" else \$ours.leak_in_bulk == $bulk end" --leaks
	# The map that was undone is freed once, though two probes may have seen it.
	answer trace '.rows | map(select(.allocator == "vmap").action) | .[:2] == ["alloc", "free"] and .[2] != "free"' \
		--top 0 --object "$(query trace 'map(select(.event == "memory:vunmap"))[0].hex.ptr' | tr -d '"')"
}

# A kprobe that is hit inside another is missed. Only on x86 can an interrupt strike there.
# needs: x86
# also: 6.1
guest_frees_in_an_interrupt_that_strikes_a_probe_are_seen() {
	with_faulty_driver
	stackring record -o trace --leaks --stacks kernel -- sh -c "echo leak 1 >$FAULTY/run; echo struck 100 >$FAULTY/run"
	stackring record -o kprobes --leaks --stacks kernel --hook perf -- sh -c "echo leak 1 >$FAULTY/run; echo struck 100 >$FAULTY/run"
}

# A real-time kernel runs that timer in a thread, which strikes no probe.
host_frees_in_an_interrupt_that_strikes_a_probe_are_seen() {
	holds trace 'map(select(.event == "memory:free_bulk" and (.kernel | index("free_in_timer")))) | length == 300'
	answer trace ".uncertain == 0 and ($DRIVERS | .leak_large == 65536 and (keys | all(startswith(\"leak_\"))))" --leaks
	[ "$KERNEL" != rt ] || return 0
	answer trace '.lost > 0' --leaks
	answer kprobes ".uncertain > 0 and ($DRIVERS) == {}" --leaks
}

guest_a_vfree_in_an_interrupt_is_one_free() {
	with_faulty_driver
	stackring record -o trace --leaks --stacks kernel -- sh -c "echo area >$FAULTY/run"
	printf '%x' "$(cat "$FAULTY/object")" >area
}

host_a_vfree_in_an_interrupt_is_one_free() {
	answer trace '.rows | .[(map(.kernel | index("area") != null) | index(true)):] |
		map(.action) == ["alloc", "free"] and (.[1].kernel | index("free_in_interrupt"))' --top 0 --object "$(cat area)"
}

# needs: slow x86
guest_frees_are_seen_after_other_hooks_have_turned_themselves_off() {
	with_faulty_driver
	with_test_module
	stackring start h --leaks --stacks kernel -e kprobe:sr_test:sr_test_outer --filter 'common_pid == 1'
	fire flood 1
	echo tidy 10 >"$FAULTY/run"
	echo leak 1 >"$FAULTY/run"
	sleep 0.5
	stackring snapshot h -o trace 2>said
	stackring stop h
}

host_frees_are_seen_after_other_hooks_have_turned_themselves_off() {
	grep 'turned themselves off' said
	answer trace "$DRIVERS"' | has("leak_vmalloc") and (keys | all(startswith("leak_")))' --leaks
}

# MADV_COLLAPSE, which is 25, does at once what khugepaged would do in its own time.
# needs: slow 6.12
guest_a_collapsed_huge_page_is_anonymous_memory() {
	trap 'echo always >/sys/kernel/mm/transparent_hugepage/enabled' EXIT
	echo madvise >/sys/kernel/mm/transparent_hugepage/enabled
	mkfifo /tmp/collapse /tmp/collapsed
	python3 -Sc 'import mmap
area = mmap.mmap(-1, 8 << 20, mmap.MAP_PRIVATE)
area.write(b"x" * len(area))
open("/tmp/collapse").read()
area.madvise(25)
open("/tmp/collapsed", "w").close()
open("/tmp/collapse").read()' &
	eventually grep -q 'wait_for_partner\|fifo_open' /proc/$!/wchan
	stackring record -o trace --leaks --stacks kernel -p $! -- sh -c ': >/tmp/collapse; cat /tmp/collapsed'
	kill $!
}

host_a_collapsed_huge_page_is_anonymous_memory() {
	answer trace '.anonymous_bytes >= 6291456 and .weight < 2097152' --leaks
}

# needs: stock
guest_what_stock_code_holds_is_in_slabinfo_and_vmallocinfo() {
	local holder

	counts() {
		echo 1 >/sys/kernel/slab/shmem_inode_cache/shrink
		awk '$1 == "shmem_inode_cache" { print $2 }' /proc/slabinfo
		awk -v guard="$(getconf PAGESIZE)" '/n_tty_open/ { bytes += $2 - guard } END { print bytes + 0 }' /proc/vmallocinfo
	}

	mkdir /tmp/{terminals,held,ram}
	mount -t ramfs none /tmp/ram
	mount -t devpts none /tmp/terminals
	counts >before
	stackring record -o trace --leaks --stacks kernel -- bash -c 'mkdir /tmp/held/{1..100}; rmdir /tmp/held/{1..30}
		head -c 256K /dev/zero | tee /tmp/ram/file >/tmp/held/file; exec 3<>/tmp/terminals/ptmx 4<>/tmp/terminals/ptmx 5<>/tmp/terminals/ptmx 5>&-
		sleep 100 >/dev/null 2>&1 & echo $! >/tmp/holder; sleep 0.3'
	counts >after
	holder=$(cat /tmp/holder)
	kill "$holder"
	umount -l /tmp/terminals /tmp/ram
	rm -r /tmp/held /tmp/holder
}

host_what_stock_code_holds_is_in_slabinfo_and_vmallocinfo() {
	local inodes areas

	read -r inodes areas < <(paste before after | awk '{ print $2 - $1 }' | xargs)
	same "$inodes" 72
	answer trace "(.rows | map(select(.allocator == \"slab\" and (.kernel[:3] | index(\"shmem_alloc_inode\")) and .owner == \"tmpfs\") | .count) | add) == $inodes and
		(.rows | map(select(.kernel | index(\"n_tty_open\")) | select(.allocator == \"vmalloc\") | .weight) | add) == $areas" --leaks --caches
	answer trace '.tmpfs_bytes >= 2 * 262144 and .anonymous_bytes > 0 and (.rows | all(.owner == "kernel"))' --leaks
}

# needs: full x86 stock
guest_a_stock_drivers_ioremap_is_vmallocinfos() {
	grep ioremap /proc/vmallocinfo >before
	stackring record -o trace --leaks --stacks kernel -- modprobe ahci
	grep ioremap /proc/vmallocinfo | grep -vxFf before | awk '{ print $2 - 4096 }' >mapped
	rmmod ahci
}

host_a_stock_drivers_ioremap_is_vmallocinfos() {
	answer trace ".rows | map(select(.allocator == \"ioremap\" and (.kernel | index(\"ahci_init_one\")))) |
		map([.count, .weight]) == [[1, $(cat mapped)]]" --leaks
}
