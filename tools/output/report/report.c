// SPDX-License-Identifier: GPL-2.0-only
#include "tools/output/cause.h"
#include "tools/output/report/report.h"
#include "tools/trace/notes.h"
#include "tools/util/values.h"

double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * part / whole : 0;
}

const char *weight_text(const struct profile *profile, uint64_t weight)
{
	return profile->is_time ? short_text("%.3f ms", (double)weight / NS_PER_MS) :
				    short_text("%" PRIu64, weight);
}

void print_step(const struct model *model, uint64_t step)
{
	static const char *const sides[] = { "", "[u] ", "[k] " };

	fputs(sides[step_side(step)], stdout);
	put_text(stdout, step_name(model, step));
	putchar('\n');
}

void print_left_out(const struct report *report, size_t count, const char *what)
{
	if (count > report->top)
		printf("\n%zu more %s; --top 0 shows them all\n", count - report->top, what);
}

static void print_stack(struct model *model, model_id id, const char *side)
{
	const struct stack *stack = model_stack(model, id);

	for (size_t i = 0, depth = model_depth(model, id); i < depth; i++) {
		const struct frame *frame = model_frame(model, stack->frames[i]);
		const char *file = lbasename(model_frame_path(model, stack->frames[i]));

		fputs(side, stdout);
		put_text(stdout, frame_title(model, stack->frames[i]));
		if (frame->function && strcmp(file, KERNEL_OBJECT)) {
			fputs("  ", stdout);
			put_text(stdout, frame->inlined ? "(inlined)" : file);
		}
		putchar('\n');
	}
	if (stack->flags & SR_STACK_TRUNCATED)
		puts("        ... cut at the depth limit");
	if (stack->flags & SR_STACK_INCOMPLETE)
		puts("        ... could not be followed further");
}

void print_stacks(struct model *model, model_id kernel, model_id user, model_id cause)
{
	print_stack(model, kernel, "    [k] ");
	print_stack(model, user, "    [u] ");
	if (!cause)
		return;
	print_cause_title(model, cause, 2);
	print_stacks(model, model_cause(model, cause)->kernel, model_cause(model, cause)->user,
		     model_cause(model, cause)->cause);
}

void print_site_stacks(struct model *model, model_id id)
{
	const struct site *site = model_site(model, id);

	print_stacks(model, site->kernel, site->user, site->cause);
}

void print_waker(const struct model *model, const struct profile_row *row,
		 const struct waker *waker)
{
	fputs("woken by ", stdout);
	put_text(stdout, model_site_text(model, waker->site, "comm"));
	if (waker->count < row->count)
		printf(", for %.0f%% of that time", percent(waker->weight, row->weight));
	putchar('\n');
}

void print_site(struct model *model, model_id site)
{
	const struct label *label;
	const char *separator = "";

	model_for_each_label(label, model, model_site(model, site)->labels) {
		fputs(separator, stdout);
		put_text(stdout, model_string(model, label->text));
		separator = "  ";
	}
	putchar('\n');
	print_site_stacks(model, site);
}

void print_caveats(const char *caveats, FILE *out)
{
	notes_for_each(caveat, caveats, NOTE_CAVEAT) {
		fputs("Note: ", out);
		put_text(out, caveat);
		fputs(".\n", out);
	}
}

void print_uncertain(const struct report *report, FILE *out)
{
	if (report->kind->rows->print_left_out)
		report->kind->rows->print_left_out(report->analysis, out);
	print_caveats(report->profile->caveats, out);
}

const char *why_unseen(const struct profile *profile)
{
	return profile->lost ? " A larger --buffer loses fewer events." : "";
}

void print_losses(const struct profile *profile, const char *consequence)
{
	if (profile->lost)
		printf("%" PRIu64 " events were lost%s, so this is uncertain: %s.\n", profile->lost,
		       profile->damaged ? ", and part of the recording is missing" : "",
		       consequence);
	else if (profile->damaged)
		printf("Part of the recording is missing, so this is uncertain: %s.\n",
		       consequence);
}

void print_summary(const struct report *report, const char *title)
{
	const struct row_style *style = report->kind->rows;
	const struct profile *profile = report->profile;

	printf("%s%" PRIu64 " %s, %" PRIu64 " lost, %zu distinct stacks; %.1f%% cut, "
	       "%.1f%% incomplete", title, profile->events, style->noun,
	       profile->lost, profile->rows.count, percent(profile->truncated, profile->events),
	       percent(profile->incomplete, profile->events));
	if (profile->weighed_by) {
		printf("; %s ", weight_text(profile, profile->weight));
		put_text(stdout, style->total ?: profile->weighed_by);
	}
	puts(profile->damaged ? "; part of the recording is missing" : "");
	print_uncertain(report, stdout);
}
