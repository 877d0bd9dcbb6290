// SPDX-License-Identifier: GPL-2.0-only
#include "tools/output/report.h"

enum { OPT_VIEW = OPT_INPUT_END, OPT_FUNCTION = OPT_VIEW + 16 };

static const struct view {
	const char *option;
	void (*print)(struct report *report);
	size_t top;
} views[] = {
	{ "stacks", report_stacks, 10 },
	{ "functions", report_functions, 25 },
	{ "callers", report_callers, 10 },
	{ "callees", report_callees, 10 },
	{ "diff", report_difference, 10 },
};

double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * part / whole : 0;
}

const char *weight_text(const struct input *input, uint64_t weight)
{
	return weighs_time(input) ? short_text("%.3f ms", (double)weight / NS_PER_MS) :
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

/* Every report begins with what it cannot show. */
static void read_and_summarise(struct input *input, char **paths, size_t count, const char *title)
{
	const struct profile *profile = &input->profile;

	input_open(input, paths, count);
	weigh_input(input);
	printf("%s%" PRIu64 " %s, %" PRIu64 " lost, %zu distinct stacks; %.1f%% cut, %.1f%% incomplete",
	       title, profile->events, weighs_time(input) ? "waits" : "events", profile->lost,
	       profile->rows.count, percent(profile->truncated, profile->events),
	       percent(profile->incomplete, profile->events));
	if (input->weight) {
		printf("; %s ", weight_text(input, profile->weight));
		put_text(stdout, weighs_time(input) ? "blocked" : input->weight);
	}
	puts(input->merge.incomplete ? "; part of the file is missing" : "");
	input_finish(input);
}

static const struct view *parse(struct report *report, int argc, char **argv)
{
	struct option options[32] = {
		[ARRAY_SIZE(views)] = { "top", required_argument, NULL, 'n' },
		{ "function", required_argument, NULL, OPT_FUNCTION },
		SELECT_OPTIONS,
		WEIGHT_OPTIONS,
	};
	const struct view *view = NULL;
	int option;

	for (size_t i = 0; i < ARRAY_SIZE(views); i++)
		options[i] = (struct option) { views[i].option, no_argument, NULL, OPT_VIEW + i };
	while ((option = next_option(argc, argv, ":n:", options)) != -1) {
		if (option == 'n')
			report->top = parse_number("--top", optarg, 0, UINT32_MAX) ?: SIZE_MAX;
		else if (option == OPT_FUNCTION)
			report->function = optarg;
		else if (option >= OPT_VIEW && view)
			die_usage("--%s and --%s are two reports; choose one", view->option,
				  views[option - OPT_VIEW].option);
		else if (option >= OPT_VIEW)
			view = &views[option - OPT_VIEW];
		else
			input_option(&report->input, option);
	}
	view = view ?: &views[0];
	if (report->function && view->print != report_callers && view->print != report_callees)
		die_usage("--function is the root of a tree; add --callers or --callees");
	if (view->print == report_difference && argc - optind != 2)
		die_usage("--diff compares two traces; name the earlier and then the later");
	report->top = report->top ?: view->top;
	return view;
}

static int run_report(int argc, char **argv)
{
	struct report report = { 0 };
	struct input *input = &report.input;
	const struct view *view;

	input_init(input);
	view = parse(&report, argc, argv);
	if (view->print == report_difference) {
		read_and_summarise(input, argv + optind, 1, "before: ");
		report.before = input->profile;
		input->profile = (struct profile) { .model = &input->model };
		read_and_summarise(input, argv + optind + 1, 1, "after:  ");
	} else {
		read_and_summarise(input, argv + optind, argc - optind, "");
	}
	view->print(&report);
	profile_free(&report.before);
	input_free(input);
	return EXIT_SUCCESS;
}

const struct command report_command = {
	.name = "report",
	.summary = "Show the heaviest stacks, functions or call trees, or what changed",
	.help = "[FILE...] [OPTIONS]\n\n"
		SELECT_HELP WEIGHT_HELP
		"\nWhich report:\n"
		"  --stacks         whole stacks; the default\n"
		"  --functions      each function, by itself and with what it calls\n"
		"  --callers        trees from each innermost function out to its callers\n"
		"  --callees        trees from each process in to what it calls\n"
		"  --function NAME  with those two: the tree from this function\n"
		"  --diff           what changed from the first FILE to the second\n"
		"  -n, --top N      how many to show; 0 for all, and for every branch of a tree\n",
	.run = run_report,
};
