/* SPDX-License-Identifier: GPL-2.0-only */
/* The reports. Each is one file here, and one row in tools/cli/report.c. */
#ifndef OUTPUT_REPORT_H
#define OUTPUT_REPORT_H

#include "tools/analysis/aggregate.h"
#include "tools/output/describe.h"

struct report {
	struct profile profile;
	size_t top;
	const char *function;		/* at the root of a tree, or NULL */
	struct profile before;		/* for a difference */
};

void report_stacks(const struct report *report);
void report_functions(const struct report *report);
void report_callers(const struct report *report);
void report_callees(const struct report *report);
void report_difference(const struct report *report);

/* The line that every report begins with: what it cannot show. */
void print_summary(const struct profile *profile, const char *title);
double percent(uint64_t part, uint64_t whole);
/* In the weight's unit. Valid until a few more calls. */
const char *weight_text(const struct profile *profile, uint64_t weight);
void print_step(const struct model *model, uint64_t step);
/* Its labels to the end of the line, then its stacks, and those of its waker. */
void print_site(struct model *model, model_id site);
/* If there are more than @report->top. */
void print_left_out(const struct report *report, size_t count, const char *what);

#endif
