// SPDX-License-Identifier: GPL-2.0-only
#include "tools/output/report.h"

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

void report_stacks(struct report *report)
{
	struct input *input = &report->input;
	const struct profile *profile = &input->profile;

	for (size_t i = 0; i < profile->rows.count && i < report->top && !ferror(stdout); i++) {
		const struct profile_row *row = &profile->rows.at[i];

		printf("\n%s (%.1f%%)  ", weight_text(input, row->weight),
		       percent(row->weight, profile->weight));
		if (input->weight)
			printf("in %" PRIu64 " x ", row->count);
		print_site(&input->model, row->site);
	}
	print_left_out(report, profile->rows.count, "stacks");
}
