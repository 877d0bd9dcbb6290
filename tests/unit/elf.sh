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

# name_at FILE ORIGINAL SYMBOL: our name for the code that the unstripped ORIGINAL has there.
name_at() {
	objdump -d "$2" | awk -v label="<$3>:" '$2 == label { print $1 }' | elf-test names "$1" | cut -d' ' -f2
}

host_a_stripped_file_is_named_from_all_that_it_has_left() {
	local tower=(gcc -O2 -fno-inline -fno-toplevel-reorder -D_GNU_SOURCE "$TOP/tests/programs/tower.c")

	"${tower[@]}" -o whole
	objcopy --only-keep-debug whole mini
	xz mini
	objcopy --strip-all whole stripped
	objcopy --add-section .gnu_debugdata=mini.xz stripped packed
	same "$(name_at stripped whole storey) $(name_at packed whole storey)" '- storey'

	for flags in -Wl,-z,lazy -Wl,-z,now '-fcf-protection -Wl,-z,ibtplt' -fuse-ld=lld -fuse-ld=gold; do
		# shellcheck disable=SC2086
		"${tower[@]}" $flags -o linked
		same "$(name_at linked linked getppid@plt)" getppid@plt
	done

	for style in gnu sysv; do
		"${tower[@]}" -shared -fPIC -DLIBRARY -Wl,--hash-style=$style -o library
		cp library headless
		# Where its section headers are, and how many.
		perl -e 'open F, "+<headless"; seek F, 40, 0; print F "\0" x 8; seek F, 60, 0; print F "\0" x 4'
		same "$(name_at headless library base)" base
	done
}
