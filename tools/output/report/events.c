// SPDX-License-Identifier: GPL-2.0-only
/* Events, by their count or by a field. */
#include "tools/output/report/report.h"

static const struct row_style event_rows = { .noun = "events" };

const struct report_kind events_report = {
	.analysis = &events_analysis,
	.top = 8,
	.print = report_brief,
	.print_json = json_rows,
	.rows = &event_rows,
};
