// SPDX-License-Identifier: GPL-2.0-only
/* Errors, by where they began. */
#include "tools/output/report/report.h"

void report_errors(const struct report *report)
{
	const struct profile *profile = &report->profile;

	printf("%" PRIu64 " errors began on %zu stacks; one that was passed up counts once\n", profile->events, profile->rows.count);
	if (profile->lost || profile->damaged)
		printf("%" PRIu64 " events were lost%s, so this is uncertain: more may have failed.\n", profile->lost,
		       profile->damaged ? ", and part of the file is missing" : "");
	print_uncertain(report->details, stdout);
	print_table(report, -1);
}
