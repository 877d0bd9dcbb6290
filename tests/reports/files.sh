# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # jq has variables too
# The commands that need no kernel: usage, and reading trace files.

SAMPLE=$TOP/tests/formats/version-1.data

host_wrong_usage_exits_with_2_and_says_why() {
	local record=(stackring record -e sched_switch)

	refused 2 'usage: stackring COMMAND' stackring
	refused 2 'did you mean record\?' stackring recrod
	refused 2 'add -e EVENT' stackring record
	refused 2 'record does not take --nope' "${record[@]}" --nope
	refused 2 '-o needs a value' "${record[@]}" -o
	for size in 1K 63.9k 2G 99999999999999999999999T; do
		refused 2 'out of range; give a size from 64K to 1G' "${record[@]}" --buffer $size
	done
	for size in '' -1M 1e6 0x10000 4Q 1.2.3M; do
		refused 2 'is not a size' "${record[@]}" --buffer "$size"
	done
	refused 2 'from 1 to 512' "${record[@]}" --max-depth 513
	refused 2 'is not a time' "${record[@]}" -d soon
	refused 2 'choose none, kernel or user' "${record[@]}" --stacks both
	refused 2 'give only one' "${record[@]}" -a -p 1
	refused 2 'add --format' stackring export "$SAMPLE" -o out.xyz
	stackring record --help | grep -e --max-depth
}

# Each is followed by a wrong option, which is reached only if the value was taken.
host_sizes_and_times_take_their_usual_spellings() {
	for size in 64K 64k 65536 4MiB 4mb '4 M' 0.5G 1GiB; do
		refused 2 'does not take --then' stackring record --buffer "$size" --then
	done
	for time in 100us 5MS 1.5s 2 2m 2min 1H; do
		refused 2 'does not take --then' stackring record -d "$time" --then
	done
}

# Beside each sample is what the release that wrote it read there. JSON may gain keys.
host_every_released_format_reads_as_it_did() {
	local sample count=0
	local kept='all($old | paths(scalars); . as $path | ($old | getpath($path)) == ($new | getpath($path)))'

	for sample in "$TOP"/tests/formats/*.data; do
		stackring export "$sample" -o read.jsonl
		stackring info --json "$sample" >read.info
		for form in jsonl info; do
			jq -ne --slurpfile old "${sample%.data}.$form" --slurpfile new read.$form \
				"(\$old | length) == (\$new | length) and $kept"
		done
		stackring script "$sample" | grep -P '^\t' | LC_ALL=C sort -u | diff "${sample%.data}.frames" -
		count=$((count + 1))
	done
	same $count 5
}

# One called getpgid with each number below 200. In the other, each of four threads made 1,000 calls.
host_version_3_traces_open_with_their_repeats_and_totals() {
	local sample=${SAMPLE%1.data}3

	holds "$sample.data" 'map(.fields.pid) == [range(200)]'
	same "$(info "$sample.totals" '[.events, .lost, .complete, .format_version]')" '[4000,0,true,3]'
	answer "$sample.totals" '.rows | all(.user[0] == "gamma_") and (group_by(.by) | map(map(.count) | add)) == [range(4) | 1000]' --by tid
}

# Its C++ names are stored mangled, and most of its stacks as branches of others.
host_a_version_2_trace_opens_whole() {
	local sample=${SAMPLE%1.data}2.data

	same "$(info "$sample" '[.events, .lost, .complete, .format_version]')" '[8,0,true,2]'
	unpack_trace "$sample" | grep -ac _ZN6shapes3BoxIiE4open
	same "$(query "$sample" 'map(.user[0]) | .[:3]')" '["shapes::Box<int>::open","core::fmt::write","mycrate::foo::bar"]'
	same "$(query "$sample" '.[4].user')" \
		'["other_plugin","call_plugin","main","libc.so.6+0x2724a","__libc_start_main","_start"]'
}

host_a_file_that_is_not_a_trace_is_named_as_such() {
	: >empty
	printf 'PERFILE2%64s' '' >perf.data
	{ head -c 8 "$SAMPLE" && printf '\x63\0\0\0\0\0\0\0'; } >newer
	for command in info script report export; do
		refused 1 'no file stackring.data; .*stackring record' stackring $command
		refused 1 'is not a stackring trace' stackring $command /etc/passwd
	done
	refused 1 'is empty' stackring info empty
	refused 1 'is a directory' stackring info .
	refused 1 'perf report' stackring info perf.data
	refused 1 'format version 99.*newer stackring' stackring info newer
}

host_a_cut_trace_says_so() {
	head -c -1 "$SAMPLE" >short
	refused 0 'cut short' stackring info short
	same "$(info short .complete)" false
}

host_a_trace_cut_or_damaged_at_any_byte_gives_its_intact_events() {
	file-test cut 2>warnings
	same "$(grep -c 'is cut short' warnings)" "$(wc -l <warnings)"
	file-test damaged 2>warnings
	grep -m1 'is damaged in 1 place' warnings
}

# Not the sanitizers' build, which needs terabytes of addresses.
host_absurd_sizes_are_refused_under_a_memory_cap() {
	ulimit -v 1048576 -t 20
	file-test absurd
	refused 1 'unpacks to more names and stacks than any trace' "$BUILT/stackring" info strings
	refused 1 'unpacks to more names and stacks than any trace' "$BUILT/stackring" report stacks
	refused 1 'unpacks to more names and stacks than any trace' "$BUILT/stackring" report branches
	refused 1 'full of false block headers' "$BUILT/stackring" info headers
	for file in block item cpu; do
		refused 0 'is damaged' "$BUILT/stackring" export $file --format ctf -o $file.ctf
	done
}

host_a_glob_or_a_list_past_its_limit_is_refused() {
	local glob

	glob=$(printf '*a%.0s' {1..30000})
	for option in --comm --event --through; do
		refused 2 'limit is 256' stackring report "$SAMPLE" $option "$glob"
	done
	refused 2 'limit is 256' stackring report "$SAMPLE" --where "comm ~ \"${glob:0:300}\""
	refused 2 'limit is 256' stackring record -e "$glob"
	refused 2 'limit is 256' stackring list "$glob"
	refused 2 '256 may be globs' stackring report "$SAMPLE" --comm "$(seq -s, -f '*%g' 257)"
	refused 2 'up to 8192 items' stackring report "$SAMPLE" --comm "$(seq -s, 8193)"
	stackring report "$SAMPLE" --event "*,${glob:0:256}" | grep '^101 events'
}

# Either of the first two keeps libiberty busy for years.
host_the_demanglers_work_is_bounded() {
	local slow=_Z1fIDp1BI1A long

	for k in 1 2 3 4 5 6 7 8 9 {A..Z}; do
		slow+=S0_IS${k}_S${k}_E
	done
	long=_Z5000$(printf 'a%.0s' {1..5000})v
	for symbol in "${slow}EEvv" _RNvMINvC1a1bFGzzzzzzzzzz_EuEu1c "$long"; do
		file-test symbol "$symbol"
		timeout 100 stackring export trace | grep -F "$symbol"
	done
	file-test symbol _ZN6shapes3BoxIiE4openEv
	stackring export trace | grep -F 'shapes::Box<int>::open'
}

host_export_reports_a_failed_write() {
	refused 1 'cannot write /dev/full' stackring export "$SAMPLE" --format jsonl -o /dev/full
}

host_a_stale_id_is_an_error_and_the_empty_string_never_is() {
	refused 1 'stale id' model-test
}
