// SPDX-License-Identifier: GPL-2.0-only
#include "tools/cli/reading.h"
#include "tools/output/report.h"

enum { OPT_VIEW = OPT_READ_END, OPT_FUNCTION = OPT_VIEW + 16 };

static const struct view {
	const char *option;
	void (*print)(const struct report *report);
	size_t top;
} views[] = {
	{ "stacks", report_stacks, 10 },
	{ "functions", report_functions, 25 },
	{ "callers", report_callers, 10 },
	{ "callees", report_callees, 10 },
	{ "diff", report_difference, 10 },
};

static void read_profile(struct profile *profile, struct reading *reading, char **paths, size_t count,
			 const char *title)
{
	*profile = (struct profile) { &reading->model, .weighed_by = reading->opts->weight };
	reading_open(reading, paths, count);
	aggregate(profile, &reading->input);
	print_summary(profile, title);
	reading_close(reading);
}

static const struct view *parse(struct report *report, struct read_opts *opts, int argc, char **argv)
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
			read_opts_take(opts, option);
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
	struct read_opts opts = READ_OPTS_DEFAULT;
	const struct view *view = parse(&report, &opts, argc, argv);
	struct reading reading;

	reading_init(&reading, &opts);
	if (view->print == report_difference) {
		read_profile(&report.before, &reading, argv + optind, 1, "before: ");
		read_profile(&report.profile, &reading, argv + optind + 1, 1, "after:  ");
	} else {
		read_profile(&report.profile, &reading, argv + optind, argc - optind, "");
	}
	view->print(&report);
	profile_free(&report.before);
	profile_free(&report.profile);
	reading_free(&reading);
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
