# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Our readers of unwind data and of symbols, on real files, against libdw and binutils.

library() {
	realpath "$(gcc -print-file-name="$1")"
}

host_every_compiled_rule_is_libdws() {
	local llvm

	llvm=$(ldd "$(command -v clang)" | awk '/libLLVM/ { print $3 }')
	gcc -O2 -static -D_GNU_SOURCE -pthread -o static "$TOP/tests/programs/frameless.c" 2>linker.log
	for file in static "$(library libc.so.6)" /lib64/ld-linux-x86-64.so.2 "$(library libstdc++.so.6)" \
		"$(library libcrypto.so)" /usr/bin/python3 ${FULL:+"$llvm" "$(gcc -print-prog-name=cc1)"}; do
		elf-test rules "$file"
	done >kinds
	cat kinds
	# Between them they have every kind but the first, which is for a file with no unwind data.
	same "$(awk '{ for (i = 1; i <= NF; i++) sum[i] += $i } END { for (i = 1; i <= NF; i++) printf "%d", (sum[i] > 0) }' kinds)" \
		0111111111
}

host_every_function_is_found_where_nm_has_it() {
	local file

	for file in "$(library libc.so.6)" "$(gcc -print-prog-name=cc1)"; do
		nm -DS --defined-only --without-symbol-versions "$file" | awk 'NF == 4 && $3 ~ /[TWi]/' | sed 's/^0*//' >functions
		[ "$(wc -l <functions)" -gt 2000 ] || fail "too few functions"
		# Its first byte and its last.
		perl -ane 'printf "%x\n%x\n", hex $F[0], hex($F[0]) + hex($F[1]) - 1' functions | elf-test names "$file" >found
		diff <(cut -d' ' -f1 found) <(awk '{ print $1; print $1 }' functions)
		same "$(comm -23 <(sort -u found) <(cut -d' ' -f1,4 functions | sort -u))" ''
	done
}

host_a_file_that_is_spoilt_while_it_is_read_does_no_harm() {
	for round in $(seq "$(size 3 100)"); do
		elf-test spoilt "$(library libc.so.6)" $((SEED * 1000 + round))
	done
}
