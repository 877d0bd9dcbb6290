# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# This ends its guest, so it boots one of its own.

host_a_panic_prints_the_last_events_with_their_stacks() {
	for kernel in $(size "${KERNELS##* }" "$KERNELS"); do
		kernel=${kernel%+*}
		# shellcheck disable=SC2016
		refused 1 'Kernel panic - not syncing: as asked' "$TOP/tests/vm/boot" "$kernel" --out "$kernel" --job '
			rmmod stackring
			insmod $MODULES/tests/module/sr_test.ko
			insmod $MODULES/stackring.ko events=sr_test:sr_test_event history=128K
			echo task 10000 >/sys/module/sr_test/parameters/fire
			[ "$(uname -m)" = x86_64 ] && way=nmi || way=task
			echo $way 1 >/sys/module/sr_test/parameters/fire
			printf "last\033words" >/dev/stackring-boot
			echo panic 1 >/sys/module/sr_test/parameters/fire'
		sed -n 's/\r//; /last 16 events of session boot/,$ s/.*stackring: //p' "$kernel/console" >dump
		same "$(grep -cE '^[0-9]+\.[0-9]{6} \[00[01]\] bash [0-9]+: sr_test:sr_test_event$' dump)" 15
		same "$(grep -c '^    sr_test_inner+0x' dump) $(matches '^    sr_test_nmi+0x' dump)" "15 $([ "$kernel" = arm64 ] && echo 0 || echo 1)"
		grep -A1 -F 'marker: last\ewords' dump | grep vfs_write
		same "$(matches -E 'BUG|WARNING|Oops' "$kernel/console")" 0
	done
}
