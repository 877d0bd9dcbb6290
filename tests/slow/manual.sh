# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The commands that the manual shows after a root prompt, in a block marked "console".
# needs: 6.12

# A page starts as the tour does, in a folder that has the program and the drivers that it speaks of.
begin_page() {
	mkdir /tmp/page
	cd /tmp/page || exit
	eval "$(grep '^cp ' "$TOP/docs/tour.md")"
}

end_page() {
	local module

	for module in sr_sensor sr_faulty sr_deferrer; do
		[ ! -e /sys/module/$module ] || rmmod $module
	done
	[ ! -e /sys/class/net/near ] || ip link delete near
	cd /
	rm -r /tmp/page
}

# commands_of PAGE: as a script. A command must fail if its output speaks of an error, and succeed otherwise.
commands_of() {
	awk 'function flush() {
		if (command != "") printf fails ? "if { %s\n}; then exit 1; fi\n" : "%s\n", command
		command = ""; fails = 0
	}
	/^```/ { flush(); shown = /console/; plain = /^```sh/ }
	plain && /^stackring / && !/ (node|java) / { print }
	shown && /^# / { flush(); command = substr($0, 3) }
	shown && /^(Error: |[a-z]+: (ERROR|.*error[:.]))/ { fails = 1 }' "$1"
}

guest_the_manuals_commands_run() {
	local page answer here=$PWD

	for page in "$TOP"/README.md "$TOP"/docs/*.md; do
		commands_of "$page" >"$here/script"
		[ -s "$here/script" ] || continue
		begin_page
		bash -ex "$here/script" >"$here/${page##*/}.out"
		end_page
	done
	grep 'ERANGE  sensor_find_divider' "$here/drivers.md.out"
	grep 'mount() = EINVAL began in xfs_uuid_mount' "$here/drivers.md.out"
	grep 'py::Shop.pay' "$here/tour.md.out"
	for answer in '/etc/shop.conf  ENOENT' '% +sh  sleep' NO_SOCKET 'pthread_mutex_lock .* write_ledger' '^8\.. MiB in' wait_for_partner; do
		grep -E "$answer" "$here/cookbook.md.out"
	done
	grep 'queued as a timer by sh' "$here/causes.md.out"
	grep 'On its critical path' "$here/critical-path.md.out"
	grep 'nap_briefly' "$here/symbols.md.out"
	grep 'waited for timer' "$here/README.md.out"
	grep 'marker: about to test' "$here/flight-recorder.md.out"
}
