/* SPDX-License-Identifier: GPL-2.0-only */
/* The reports: how the answer of each analysis is printed, as text and as JSON. */
#ifndef OUTPUT_REPORT_REPORT_H
#define OUTPUT_REPORT_REPORT_H

#include "tools/analysis/analysis.h"
#include "tools/output/describe.h"

/* For a report on time that has found nothing. */
#define HUNG_ADVICE "A thread that slept throughout is seen only by \"record --off-cpu\", with -p."

struct report {
	const struct report_kind *kind;
	const struct analysis *analysis;
	const struct profile *profile;	/* the analysis's */
	size_t top;			/* how many rows to show; SIZE_MAX for all */
	const char *function;		/* at the root of a tree, or NULL */
	struct profile before;		/* for a difference */
};

/* How a kind of report that has rows of stacks shows them. Any function may be NULL. */
struct row_style {
	const char *noun;		/* what the rows count */
	const char *weight;		/* the name that --weight knows it by, or NULL */
	const char *total;		/* the words after their sum; NULL for the weight's name */
	const char *heading;		/* above the weights; NULL for the weight's name */
	bool hides_event;		/* all rows have the same one, or it says nothing */
	bool shows_exact_bytes;

	const char *columns[3];		/* the headings of columns of its own */
	void (*print_columns)(const struct profile_row *row);
	/* Prints something before the labels of a row that is in no group. */
	void (*print_tag)(const struct profile_row *row);
	/* Prints a line on what was left out as uncertain or idle, if anything was. */
	void (*print_left_out)(const struct analysis *analysis, FILE *out);

	/* These add members to the report's object, and to a row's. */
	void (*json_totals)(struct json *json, const struct analysis *analysis);
	void (*json_row)(struct json *json, const struct profile *profile,
			 const struct profile_row *row);
};

struct report_kind {
	const struct analysis_ops *analysis;
	size_t top;			/* the default of --top */
	size_t json_top;		/* the same with --json, or 0 for the usual one */
	/* Says whether its text has source lines without being asked. It may be NULL. */
	bool (*wants_lines)(const struct input *input);
	/*
	 * Says whether a trace was recorded for it. Of several, the highest @rank is the default.
	 */
	bool (*is_purpose)(const struct input *input);
	int rank;
	/* In place of that: says whether a trace has it too, though it is never the default. */
	bool (*is_possible)(const struct input *input);
	void (*print)(const struct report *report);
	/* Writes the members of the report's object. */
	void (*print_json)(struct json *json, const struct report *report);
	const struct row_style *rows;	/* NULL if it has none, and so cannot be exported */
};

extern const struct report_kind events_report, waits_report, errors_report, latency_report,
	calls_report, leaks_report, critical_path_report, object_report, why_report;
/* This lists them all, and ends with NULL. The first is the default. */
extern const struct report_kind *const report_kinds[];

/* These are other views of any report's rows. */
void report_stacks(const struct report *report);
void report_functions(const struct report *report);
void report_callers(const struct report *report);
void report_callees(const struct report *report);
void report_difference(const struct report *report);

/* Prints the totals, and what the report cannot show. */
void print_summary(const struct report *report, const char *title);
void print_uncertain(const struct report *report, FILE *out);
/* Prints a line for each part of the request that the traces lack. @caveats may be NULL. */
void print_caveats(const char *caveats, FILE *out);
/* Returns a sentence of advice, with a space before it, if events were lost; or else "". */
const char *why_unseen(const struct profile *profile);
/* If events are missing, says so, and what follows from that. */
void print_losses(const struct profile *profile, const char *consequence);
/* Prints the summary and the table. */
void report_brief(const struct report *report);

/* Prints the errors report of a trace of --errors-in. */
void print_failures(const struct report *report);

/* Some of a profile's rows. */
struct table_rows {
	int kind;			/* or -1 for all */
	uint64_t total;			/* that their shares are of */
	bool hides_event;
};

/* Prints the heaviest rows, with their stacks folded. */
void print_table(const struct report *report);
void print_table_of(const struct report *report, struct table_rows which);

/* Serves as print_json() for any report that has rows. */
void json_rows(struct json *json, const struct report *report);
void json_caveats(struct json *json, const char *caveats);
/* Writes a site's labels and stacks. Unless @is_by, its event and comm stand beside "by". */
void json_site(struct json *json, struct model *model, model_id site, bool is_by);

double percent(uint64_t part, uint64_t whole);
/* Returns @weight in the profile's unit, as a short_text(). */
const char *weight_text(const struct profile *profile, uint64_t weight);
void print_step(const struct model *model, uint64_t step);
/* Prints a line for each frame. */
void print_stacks(struct model *model, model_id kernel, model_id user, model_id cause);
void print_site_stacks(struct model *model, model_id site);
/* Prints a site's labels to the end of the line, and then its stacks. */
void print_site(struct model *model, model_id site);
/* Prints the line that comes before a waker's stacks. */
void print_waker(const struct model *model, const struct profile_row *row,
		 const struct waker *waker);
/* Says how many of @count were not shown, if any. */
void print_left_out(const struct report *report, size_t count, const char *what);

#endif
