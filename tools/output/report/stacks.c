// SPDX-License-Identifier: GPL-2.0-only
#include "tools/output/report/report.h"

void report_stacks(const struct report *report)
{
	const struct profile *profile = report->profile;

	for (size_t i = 0; i < profile->rows.count && i < report->top && !ferror(stdout); i++) {
		const struct profile_row *row = &profile->rows.at[i];

		printf("\n%s (%.1f%%)  ", weight_text(profile, row->weight),
		       percent(row->weight, profile->weight));
		if (profile->weighed_by)
			printf("in %" PRIu64 " x ", row->count);
		print_site(profile->model, row->site);
	}
	print_left_out(report, profile->rows.count, "stacks");
}
