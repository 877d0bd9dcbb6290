/* SPDX-License-Identifier: GPL-2.0-only */
/* The reports. Each is one file here, and one row in tools/cli/commands/report.c. */
#ifndef OUTPUT_REPORT_REPORT_H
#define OUTPUT_REPORT_REPORT_H

#include "tools/analysis/analysis.h"
#include "tools/analysis/memory/object.h"
#include "tools/analysis/sched/why.h"
#include "tools/output/describe.h"

struct report {
	struct profile profile;
	struct details *details;
	size_t top;
	const char *function;		/* at the root of a tree, or NULL */
	struct profile before;		/* for a difference */
	struct object_history object;
	struct why why;
};

/* By enum handler. */
extern const char *const handler_names[];

void report_brief(const struct report *report);
void report_latency(const struct report *report);
void report_leaks(const struct report *report);
void report_errors(const struct report *report);
void report_object(const struct report *report);
void report_why(const struct report *report);
void report_why_json(const struct report *report);
void report_json(const struct report *report);
void report_object_json(const struct report *report);
void report_stacks(const struct report *report);
void report_functions(const struct report *report);
void report_callers(const struct report *report);
void report_callees(const struct report *report);
void report_difference(const struct report *report);

/* The line that every report begins with: what it cannot show. */
void print_summary(const struct profile *profile, const struct details *details, const char *title);
/* A line for what was left out as uncertain or idle, if anything. */
void print_uncertain(const struct details *details, FILE *out);
/* The rows of one @kind, or of all for -1, with their stacks folded. */
void print_table(const struct report *report, int kind);
double percent(uint64_t part, uint64_t whole);
/* In the weight's unit. Valid until a few more calls. */
const char *weight_text(const struct profile *profile, uint64_t weight);
void print_step(const struct model *model, uint64_t step);
/* A line for each frame. */
void print_stacks(struct model *model, model_id kernel, model_id user);
/* Its labels to the end of the line, then its stacks, and those of its waker. */
void print_site(struct model *model, model_id site);
/* If there are more than @report->top. */
void print_left_out(const struct report *report, size_t count, const char *what);

#endif
