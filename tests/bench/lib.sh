# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the parts of the benchmark share. Each prints its figures for tests/bench/judge.
# shellcheck source=tests/vm/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../vm/common.sh"

PATH=$TOP/build:$PATH
section=''
shopt -s inherit_errexit

# figure ROW COLUMN VALUE: of the table in docs/benchmark.md whose heading is $section.
figure() {
	printf '%s\t' "$section" "$1" "$2"
	echo "$3"
}

# prepare KERNEL TARGET...: parts that run at once take turns to build.
prepare() {
	mkdir -p "$TOP/build/bench"
	flock "$TOP/build/bench/lock" "$TOP/tests/vm/prepare" "$@" >&2
}

# run_guest KERNEL NAME JOB BOOT-OPTION...: in a new folder, which becomes the current one.
run_guest() {
	local out=$TOP/build/bench/$1-$2

	rm -rf "$out"
	mkdir -p "$out"
	cd "$out" || exit
	"$TOP/tests/vm/boot" "$1" "${@:4}" --timeout 3600 --out "$out" --job "$3" >&2 || die "see $out/output"
}

# info TRACE JQ-FILTER
info() {
	stackring info --json "$1" | jq "$2"
}

median() {
	sort -n "$1" | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
}

# doubtful TRACE [COPIES-TOO]: the % of its events whose stacks are flagged.
doubtful() {
	stackring export --format jsonl "$1" | awk -v copies="$(info "$1" "${2:+.stats.user_copied + }0")" '
		!/"flags": \[\]/ { flagged++ } END { printf "%.1f", 100 * (flagged + copies) / NR }'
}
