# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What test cases are written with. A case NAME is a function guest_NAME, which
# runs as root in a guest, or host_NAME, which runs afterwards on the host, or
# both. The two share a folder. Any command that fails, fails the case.

# shellcheck source=tests/browser.sh
. "${BASH_SOURCE[0]%/*}/browser.sh"

fail() {
	echo "FAILED: $*" >&2
	exit 1
}

# note_failure STATUS COMMAND LINE: names a command that has failed in silence. The status of a
# $(...) in an argument is thrown away, so a failure there also leaves a file for tests/case.
# A writer whose reader has seen enough has not failed.
note_failure() {
	local message="FAILED with status $1 at ${BASH_SOURCE[1]##*/}:$3: $2"

	if [ "$BASH_SUBSHELL" = 0 ]; then
		echo "$message" >&2
	elif [ "$1" != 141 ]; then
		echo "$message" >>"$FAILURES"
	fi
}

# matches GREP-ARGUMENT...: how many lines match, which may be none.
matches() {
	grep -c "$@" || [ $? = 1 ]
}

# by_machine X86 ARM64: whichever the guest is.
by_machine() {
	[[ $BUILT != */arm64 ]] && echo "$1" || echo "$2"
}

# size SHORT FULL: the first in "make test", and the second in "make torture".
size() {
	[ -n "${FULL-}" ] && echo "$2" || echo "$1"
}

# same ACTUAL EXPECTED
same() {
	[ "$1" = "$2" ] || fail "got '$1', and expected '$2'"
}

# refused STATUS PATTERN COMMAND...: it exits with STATUS, and says PATTERN on standard error.
refused() {
	local wanted=$1 pattern=$2 status=0
	shift 2
	"$@" 2>refusal >/dev/null || status=$?
	grep -qE -- "$pattern" refusal || fail "'$(cut -c-200 <<<"$*")' said: $(cat refusal)"
	same "$status" "$wanted"
}

# For filters. Since glibc 2.41 a system call that can be cancelled goes through two functions that have no symbols.
# A walk by frame pointer gets no further than those, so "innermost" takes them for the write() that they serve.
JQ_NAMED='def named: map(select(startswith("libc.so.6+") | not));
	def innermost: .user[0] | if . and startswith("libc.so.6+") then "write" else . end;'

# query FILE FILTER: jq over the array of a trace's events and gaps.
query() {
	stackring export --format jsonl "$1" | jq -sc "$JQ_NAMED $2"
}

# holds FILE FILTER: the same, and it must give true.
holds() {
	local answer

	answer=$(query "$1" "$2")
	[ "$answer" = true ] || fail "not true of $1: $2"
}

# info FILE FILTER
info() {
	stackring info --json "$1" | jq -c "$2"
}

# answer FILE FILTER OPTION...: the filter must give true on all the rows of that report.
answer() {
	stackring report "$1" --json --top 0 "${@:3}" >answer.json
	jq -e "$JQ_NAMED $2" answer.json >/dev/null || fail "not true of $1 with ${*:3}: $2"
}

# unpack_trace FILE: the items of all its blocks; see docs/trace-format.md.
unpack_trace() {
	perl -0777 -ne 'for ($at = 16; $at < length; $at += 16 + $size) {
		$size = unpack "V", substr $_, $at + 8; print substr $_, $at + 16, $size }' "$1" | zstd -dc
}

# eventually COMMAND...
eventually() {
	for _ in $(seq "300${FULL:+0}"); do
		if "$@"; then return; fi
		sleep 0.1
	done
	fail "gave up waiting for: $*"
}

has_begun_or_ended() {
	grep -qs 'press Ctrl-C' "$1" || ! kill -0 "$recorder" 2>/dev/null
}

# start_recording FILE ARGUMENT...: in the background, as $recorder.
start_recording() {
	local file=$1
	shift
	stackring record -o "$file" "$@" 2>"$file.log" &
	recorder=$!
	eventually has_begun_or_ended "$file.log"
	grep -q 'press Ctrl-C' "$file.log" || fail "$(cat "$file.log")"
}

