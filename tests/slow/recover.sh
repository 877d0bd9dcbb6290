# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # jq has variables too
# Histories out of memory dumps. These end their guests, so they boot their own.

# crash KERNEL oops|hang [kdump]: into the folder $dead; see tests/programs/crash.
crash() {
	dead=$1-$2${3:+-$3}
	mkdir "$dead"
	# The guest had this machine's debug files.
	unset STACKRING_DEBUG_DIR
	if [ "$2${3-}" = hang ]; then
		timeout 400 sh -c 'until grep -qs "sr_test: hanging" "$0/console"; do sleep 0.2; done; : >"$0/dump-now"' "$dead" &
	fi
	refused 1 'the guest stopped' "$TOP/tests/vm/boot" "$1" --out "$dead" --provoked --memory "$((${3:+256} + 384))M" \
		--dump 'elf kdump-zlib' --append "${3:+crashkernel=192M}" --job "crash $2 ${3-}"
	[ "$2" = hang ] || grep -a 'Oops: 0002' "$dead/console"
}

# is_recovered TRACE HISTORY: it ends with the driver's last event, and begins as the snapshot ended.
is_recovered() {
	same "$(query "$1" '.[-1] | [.fields.number, .fields.text, .cpu, .kernel[:2]]')" \
		"[$(cat "$dead/last"),\"last\",1,[\"sr_test_inner\",\"sr_test_outer\"]]"
	holds "$1" 'map(.fields.number // empty) | length > 3000 and . == [range(.[0]; .[-1] + 1)]'

	# It has the build ids of the kernel and of the driver, which a refusal and a line show.
	for which in "$dead/$2.before" "$1"; do
		refused 1 'whose build id is [0-9a-f]{40}' stackring report "$which" --vmlinux "$dead/console"
		grep -o 'whose build id is [0-9a-f]*' refusal
	done | uniq | same "$(wc -l)" 1
	stackring report "$1" --debug-dir "$BUILT/$(stackring info --json "$1" | jq -r .notes.kernel)/tests" >with-lines
	grep -q 'sr_test_inner (sr_test.c:' with-lines

	# A history with no helper has names only for what is still running, and the snapshot had other processes.
	local shown='select(.time >= $from and .time <= $to)'
	[ "$2" = h ] || shown+='| if .comm == "known" and .time == $linger then . else del(.user, .flags) end'
	stackring export --format jsonl "$dead/$2.before" >before.json
	stackring export --format jsonl "$1" >after.json
	for which in before after; do
		jq -c --argjson from "$(jq -n 'input.time' after.json)" --argjson to "$(tail -n 1 before.json | jq .time)" \
			--argjson linger "$(grep 'known.*getppid' before.json | tail -n 1 | jq .time)" "$shown" $which.json >$which.shared
	done
	cmp before.shared after.shared
	[ "$(wc -l <after.shared)" -gt 3000 ]
	same "$(matches '"py::late",.*"py::<module>"' after.shared)" "$([ "$2" = h ] && echo 1 || echo 0)"
	same "$(grep -c '"gamma_"' after.shared)" "$([ "$2" = h ] && echo 6 || echo 1)"
}

# each_form_is_recovered DUMP...
each_form_is_recovered() {
	for dump; do
		for history in $(size "$([ "$dump" = "$1" ] && echo boot) h" 'boot h'); do
			stackring recover "$dead/$dump" "$history" -o "$dead/$dump.$history"
			is_recovered "$dead/$dump.$history" "$history"
		done
		# After an oops, all but two of these are still in the kernel's table.
		stackring recover "$dead/$dump" totals -o "$dead/$dump.totals"
		answer "$dead/$dump.totals" '.rows | map(.count) | sort == [1, 300]'
	done
}

# fuzz_dump DUMP RUNS
fuzz_dump() {
	ASAN_OPTIONS=detect_leaks=0:exitcode=99 UBSAN_OPTIONS=exitcode=99 dump-fuzz "$dead/$1" h "$SEED" "$2" >fuzzed ||
		fail "$(cat fuzzed; head -n 40 fuzz.log)"
	grep -E '^[1-9][0-9]* recovered' fuzzed
}

