# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # jq has variables too
# The page, in a browser, against the reports that the tool prints. In story.data, app's child naps
# for 200 ms and sleeps for 300, while app waits for it.

STORY=$TOP/tests/reports/traces/story.data
JQ_TIMES='def ns: capture("(?<n>[-+0-9.]+) (?<unit>[mµn]?)s") | (.n | ltrimstr("+") | tonumber) * {"": 1e9, m: 1e6, "µ": 1e3, n: 1}[.unit];
	def near($it; $slack): (. - $it | fabs) <= $slack;'

host_a_page_has_each_report_and_its_selection_filters_them() {
	local report

	stackring export "$STORY" -o page.html
	drive page.html selections --screenshot="$PWD/light.png" >seen
	same "$(jq -c '.reports | map(.name)' seen)" '["latency","off-cpu","critical-path"]'
	for report in latency off-cpu critical-path; do
		diff <(jq -r ".reports[] | select(.name == \"$report\").text" seen) <(stackring report "$STORY" --$report)
		stackring report "$STORY" --$report --json >$report
		jq -e --slurpfile tool $report "$JQ_TIMES"' .reports[] | select(.name == "'$report'").total | ns | near($tool[0].weight; $tool[0].weight / 200)' seen
	done
	stackring report "$STORY" --latency --by tid --json --top 0 >threads
	jq -e --slurpfile tool threads "$JQ_TIMES"' (.threads | length) == 2 and all(.threads[]; . as [$name, $total] |
		$total | ns | near($tool[0].rows | map(select("app \(.by.tid)" == $name).weight) | add; 1e6))' seen
	jq -e "$JQ_TIMES"' .reports[0].rows[0] | .[2] == "2" and (.[3] | ns | near(5e8; 1e7)) and (.[4] | startswith("read "))' seen

	# Only keys were used for these.
	jq -e '(.cursor | endswith("main [user]")) and .zoomed and (.callers | map(.[-1])) == ["[u] libc.so.6+0x271d0"] and
		(.callees[:3] | map(.[-1])) == ["[u] wait_for_child", "[u] usleep", "[u] nap_briefly"]' seen
	jq -e "$JQ_TIMES"' (.narrow[1] - .narrow[0]) as $step | $step > 0 and .whole == .reports[0].total and
		(.moved[0] | near(input.narrow[1]; 0.001)) and (.moved[1] - .moved[0] | near(2 * $step; 0.001))' seen seen

	# Both threads are in a call throughout the later one, and by then the nap is over.
	jq -e "$JQ_TIMES"' (.late | (.to - .from) as $long | .total | ns | near(2e9 * $long; 5e6)) and
		(.changes | map({(.[-1]): .[0]}) | add | (.["[u] nap_briefly"] | ns) < -1e8 and (.["[u] usleep"] | ns) > 1e8)' seen

	drive page.html selections --blink-settings=preferredColorScheme=0 --screenshot="$PWD/dark.png" >dark
	same "$(jq -r .ground seen dark | xargs)" 'rgb(255, 255, 255) rgb(23, 24, 26)'
}

host_names_stay_text_in_a_page() {
	local hostile='<img src=x onerror=alert(1)></script><!--'

	stackring export "$TOP/tests/reports/traces/awkward.data" -o page.html
	drive page.html selections >plain
	jq -e '.threads | map(.[0] | sub(" [0-9]+$"; "")) | index("\\x1b[31mred") and index("q\"b\\s")' plain
	same "$(sed -n '/^<script type=/,/<\/script>/p' page.html | tr -dc '<')" '<<'
	sed -e "s|gamma_|${hostile//</\\\\u003c}|; s|größe|${hostile//</\\\\u003c}|" page.html >hostile.html
	drive hostile.html selections >seen
	jq -e --arg name "$hostile" '(.threads | any(.[0] | startswith($name))) and .elements == input.elements' seen plain
}

host_a_firefox_profile_has_the_reports_weights() {
	stackring export "$STORY" --off-cpu --format firefox -o profile.json
	answer "$STORY" "$(jq '[.threads[].samples.weight[]] | add * 1e6 / 2' profile.json) - .weight | fabs < 1" --off-cpu
	jq -e '.threads | length == 3 and all(.samples | .weightType == "tracing-ms" and .time == (.time | sort))' profile.json
	refused 1 'no empty profile' stackring export "$STORY" --format firefox --comm nobody -o none.json
}
