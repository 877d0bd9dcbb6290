# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Paths and messages shared by the scripts that fetch and boot test kernels.

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE=${STACKRING_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/stackring}
export TOP CACHE

say() {
	printf '%s\n' "$*" >&2
}

die() {
	say "${0##*/}: $*"
	exit 1
}
