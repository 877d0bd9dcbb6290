# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For the tests, the benchmark and the README's picture.

# browse PAGE ARGUMENT...: headless Chromium, which starts as root only without its sandbox.
browse() {
	local page=$1 as_root=()
	shift
	[ "$(id -u)" != 0 ] || as_root=(--no-sandbox)
	chromium "${as_root[@]}" --headless --disable-gpu --disable-quic --no-first-run \
		--disable-background-networking --disable-component-update --disable-sync \
		--user-data-dir="$PWD/browser" --window-size=1200,640 "$@" "file://$PWD/$page" 2>browser.log
	rm -rf browser
}
