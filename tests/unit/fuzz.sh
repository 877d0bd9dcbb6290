# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# libFuzzer on each parser: a few seeded runs, or ten minutes in "make torture".

seeds=0

# fuzz TARGET RUNS: from the inputs in corpus/. A refusal skips its clean-up, so leaks do not count.
fuzz() {
	ASAN_OPTIONS=detect_leaks=0:malloc_context_size=0 "fuzz-$1" corpus -seed="$SEED" -close_fd_mask=3 \
		-timeout=20 -rss_limit_mb=0 -malloc_limit_mb=1024 "$(size -runs="$2" -max_total_time=600)" 2>fuzz.log ||
		fail "$(grep -vE '^#[0-9]+' fuzz.log | head -n 40)"
	grep -E '^#[0-9]+\s+DONE +cov: [0-9]{2}' fuzz.log
}

# seed FORMAT...: an input for each, through printf.
seed() {
	mkdir -p corpus
	for format; do
		seeds=$((seeds + 1))
		# shellcheck disable=SC2059
		printf "$format" >"corpus/$seeds"
	done
}

host_fuzzing_trace_files_finds_nothing() {
	seed '\x80'
	cat "$TOP/tests/formats/version-1.data" >>corpus/1
	for sample in "$TOP"/tests/formats/*.{data,totals}; do
		unpack_trace "$sample" >items
		for command in {0..12}; do
			seed "\\$(printf %o "$command")"
			cat items >>"corpus/$seeds"
		done
	done
	fuzz trace 1000
}

host_fuzzing_chunks_and_records_finds_nothing() {
	local zeroes='\0\0\0\0\0\0\0\0'

	# One chunk, which has a task, a user stack with its witness, and an event.
	seed "\1\0\0\0\0\0\0\0\x68\x50\0\0\x40\0\0\0\0$zeroes$zeroes\
\x0a\0\2\0\1\0\0\0$zeroes$zeroes$zeroes$zeroes\6\0\4\x08\2\0\0\0$zeroes$zeroes\4\0\1\0\0\0\0\0\0\0\1\0\0\0\2\0"
	fuzz ring 50000
}

host_fuzzing_option_values_finds_nothing() {
	seed '\0a:b, c*' '\2001.5s' '\0031,2 3' '\4kernel,user' '\0074MiB' '\01310m'
	fuzz values 50000
}

host_fuzzing_elf_files_finds_nothing() {
	mkdir corpus
	strip -g -o corpus/library "$BUILT/tests/relay32.so"
	strip -g -o corpus/bare "$BUILT/tests/bare64"
	strip -g -o corpus/stubs "$BUILT/tests/libc-calls"
	objcopy -R '.debug_[!f]*' "$BUILT/tests/tower-debug-frame" corpus/debug-frame
	fuzz elf 20000
}

host_fuzzing_print_formats_finds_nothing() {
	seed '"%%s %%pISpc %%#05x %%*ph", __print_flags(REC->n & ~(1UL << 3), "|", { 1, "a" }), REC->a, (u8)REC->n ?: -REC->a[1] / 2, 3, &REC->n' \
		'"%%s%%c %%pS", __print_array(__get_dynamic_array(d), __get_dynamic_array_len(d) / sizeof(u32), 4), *__get_str(d), f(REC->n)'
	fuzz print-fmt 50000
}

host_fuzzing_event_layouts_finds_nothing() {
	local field='\\tfield:%s;\\toffset:%s;\\tsize:%s;\\tsigned:1;\\n'

	# shellcheck disable=SC2059
	seed "name: e\\n\\n$(printf "$field" 'long n' 8 8 'char comm[8]' 16 8 '__data_loc u32[] d' 24 4 \
		'__rel_loc char[] r' 28 4 'void * p' 8 8)\\nprint fmt: \"%%ld %%s\", REC->n, REC->comm"
	fuzz layout 50000
}

host_fuzzing_jit_maps_finds_nothing() {
	seed '\x081000 20 first\n1010 8 _ZN3fooC2Ev\r\n0x2000 10 a b'
	fuzz jit 20000
}
