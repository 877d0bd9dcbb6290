// SPDX-License-Identifier: GPL-2.0-only
/* The table of analyses, in the order of the help. */
#include "tools/output/report/report.h"

const struct report_kind *const report_kinds[] = {
	&events_report,
	&waits_report,
	&errors_report,
	&latency_report,
	&calls_report,
	&leaks_report,
	&critical_path_report,
	&object_report,
	&why_report,
	NULL
};
