# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Lines against addr2line, and names and flags where there is little to go by.
# needs: x86 6.12

guest_lines_are_addr2lines_and_no_name_is_made_up() {
	stackring record -o trace -e sys_enter_getppid -- sh -c 'inlined-plain; inlined-split; inlined-lto; habits fiber'
	stackring record -o musl -e sys_enter_nanosleep,sys_enter_clock_nanosleep -- sleep-musl
}

host_lines_are_addr2lines_and_no_name_is_made_up() {
	local way program

	for way in plain split lto; do
		program=$BUILT/tests/inlined-$way
		# addr2line cannot read split DWARF, so that is held against the same code built plainly.
		# With LTO it has no name for the innermost file.
		objdump -d "${program/split/plain}" | grep -A1 'call.*<getppid' | grep -v -e getppid -e '^--' |
			while read -r address _; do
				addr2line -ifse "${program/split/plain}" "$(printf %x $((0x${address%:} - 1)))" |
					sed 's/ (disc.*//; s/<artificial>/inlined.c/' | xargs
			done | sort -u >expected
		[ "$(matches '^ask .* ask_twice .* survey ' expected)" = 2 ] || fail "nothing was inlined: $(cat expected)"
		stackring report trace --lines --stacks --top 0 --comm inlined-$way |
			awk '/getppid  /  { printf "\n"; done = 0 } /inlined\.c:/ && !done {
				match($0, /inlined\.c:[0-9]+/); printf "%s %s ", $2, substr($0, RSTART, RLENGTH); done = $2 ~ /^(main|survey)$/ }' |
			sed 's/ $//; /^$/d' | sort -u | diff - expected
	done
	# In a stripped musl, the last symbol before its system calls' stubs is memset, which has no size.
	holds musl 'length == 1 and (.[0].user[0] | test("^libc.so\\+0x"))'
	holds trace 'map(select(.comm == "habits")) | length == 5 and all(.user[1] == "in_fiber" and (.user | length) == 3 and .flags == [])'
}
