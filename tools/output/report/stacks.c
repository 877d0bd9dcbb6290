// SPDX-License-Identifier: GPL-2.0-only
#include "tools/output/report/report.h"

void report_stacks(const struct report *report)
{
	const struct profile *profile = report->profile;

	for (size_t i = 0; i < profile->rows.count && i < report->top && !ferror(stdout); i++) {
		const struct profile_row *row = &profile->rows.at[i];

		printf("\n%s (%.1f%%)", weight_text(profile, row->weight),
		       percent(row->weight, profile->weight));
		if (report->kind->rows->print_tag)
			report->kind->rows->print_tag(row);
		fputs("  ", stdout);
		if (profile->weighed_by)
			printf("in %" PRIu64 " x ", row->count);
		print_site(profile->model, row->site);
		vector_for_each(waker, &row->wakers) {
			if (waker > row->wakers.at && report->top != SIZE_MAX &&
			    waker->weight < row->weight / 10)
				break;
			fputs("  ", stdout);
			print_waker(profile->model, row, waker);
			print_site_stacks(profile->model, waker->site);
		}
	}
	print_left_out(report, profile->rows.count, "stacks");
}
