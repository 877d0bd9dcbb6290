// SPDX-License-Identifier: GPL-2.0-only
#include "tools/output/report.h"

double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * part / whole : 0;
}

const char *weight_text(const struct profile *profile, uint64_t weight)
{
	return weighs_time(profile) ? short_text("%.3f ms", (double)weight / NS_PER_MS) :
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
		const char *file = lbasename(model_string(model, model_object(model, frame->object)->path));

		fputs(side, stdout);
		put_text(stdout, frame_title(model, stack->frames[i]));
		if (frame->function && strcmp(file, "[kernel.kallsyms]")) {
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

static void print_task(struct model *model, model_id site)
{
	put_text(stdout, model_site_text(model, site, "comm"));
	putchar('\n');
	print_stack(model, model_site(model, site)->kernel, "    [k] ");
	print_stack(model, model_site(model, site)->user, "    [u] ");
}

void print_site(struct model *model, model_id site)
{
	put_text(stdout, model_site_text(model, site, "event"));
	fputs("  ", stdout);
	print_task(model, site);
	if (model_site(model, site)->waker) {
		fputs("  woken by ", stdout);
		print_task(model, model_site(model, site)->waker);
	}
}

void print_summary(const struct profile *profile, const char *title)
{
	printf("%s%" PRIu64 " %s, %" PRIu64 " lost, %zu distinct stacks; %.1f%% cut, %.1f%% incomplete",
	       title, profile->events, weighs_time(profile) ? "waits" : "events", profile->lost,
	       profile->rows.count, percent(profile->truncated, profile->events),
	       percent(profile->incomplete, profile->events));
	if (profile->weighed_by) {
		printf("; %s ", weight_text(profile, profile->weight));
		put_text(stdout, weighs_time(profile) ? "blocked" : profile->weighed_by);
	}
	puts(profile->damaged ? "; part of the file is missing" : "");
}
