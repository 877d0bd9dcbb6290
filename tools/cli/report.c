// SPDX-License-Identifier: GPL-2.0-only
#include "tools/cli/input.h"

static double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * part / whole : 0;
}

static void print_stack(struct model *model, model_id id, bool kernel)
{
	const struct stack *stack = model_stack(model, id);

	for (size_t i = 0, depth = model_depth(model, id); i < depth; i++) {
		const struct frame *frame = model_frame(model, stack->frames[i]);
		const char *file = lbasename(model_string(model, model_object(model, frame->object)->path));

		fputs(kernel ? "    [k] " : "    [u] ", stdout);
		put_text(stdout, model_frame_name(model, stack->frames[i]));
		if (frame->function && strcmp(file, "[kernel.kallsyms]")) {
			fputs("  ", stdout);
			put_text(stdout, file);
		}
		putchar('\n');
	}
	if (stack->flags & SR_STACK_TRUNCATED)
		puts("        ... cut at the depth limit");
	if (stack->flags & SR_STACK_INCOMPLETE)
		puts("        ... could not be followed further");
}

static void print_top_stacks(struct input *input, size_t top)
{
	const struct profile *profile = &input->profile;
	struct model *model = &input->model;

	printf("%" PRIu64 " events, %" PRIu64 " lost, %zu distinct stacks; %.1f%% cut, %.1f%% incomplete\n",
	       profile->events, profile->lost, profile->rows.count,
	       percent(profile->truncated, profile->events),
	       percent(profile->incomplete, profile->events));

	for (size_t i = 0; i < profile->rows.count && i < top; i++) {
		const struct profile_row *row = &profile->rows.at[i];
		const struct site *site = model_site(model, row->site);

		printf("\n%" PRIu64 " (%.1f%%)  ", row->count, percent(row->count, profile->events));
		put_text(stdout, model_event_name(model, site->format));
		fputs("  ", stdout);
		put_text(stdout, model_string(model, site->comm));
		putchar('\n');
		print_stack(model, site->kernel, true);
		print_stack(model, site->user, false);
	}
	if (profile->rows.count > top)
		printf("\n%zu more stacks; --top 0 shows them all\n", profile->rows.count - top);
}

static int report(int argc, char **argv)
{
	static const struct option options[] = { { "top", required_argument, NULL, 'n' }, { 0 } };
	struct input input;
	size_t top = 10;

	while (next_option(argc, argv, ":n:", options) != -1)
		top = parse_number("--top", optarg, 0, UINT32_MAX) ?: SIZE_MAX;
	input_open(&input, only_argument(argc, argv, DEFAULT_TRACE));
	input_add_up(&input);
	print_top_stacks(&input, top);
	input_close(&input);
	return EXIT_SUCCESS;
}

const struct command report_command = {
	.name = "report",
	.summary = "Show the stacks that fired most often",
	.help = "[FILE] [--top N]\n\n"
		"  FILE         default " DEFAULT_TRACE "; - is standard input\n"
		"  -n, --top N  how many stacks; default 10, and 0 for all\n",
	.run = report,
};