bad_dumps_are_refused() {
	local dump=$dead/dump.elf

	echo old >kept
	refused 1 'has 3 histories; name one of them after it: boot, h, totals' stackring recover "$dump" -o kept
	refused 1 'no history named "x"; choose from: boot, h' stackring recover "$dump" x -o kept
	refused 2 'is the dump itself' stackring recover "$dump" h -o "$dump"
	refused 1 'is a program or a library' stackring recover /bin/sh -o kept
	refused 1 'is no memory dump' stackring recover "$dead/console" -o kept
	head -c 1M "$dump" >short
	refused 1 'is cut short' stackring recover short -o kept
	truncate -r "$dump" short
	refused 1 'no sign of stackring' stackring recover short -o kept
	head -c 100K "$dead/dump.kdump-zlib" >short
	refused 1 'is cut' stackring recover short -o kept
	same "$(cat kept) $(find . -name '.stackring-*')" 'old '
}

# A CPU that is stopped at random is inside a drain a few times in a hundred.
a_running_guest_is_whole_at_every_pause() {
	mkdir running
	mkfifo running/monitor.{in,out}
	QEMU_ARGS="-monitor pipe:$PWD/running/monitor" "$TOP/tests/vm/boot" "$1" --out running --memory 256M --job '
		insmod $MODULES/tests/module/sr_test.ko
		stackring start h --history 1M --stacks none -e sr_test:sr_test_event
		touch ready
		until [ -e enough ]; do echo task 1000000 >/sys/module/sr_test/parameters/fire; done' &
	exec 5<>running/monitor.in 6<>running/monitor.out
	timeout 300 sh -c 'until [ -e running/ready ]; do sleep 0.2; done; sleep 1'
	for _ in $(seq "$2"); do
		rm -f paused
		printf 'dump-guest-memory %s\ninfo status\n' "$PWD/paused" >&5
		grep -qa 'VM status' <&6
		"$TOP/build/stackring" recover paused -o paused.data 2>paused.log
		same "$(matches warning paused.log)" 0
		"$TOP/build/stackring" script paused.data | grep -o 'number=[0-9]*' |
			awk -F= 'NR > 1 && $2 != last + 1 { exit 1 } { last = $2 } END { if (NR < 10000) exit 1 }'
	done
	touch running/enough
	wait $!
}

host_a_crash_kernel_and_qemu_leave_dumps_that_end_with_the_last_event() {
	for kernel in $(size "$(stock_kernels | tail -n 1)" "$(stock_kernels)"); do
		for how in $(size oops 'oops hang'); do
			crash "$kernel" "$how" kdump
			is_recovered "$dead/vmcore.data" h
			each_form_is_recovered flattened
			stackring recover "$dead/filtered" h -o filtered.h
			is_recovered filtered.h h
			rm "$dead"/dump.*
		done
	done
}

host_a_hung_or_oopsed_guest_is_recovered_and_damage_to_its_dump_is_borne() {
	for kernel in $(size "$(stock_kernels | head -n 1)" "$(stock_kernels)"); do
		for how in $(size hang 'oops hang'); do
			crash "$kernel" "$how"
			each_form_is_recovered dump.elf dump.kdump-zlib
			bad_dumps_are_refused
			fuzz_dump dump.elf "$(size 14 700)"
			fuzz_dump dump.kdump-zlib "$(size 4 70)"
			rm "$dead"/dump.*
		done
	done
	[ -z "${FULL-}" ] || a_running_guest_is_whole_at_every_pause "$kernel" 300
}

host_the_backtrace_of_an_oops_goes_on_past_hooked_returns() {
	for kernel in $(stock_kernels); do
		"$TOP/tests/vm/prepare" "$kernel"
		"$TOP/tests/vm/boot" "$kernel" --out "$kernel" --provoked --job "insmod \$MODULES/tests/module/sr_test.ko
			stackring record -o /tmp/trace -e kretprobe:vfs_write,kretprobe:param_attr_store,kprobe:module_attr_store -- \\
				sh -c 'echo oops 1 >/sys/module/sr_test/parameters/fire'" || true
		sed -n '/Call Trace:/,/<\/TASK>/p' "$kernel/console" | grep -v ' ? ' | grep -oP '\w+(?=\+0x)' | xargs | tee "$kernel/trace"
		grep -E 'sr_test_fire .*kernfs_fop_write_iter .*do_syscall_64' "$kernel/trace"
	done
}
