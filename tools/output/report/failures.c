// SPDX-License-Identifier: GPL-2.0-only
/* The errors of --errors-in: first where each began that a caller got. */
#include "tools/analysis/errors.h"
#include "tools/output/fold.h"
#include "tools/output/report/report.h"

/* The others have their stacks folded. */
#define WHOLE_STACKS 1

static void print_label(const struct model *model, model_id site, const char *before,
			const char *key)
{
	fputs(before, stdout);
	put_text(stdout, model_site_text(model, site, key));
}

static void print_failure(const struct report *report, const struct profile_row *row, bool is_whole)
{
	struct model *model = report->profile->model;
	bool is_inferred = *model_site_text(model, row->site, "known_from");

	if (origins_of(report->analysis)->shows_handled) {
		print_label(model, row->site, "", "error");
		print_label(model, row->site, " began in ", "function");
		print_label(model, row->site, ", and went as far as ", "handled_by");
	} else {
		print_label(model, row->site, "", "call");
		print_label(model, row->site, " = ", "error");
		print_label(model, row->site, is_inferred ? " probably began in " : " began in ",
			    "function");
		if (is_inferred)
			print_label(model, row->site, ", and went in a variable to ", "known_from");
	}
	puts(row->kind == ERRORS_GUESSED ? " (a guess)" : "");
	printf("    %" PRIu64 " time%s", row->count, row->count == 1 ? "" : "s");
	print_label(model, row->site, " in ", "comm");
	if (*model_string(model, row->seen)) {
		fputs(row->count == 1 ? ", with " : ", first with ", stdout);
		put_text(stdout, model_string(model, row->seen));
	}
	putchar('\n');
	if (is_whole)
		print_site_stacks(model, row->site);
	else
		print_folded(model, row->site, (struct neighbours) { 0 }, 4);
	putchar('\n');
}

static void print_totals(const struct report *report)
{
	const struct origins *origins = origins_of(report->analysis);

	printf("%" PRIu64 " of %" PRIu64 " call%s failed.", origins->failed, origins->roots,
	       origins->roots == 1 ? "" : "s");
	if (!origins->roots)
		fputs(" Only one that begins and returns while it is recorded is seen.", stdout);
	if (origins->shows_handled && report->profile->events)
		fputs(" These errors were handled, or went back in another way:", stdout);
	else if (origins->other.events && !origins->shows_handled)
		printf(" %" PRIu64 " other error%s handled on the way; --handled shows those.",
		       origins->other.events, origins->other.events == 1 ? " was" : "s were");
	putchar('\n');
	print_losses(report->profile, "more may have failed");
	print_uncertain(report, stdout);
}

void print_failures(const struct report *report)
{
	const struct profile *profile = report->profile;
	bool shows_handled = origins_of(report->analysis)->shows_handled;

	if (shows_handled || profile->by)
		print_totals(report);
	if (profile->by) {
		print_table(report);
		return;
	}
	if (shows_handled && profile->rows.count)
		putchar('\n');
	for (size_t i = 0; i < profile->rows.count && i < report->top && !ferror(stdout); i++)
		print_failure(report, &profile->rows.at[i], i < WHOLE_STACKS);
	if (!shows_handled)
		print_totals(report);
	if (profile->rows.count > report->top)
		printf("%zu more stacks; --top 0 shows them all, and --stacks every frame\n",
		       profile->rows.count - report->top);
}
