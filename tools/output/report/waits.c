// SPDX-License-Identifier: GPL-2.0-only
/* The time that threads spent blocked. */
#include "tools/analysis/sched/waits.h"
#include "tools/output/report/report.h"

static void print_unseen_and_idle(const struct analysis *analysis, FILE *out)
{
	const struct waits *waits = waits_of(analysis);

	if (waits->uncertain)
		fprintf(out, "%" PRIu64 " more are uncertain and left out: their ends were not "
			"seen.%s\n", waits->uncertain, why_unseen(&analysis->profile));
	if (waits->unbegun)
		fprintf(out, "%" PRIu64 " had begun before the recording, and count from its "
			"start.\n", waits->unbegun);
	if (!analysis->input->events)
		fputs(HUNG_ADVICE "\n", out);
	if (waits->idle_count)
		fprintf(out, "%s in %" PRIu64 " more are left out: "
			"they are kernel threads that waited for work. --idle adds them.\n",
			human_time(waits->idle_ns), waits->idle_count);
}

static void json_waits(struct json *json, const struct analysis *analysis)
{
	json_uint(json, "idle", waits_of(analysis)->idle_ns);
	json_uint(json, "uncertain", waits_of(analysis)->uncertain);
	json_uint(json, "unbegun", waits_of(analysis)->unbegun);
}

static const struct row_style wait_rows = {
	.noun = "waits",
	.weight = "off-cpu",
	.total = "blocked",
	.heading = "BLOCKED",
	.hides_event = true,
	.print_left_out = print_unseen_and_idle,
	.json_totals = json_waits,
};

static bool is_purpose(const struct input *input)
{
	return presets_have(input->merge.presets, OFF_CPU_PRESET) ||
	       presets_have(input->merge.presets, TIMELINE_PRESET);
}

const struct report_kind waits_report = {
	.analysis = &waits_analysis,
	.top = 5,
	.is_purpose = is_purpose,
	.rank = 1,
	.print = report_brief,
	.print_json = json_rows,
	.rows = &wait_rows,
};
