# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the benchmarks' reports share.
# shellcheck source=tests/vm/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../vm/common.sh"

PATH=$TOP/build:$PATH
missed=0

# target WHAT VALUE LIMIT
target() {
	local verdict=met

	[ -n "$2" ] || die "no figure for: $1"
	awk "BEGIN { exit !($2 <= $3) }" || { verdict=MISSED && missed=$((missed + 1)); }
	printf '  %-58s %7s <= %-7s %s\n' "$@" $verdict
}

conclude() {
	[ $missed = 0 ] || die "$missed targets were missed"
}
