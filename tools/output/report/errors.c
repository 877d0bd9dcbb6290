// SPDX-License-Identifier: GPL-2.0-only
/* Errors, by where they began. */
#include "tools/analysis/errors.h"
#include "tools/output/report/report.h"

static void print_errors(const struct report *report)
{
	const struct profile *profile = report->profile;

	printf("%" PRIu64 " errors began on %zu stacks; one that was passed up counts once\n",
	       profile->events, profile->rows.count);
	print_losses(profile, "more may have failed");
	print_uncertain(report, stdout);
	print_table(report);
}

static void print_unseen(const struct analysis *analysis, FILE *out)
{
	uint64_t uncertain = origins_of(analysis)->uncertain;

	if (uncertain)
		fprintf(out, "%" PRIu64 " more are uncertain and left out: their calls began "
			"unseen, and so may the errors have. \"script\" shows them.\n", uncertain);
}

static void json_unseen(struct json *json, const struct analysis *analysis)
{
	json_uint(json, "uncertain", origins_of(analysis)->uncertain);
}

static const struct row_style error_rows = {
	.noun = "errors",
	.heading = "ERRORS",
	.hides_event = true,
	.print_left_out = print_unseen,
	.json_totals = json_unseen,
};

const struct report_kind errors_report = {
	.analysis = &errors_analysis,
	.top = 8,
	.print = print_errors,
	.print_json = json_rows,
	.rows = &error_rows,
};