stop_recording() {
	kill -INT "${1-$recorder}"
	wait "${1-$recorder}"
}

# use_sanitizer asan|tsan: in a guest, "stackring" is that build from here on. Any report ends it with a failure.
use_sanitizer() {
	# It leaks a path each time that it is asked where tracefs is.
	echo leak:libtracefs.so >/tmp/suppressions
	export PATH=$BUILT/$1:$PATH LSAN_OPTIONS=suppressions=/tmp/suppressions:print_suppressions=0 TSAN_OPTIONS=halt_on_error=1
}

# chains FILE [DEPTH]: the distinct user stacks of the programs that are no shell, each as one line with its flags.
chains() {
	stackring export --format jsonl "$1" | jq -r 'select(.event and (.comm | test("^(sh|bash)$") | not)) |
		(.user[:'"${2-99}"'] | map(sub("0x[0-9a-f]+$"; "0x"))) + .flags | join(" ")' | sort -u
}

# stock_kernels: those of this run that are Debian's own for x86-64, a line each; or else 6.12.
stock_kernels() {
	tr ' ' '\n' <<<"$KERNELS" | grep -xE '6\.1|6\.12|newest|rt' || echo 6.12
}

with_test_module() {
	insmod "$MODULES/tests/module/sr_test.ko"
}

# fire WAY COUNT: see tests/module/sr_test.c.
fire() {
	echo "$1 $2" >/sys/module/sr_test/parameters/fire
}

nothing_is_hooked() {
	[ -z "$(cat /sys/kernel/tracing/enabled_functions)" ]
}

with_faulty_driver() {
	insmod "$MODULES/tests/module/sr_faulty.ko"
	export FAULTY=/sys/module/sr_faulty/parameters
}

# It is 64 MiB of memory, behind a delay of 300 ms for reads of its second half.
with_slow_disk() {
	modprobe -a loop dm_mod dm_delay
	truncate -s 64M /tmp/disk
	loop=$(losetup -f --show /tmp/disk)
	# A request completes on the CPU that did its work, whichever caches the CPUs share.
	echo 0 >"/sys/block/${loop#/dev/}/queue/rq_affinity"
	printf '0 65536 linear %s 0\n65536 65536 delay %s 65536 300 %s 65536 0\n' "$loop" "$loop" "$loop" | dmsetup create slow --noudevsync
	trap 'dmsetup remove slow --noudevsync; losetup -d $loop; rm /tmp/disk' EXIT
}

# in_perfetto FILE SQL...: the rows that Perfetto's trace processor gives for an export.
in_perfetto() {
	"$TOP/build/tests/trace-processor" "$("$TOP/tests/vm/kernel" perfetto)/libtest_trace_processor.so" "$@"
}

flamegraph_total() {
	perl /usr/share/perl5/Devel/NYTProf/flamegraph.pl | grep -o '<title>all ([0-9,]*' | tr -dc 0-9
}

pprof() {
	go tool pprof -symbolize=none "$@"
}

# drive PAGE [flame-graph|selections [ARGUMENT...]]: uses it as tests/programs/drive-*.js does, and prints what was seen as JSON.
drive() {
	{ cat "$1" && echo '<script>' && cat "$TOP/tests/programs/drive-${2-flame-graph}.js" && echo '</script>'; } >driven.html
	browse driven.html --dump-dom "${@:3}" | sed -n 's|&lt;|<|g; s|&gt;|>|g; s|^<title>\({.*\)</title>.*|\1|p'
}

no_draft_is_left() {
	same "$(find . -name '.stackring-*')" ''
}

# is_learnt COMM COMMAND...: the history h has a whole stack for the last event of a run of it.
is_learnt() {
	stackring clear h
	"${@:2}"
	stackring snapshot h -o learnt 2>/dev/null
	stackring export --format jsonl learnt | grep "\"$1\"" | grep -v '"user": \[\]' | tail -n 1 | grep -q '"_start"], "flags": \[\]'
}
