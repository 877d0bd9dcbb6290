# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016,SC2153 # jq has variables too; tests/run sets $SEED
# Reports, against the truth about a made-up machine; see tests/unit/simulate.c. Each call, sleep and
# allocation there has a stack of its own, so a row that pairs the wrong two events cannot hide in a sum.

CALLS='.kind == "syscall" or .kind == "function"'
TRUTH='def table: map({key: (.name // .kernel[0]), value: .weight}) | from_entries;
	def truth(chosen): $truth[0].facts | map(select(chosen)) | table;
	def is_part_of($all): to_entries | all($all[.key] == .value);
	def says_so: .uncertain > 0 or .caveats != [];'

# against_truth FILTER FILE...: the filter must give true of that JSON.
against_truth() {
	jq -e --slurpfile truth truth.json "$TRUTH $1" "${@:2}" >/dev/null || fail "not true with seed $seed: $1"
}

# reported FILTER ARGUMENT...
reported() {
	stackring report --json --top 0 "${@:2}" >answer.json
	against_truth "$1" answer.json
}

for_each_report() {
	"$1" "$CALLS" --latency=syscalls,func:f*
	"$1" '.kind == "sleep"' --off-cpu
	"$1" '.kind == "leak"' --leaks
}

for_each_world() {
	for seed in $(seq "$SEED" $((SEED + $(size 2 60)))); do
		simulate "$seed" 4000 >truth.json
		against_truth '.migrations > 20 and .execs > 0 and .reused > 10' truth.json
		"$@"
	done
}

is_exact() {
	for files in whole 'part.3 part.1 part.5 part.2 part.4'; do
		# shellcheck disable=SC2086
		reported "(.rows | length > 5 and table == truth($1)) and (says_so | not)" $files "$2"
	done
}

adds_up() {
	for_each_report is_exact
	reported 'def sums: group_by(.comm) | map([.[0].comm, (map(.weight) | add)]);
		(.rows | map(.comm = .by.comm) | sums) == ($truth[0].facts | map(select(.kind == "wait")) | sums)' whole --latency runq --by comm
	for functions in 'func:f*' func:f2,func:f0,func:f1; do
		stackring export whole --weight latency --latency="syscalls,$functions" |
			sed -E 's/.*(fact[0-9]+)[^ ]* ([0-9]+)$/{"name": "\1", "weight": \2}/' >self.json
		against_truth "table == (\$truth[0].facts | map(select($CALLS) | .weight = .self) | table)" -s self.json
		reported '(.rows | table) == truth(.kind == "function")' whole --latency="$functions"
	done
	against_truth "table == truth($CALLS)" -s live-calls.json
	against_truth 'table == truth(.kind == "sleep")' -s live-sleeps.json
}

host_every_report_of_a_whole_trace_is_the_truth() {
	for_each_world adds_up
}

is_true_or_uncertain() {
	local missing=$((seed % 3 + 2)) kept=(part.*)

	unset "kept[$((missing - 1))]"
	# Gaps that all came early may leave nothing in doubt, and then the answer must be whole.
	reported "(.rows | table | is_part_of(truth($1))) and .lost > 0 and (says_so or (.rows | table) == truth($1))" lossy "$2"
	reported "(.rows | length > 3 and (table | is_part_of(truth($1)))) and (.caveats[0] | test(\"file $missing .* missing\"))" \
		"${kept[@]}" "$2"
	reported "(.rows | length > 1 and table == truth(($1) and .cpu == 0)) and .uncertain == 0 and (.caveats[0] | test(\"-C 0\"))" chosen "$2"
}

loses_some() {
	for_each_report is_true_or_uncertain
	reported '.caveats | any(test("uncertain"))' partial --latency syscalls
	reported '.caveats | any(test("uncertain"))' partial --off-cpu
	against_truth "length > 100 and (table | is_part_of(truth($CALLS)))" -s live-lossy-calls.json
	against_truth 'length > 20 and (table | is_part_of(truth(.kind == "sleep")))' -s live-lossy-sleeps.json
}

host_what_is_left_without_some_events_cpus_or_files_is_true() {
	for_each_world loses_some
}
