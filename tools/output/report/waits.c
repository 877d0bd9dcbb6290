// SPDX-License-Identifier: GPL-2.0-only
/* The time that threads spent blocked. */
#include "tools/analysis/sched/waits.h"
#include "tools/output/report/report.h"

static void print_idle(const struct analysis *analysis, FILE *out)
{
	const struct waits *waits = waits_of(analysis);

	if (waits->idle_count)
		fprintf(out, "%s in %" PRIu64 " more are left out: "
			"they are kernel threads that waited for work. --idle adds them.\n",
			human_time(waits->idle_ns), waits->idle_count);
}

static void json_idle(struct json *json, const struct analysis *analysis)
{
	json_uint(json, "idle", waits_of(analysis)->idle_ns);
}

static const struct row_style wait_rows = {
	.noun = "waits",
	.weight = "off-cpu",
	.total = "blocked",
	.heading = "BLOCKED",
	.hides_event = true,
	.print_left_out = print_idle,
	.json_totals = json_idle,
};

const struct report_kind waits_report = {
	.analysis = &waits_analysis,
	.top = 5,
	.print = report_brief,
	.print_json = json_rows,
	.rows = &wait_rows,
};
