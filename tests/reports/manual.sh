# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The manual's links, the options in the help, and the page that the benchmark is held to.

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

# An option with no help is hidden. Those only refuse a habit from perf, or bear with it.
host_every_option_is_in_the_man_page_and_the_completion() {
	local option command count=0

	"$TOP/packaging/man" "$BUILT/stackring" | sed 's/\\-/-/g' >page
	# shellcheck source=packaging/completion.bash
	. "$TOP/packaging/completion.bash"
	completes() {
		COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDBREAKS=' :' COMPREPLY=()
		_stackring "$BUILT/stackring"
		echo "${COMPREPLY[*]}"
	}
	# It is no failure that a command has no options.
	trap - ERR
	for command in $(stackring --help | awk '/^  [a-z]/ { print $1 }'); do
		completes "stackring $command name -" || true
	done | tr ' ' '\n' >completed
	while read -r option; do
		grep -qE -- "--$option\b" page || fail "the help lacks --$option"
		grep -qx -- "--$option" completed || fail "--$option is not completed"
		count=$((count + 1))
	done < <(grep -rlE 'struct option_spec' "$TOP/tools" | xargs grep -hoP '\.name = "\K[-a-z]+(?=", \.(?!extensions|letter = .[tu].))' | sort -u)
	[ $count -gt 50 ] || fail "only $count options were found"
	same "$(completes 'stackring record --unwind d') $(completes 'stackring export --format p')" \
		'dwarf perfetto pprof'
}

host_the_benchmark_fails_only_beyond_the_noise_that_its_page_states() {
	judge() {
		printf '%s\t%s\t%s\t%s\n' "$@" >figures
		"$TOP/tests/bench/judge" page figures >&2
	}
	printf '%s\n' '## Cost' '| | one | Calls a second |' '|---|---|---|' '| **ours** | 1,000 ±3% | 500 ±10 |' '| theirs | 9 | 9 |' >page

	judge Cost ours one 1030 Cost ours 'Calls a second' 490 Cost theirs one 90
	judge Cost ours one 500 Cost ours 'Calls a second' 900
	refused 1 'FAIL  Cost, ours, one: 1031, and the page has 1,000 ±3%' judge Cost ours one 1031
	refused 1 'FAIL  Cost, ours, Calls a second: 489' judge Cost ours 'Calls a second' 489
	refused 1 'is no figure' judge Cost ours one ''
	refused 1 'has no place for 5' judge Cost others one 5
	UPDATE=1 judge Cost ours one 1020
	grep -xF '| **ours** | 1,020 ±3% | 500 ±10 |' page
}
