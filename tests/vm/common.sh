# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Paths and messages shared by the scripts that fetch and boot test kernels.

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE=${STACKRING_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/stackring}
export TOP CACHE

# Where this machine's own kernel and its os-release are. The tests give another.
HOST_ROOT=${STACKRING_HOST_ROOT-}

os_release() {
	sed -n "s/^$1=//p" "$HOST_ROOT/etc/os-release" 2>/dev/null | tr -d '"'
}

# 12 or 13, on a Debian whose packages the test kernels come from; or else nothing.
debian_release() {
	[[ $(os_release ID) != debian ]] || ! command -v apt-get >/dev/null || os_release VERSION_ID | grep -xE '12|13' || true
}

# unpacked FILE: a kernel's module, which may be compressed.
unpacked() {
	case $1 in
	*.xz) xz -dc "$1" ;;
	*.zst) zstd -qdc "$1" ;;
	*.gz) gzip -dc "$1" ;;
	*) cat "$1" ;;
	esac
}

# with_ccache COMMAND...: its compilers reuse what they have compiled before.
with_ccache() {
	PATH=/usr/lib/ccache:$PATH CCACHE_DIR=$CACHE/ccache CCACHE_MAXSIZE=2G "$@"
}

say() {
	printf '%s\n' "$@" >&2
}

die() {
	say "${0##*/}: $*"
	exit 1
}
