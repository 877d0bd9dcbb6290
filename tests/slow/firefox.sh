# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # jq has variables too
# The Firefox Profiler's own code reads the export.

profiler() {
	PROFILER_CLI_SESSION_DIR=$sessions "$folder/root/bin/node" "$folder"/node_modules/@firefox-devtools/profiler-cli/dist/profiler-cli.js "$@"
}

# functions_of TRACE OPTION...: the profiler's list of them, as it first opens.
functions_of() {
	stackring export "$TOP/tests/reports/traces/$1.data" --format firefox -o profile.json "${@:2}"
	profiler load profile.json >&2
	profiler thread functions --json --limit 1000
	profiler stop >&2
}

host_the_firefox_profiler_gives_each_function_its_share() {
	folder=$("$TOP/tests/vm/kernel" profiler)
	sessions=$(mktemp -d)
	trap 'profiler stop --all; rm -r "$sessions"' EXIT
	for question in 'waits wait_for_child --off-cpu' 'memory allocate_much --weight=bytes_alloc' 'cpu spin --weight=count' 'story usleep --critical-path'; do
		read -r trace name option <<<"$question"
		functions_of "$trace" "$option" >"$trace.json"
		answer "$TOP/tests/reports/traces/$trace.data" \
			"100 * (.rows | map(select(.user | index(\"$name\")).weight) | add) / .weight | . > 20 and (. -
			$(jq --arg name "$name" '.functions[] | select(.name == $name).totalPercentage' "$trace.json") | fabs) < 0.1" "$option"
	done
}
