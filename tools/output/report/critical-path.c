// SPDX-License-Identifier: GPL-2.0-only
/* What a command's wall time came down to. */
#include "tools/analysis/sched/critical-path.h"
#include "tools/output/report/report.h"
#include "tools/util/values.h"

static void print_unknown(const struct analysis *analysis, FILE *out)
{
	const struct critical_path *path = critical_path_of(analysis);

	if (path->unknown && analysis->profile.lost)
		fprintf(out, "%s are not known, since events were lost.%s\n",
			human_time(path->unknown), why_unseen(&analysis->profile));
}

static void print_path(const struct report *report)
{
	const struct critical_path *path = critical_path_of(report->analysis);
	const struct model *model = report->profile->model;
	const struct task *task = model_task(model, path->task);

	put_text(stdout, model_string(model, task->comm));
	printf(" %" PRIu64 "%s %s from %s%s. On its critical path:\n", task->tid,
	       path->is_part ? ", for" : " took", human_time(path->to - path->from),
	       timestamp_text(path->from),
	       path->has_ended || path->is_part ? "" : ", and had not ended");
	print_uncertain(report, stdout);
	print_table(report);
	if (!report->profile->hz)
		puts("\nTime on a CPU has no stacks here; to get them, record with -F 999 too.");
}

static void json_path(struct json *json, const struct analysis *analysis)
{
	const struct critical_path *path = critical_path_of(analysis);

	json_uint(json, "tid", model_task(analysis->profile.model, path->task)->tid);
	json_uint(json, "time", path->from);
	json_uint(json, "wall", path->to - path->from);
	json_uint(json, "unknown", path->unknown);
	json_bool(json, "open", !path->has_ended);
}

static const struct row_style path_rows = {
	.noun = "stretches",
	.weight = "critical-path",
	.total = "on the critical path",
	.heading = "TIME",
	.print_left_out = print_unknown,
	.json_totals = json_path,
};

const struct report_kind critical_path_report = {
	.analysis = &critical_path_analysis,
	.top = 8,
	.is_possible = has_critical_path,
	.print = print_path,
	.print_json = json_rows,
	.rows = &path_rows,
};
