# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The commands that the manual shows after a root prompt, in a block marked "console"; its links; and the options in the help.

# A page starts as the tour does, in a folder that has the program and the drivers that it speaks of.
begin_page() {
	mkdir /tmp/page
	cd /tmp/page || exit
	eval "$(grep '^cp ' "$TOP/docs/tour.md")"
}

end_page() {
	local module

	for module in sr_sensor sr_faulty; do
		[ ! -e /sys/module/$module ] || rmmod $module
	done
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
	shown && /^[a-z]+: (ERROR|.*error: )/ { fails = 1 }' "$1"
}

guest_the_manuals_commands_run() {
	local page here=$PWD

	for page in "$TOP"/README.md "$TOP"/docs/*.md; do
		commands_of "$page" >"$here/script"
		[ -s "$here/script" ] || continue
		begin_page
		bash -ex "$here/script" >"$here/${page##*/}.out"
		end_page
	done
	grep 'ERANGE  sensor_find_divider' "$here/drivers.md.out"
	grep 'waited for timer' "$here/README.md.out"
	grep 'marker: about to test' "$here/flight-recorder.md.out"
}

host_the_manuals_links_lead_somewhere() {
	local page link file

	for page in "$TOP"/README.md "$TOP"/docs/*.md; do
		while read -r link; do
			file=$([[ $link == '#'* ]] && echo "$page" || echo "${page%/*}/${link%#*}")
			[ -e "$file" ] || fail "$page: no $link"
			[[ $link != *'#'* ]] || grep -qxF -- "${link#*#}" <(sed -nE "/^#+ /{ s/^#+ //; s/[^-[:alnum:] _]//g; s/ /-/g; s/.*/\L&/p }" "$file") ||
				fail "$page: no $link"
		done < <(sed -E 's/\]\(([^):]+)\)/\n>>\1\n/g' "$page" | sed -n 's/^>>//p')
		[[ $page == */README.md ]] || grep -qF "(docs/${page##*/}" "$TOP/README.md" || fail "the README does not lead to $page"
	done
}

# The long forms of those that the help gives by their letters, and perf's, are left out.
host_every_option_is_in_the_help_the_man_page_and_the_completion() {
	local option command

	"$TOP/packaging/man" "$BUILT/stackring" | sed 's/\\-/-/g' >page
	# shellcheck source=packaging/completion.bash
	. "$TOP/packaging/completion.bash"
	for command in $(stackring --help | awk '/^  [a-z]/ { print $1 }'); do
		COMP_LINE="stackring $command -" COMP_WORDBREAKS=' :'
		COMP_POINT=${#COMP_LINE}
		# It is no failure that a command has no options.
		trap - ERR
		_stackring "$BUILT/stackring" || true
		printf '%s\n' "${COMPREPLY[@]}"
	done >completed
	while read -r option; do
		grep -qE -- "--$option\b" page || fail "the help lacks --$option"
		grep -qx -- "--$option" completed || fail "--$option is not completed"
	done < <(grep -hoE '\{ "[-a-z]+", [a-z]+_argument, NULL, (OPT_|.[fj].)' "$TOP"/tools/cli/*.[ch] | cut -d'"' -f2 | sort -u)
}
