// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <unistd.h>

#include "tools/cli/reading.h"
#include "tools/output/report/report.h"

#define KEYS_MAX 16

enum { OPT_VIEW = OPT_READ_END, OPT_FUNCTION = OPT_VIEW + 16, OPT_BY, OPT_JSON, OPT_OBJECT, OPT_WHY };

struct view {
	const char *option;
	void (*print)(const struct report *report);
	size_t top;
	bool has_own_summary;
	bool has_rows;			/* which --by and --json can take */
	void (*print_json)(const struct report *report);	/* or NULL, if it has none of its own */
};

/* Those that an option asks for. */
static const struct view views[] = {
	{ "stacks", report_stacks, 10, .has_rows = true },
	{ "functions", report_functions, 25 },
	{ "callers", report_callers, 10 },
	{ "callees", report_callees, 10 },
	{ "diff", report_difference, 10 },
};

static const struct view object_view = { "object", report_object, 4, true, .print_json = report_object_json };
static const struct view why_view = { "why", report_why, 4, true, .print_json = report_why_json };

/* By what the rows are. */
static const struct view default_views[] = {
	[OF_EVENTS] = { .print = report_brief, 8 },
	[OF_WAITS] = { .print = report_brief, 5 },
	[OF_PAIRS] = { .print = report_latency, 5, true },
	[OF_LEAKS] = { .print = report_leaks, 8, true },
	[OF_ERRORS] = { .print = report_errors, 8, true },
};

struct request {
	struct report report;
	struct read_opts opts;
	const struct view *view;	/* or NULL */
	struct grouping by;
	bool as_json;
};

static void add_keys(struct grouping *by, const char *text)
{
	struct list list = { 0 };

	parse_list(&list, "--by", text, ", \t");
	vector_for_each(name, &list.items) {
		struct key key = key_named(*name, false);

		for (char *at = key.name; !key.field && *at; at++)
			*at = tolower((unsigned char)*at);
		grouping_add(by, (struct group_key) { key });
	}
	if (by->keys.count > KEYS_MAX)
		die_usage("--by takes up to %d keys; give fewer", KEYS_MAX);
	list_free(&list);
}

/* An oops prints one with no 0x. */
static uint64_t parse_address(const char *text)
{
	char *digits = trimmed(text, strlen(text)), *end;
	uint64_t address;

	errno = 0;
	address = strtoull(digits, &end, strlen(digits) > 16 && !digits[strspn(digits, "0123456789")] ? 10 : 16);
	if (errno || *end || !address || *digits == '-')
		die_usage("--object: \"%s\" is not an address; write one like 0xffff888004a3c018", text);
	free(digits);
	return address;
}

/* Its value may follow a space. A file of that name comes first. */
static void parse_why(struct why *why, char **argv)
{
	const char *next = argv[optind];
	char *text;

	if (!optarg && next && access(next, F_OK) && (*next == '@' || (*next && !next[strspn(next, "0123456789.")])))
		optarg = argv[optind++];
	text = trimmed(optarg ?: "", strlen(optarg ?: ""));
	if (*text == '@')
		why->at = (struct bound) { parse_time("--why", text + 1 + (text[1] == '+')) ?: 1, text[1] == '+' };
	else if (strchr(text, '.'))
		die_usage("--why takes a thread's id, or a time after an @; write --why @%s", text);
	else if (*text)
		why->thread = parse_number("--why", text, 1, INT32_MAX);
	free(text);
}

static void set_view(struct request *request, const struct view *view)
{
	if (request->view)
		die_usage("--%s and --%s are two reports; choose one", request->view->option, view->option);
	request->view = view;
}

static void check(const struct request *request)
{
	const struct view *view = request->view;
	void (*print)(const struct report *report) = view ? view->print : NULL;

	if (request->report.function && print != report_callers && print != report_callees)
		die_usage("--function is the root of a tree; add --callers or --callees");
	if (view == &why_view && (request->opts.wants_errors || (request->opts.weight && !read_opts_weigh(&request->opts, WEIGHT_LATENCY) &&
								 !read_opts_weigh(&request->opts, WEIGHT_OFF_CPU))))
		die_usage("--why explains one pair or one sleep; of the weights, it takes --latency and --off-cpu");
	if (print == report_difference && request->opts.files.count != 2)
		die_usage("--diff compares two traces; name the earlier and then the later");
	if (view && !view->has_rows && (request->by.keys.count || (request->as_json && !view->print_json)))
		die_usage("%s works on rows of stacks, and --%s has none; leave one out", request->by.keys.count ? "--by" : "--json",
			  view->option);
}

static void parse(struct request *request, int argc, char **argv)
{
	struct option options[48] = {
		[ARRAY_SIZE(views)] = { "top", required_argument, NULL, 'n' },
		{ "function", required_argument, NULL, OPT_FUNCTION },
		{ "by", required_argument, NULL, OPT_BY },
		{ "json", no_argument, NULL, OPT_JSON },
		{ "object", required_argument, NULL, OPT_OBJECT },
		{ "why", optional_argument, NULL, OPT_WHY },
		SELECT_OPTIONS,
		WEIGHT_OPTIONS,
	};
	struct report *report = &request->report;
	int option;

	for (size_t i = 0; i < ARRAY_SIZE(views); i++)
		options[i] = (struct option) { views[i].option, no_argument, NULL, OPT_VIEW + i };
	while ((option = next_option(argc, argv, READ_LETTERS "n:", options)) != -1) {
		if (option == 'n') {
			report->top = parse_number("--top", optarg, 0, UINT32_MAX) ?: SIZE_MAX;
		} else if (option == OPT_FUNCTION) {
			report->function = optarg;
		} else if (option == OPT_BY) {
			add_keys(&request->by, optarg);
		} else if (option == OPT_JSON) {
			request->as_json = true;
		} else if (option == OPT_OBJECT) {
			report->object.address = parse_address(optarg);
			set_view(request, &object_view);
		} else if (option == OPT_WHY) {
			parse_why(&report->why, argv);
			set_view(request, &why_view);
			request->opts.rereads = true;
		} else if (option >= OPT_VIEW) {
			set_view(request, &views[option - OPT_VIEW]);
		} else {
			read_opts_take(&request->opts, option, argv);
		}
	}
	read_opts_finish(&request->opts, argv);
	check(request);
}

static void hint_at_presets(const struct request *request, const struct input *input)
{
	const char *presets = input->merge.presets;

	if (*presets && !request->opts.weight && !request->opts.wants_errors && !request->view && !request->as_json && !request->by.keys.count)
		say("this counts the trace's events; for its answer, add %s", input_has_event(input, ERROR_EVENT) ? "--errors" :
		    strstr(presets, LEAKS_PRESET "\n") ? "--leaks" : strstr(presets, TIMELINE_PRESET "\n") ? "--why" : "--latency");
}

static void read_profile(struct request *request, struct profile *profile, struct reading *reading, char **paths, size_t count)
{
	*profile = (struct profile) {
		&reading->model, .weighed_by = request->opts.weight, &reading->fields, request->by.keys.count ? &request->by : NULL
	};
	reading_open(reading, paths, count);
	hint_at_presets(request, &reading->input);
	if (request->view == &object_view) {
		object_read(&request->report.object, &reading->input);
		request->opts.details.events = reading->input.events;
	} else if (request->view == &why_view) {
		request->report.why.is_of_sleep = read_opts_weigh(&request->opts, WEIGHT_OFF_CPU);
		why_read(&request->report.why, &request->opts.details.latency, profile, &reading->input);
	} else {
		aggregate(profile, &request->opts.details, &reading->input);
	}
	vector_for_each(by, &request->by.keys)
		key_check(&by->key, &reading->fields, "--by");
	reading_close(reading);
}

static int run_report(int argc, char **argv)
{
	struct request request = { .report.details = &request.opts.details, .opts = READ_OPTS_DEFAULT };
	struct report *report = &request.report;
	const struct view *view;
	struct reading reading;
	bool is_difference;

	parse(&request, argc, argv);
	is_difference = request.view && request.view->print == report_difference;
	request.opts.details.latency.is_exclusive = request.view && !request.view->has_rows;
	reading_init(&reading, &request.opts);
	if (is_difference) {
		read_profile(&request, &report->before, &reading, request.opts.files.at, 1);
		print_summary(&report->before, report->details, "before: ");
	}
	read_profile(&request, &report->profile, &reading, request.opts.files.at + is_difference, request.opts.files.count - is_difference);

	view = request.view ?: &default_views[report->details->kind];
	report->top = report->top ?: request.as_json || request.by.keys.count ? 10 : view->top;
	if (!view->has_own_summary && !request.as_json)
		print_summary(&report->profile, report->details, is_difference ? "after:  " : "");
	(!request.as_json ? view->print : view->print_json ?: report_json)(report);
	profile_free(&report->before);
	profile_free(&report->profile);
	free(report->object.events.at);
	why_free(&report->why);
	grouping_free(&request.by);
	reading_free(&reading);
	return EXIT_SUCCESS;
}

const struct command report_command = {
	.name = "report",
	.summary = "Show the heaviest stacks, or what was slow, leaked, failed or changed",
	.help = "[FILE...] [OPTIONS]\n\n"
		SELECT_HELP "\nWhat to add up:\n" WEIGHT_HELP
		"  --by KEY[,KEY]   group by a field, comm, pid, tid, cpu, event or module, then by stack\n"
		"\nWhich report (by default the heaviest rows, with their stacks folded):\n"
		"  --stacks         whole stacks\n"
		"  --json           the same as one JSON object\n"
		"  --functions      each function, by itself and with what it calls\n"
		"  --callers        trees from each innermost function out to its callers\n"
		"  --callees        trees from each process in to what it calls\n"
		"  --function NAME  with those two: the tree from this function\n"
		"  --diff           what changed from the first FILE to the second\n"
		"  --object ADDRESS each allocation and free of what held this address\n"
		"  --why [TID|@TIME]  what the slowest pair or the longest sleep waited for\n"
		"  -n, --top N      how many to show; 0 for all, and for every branch of a tree\n",
	.run = run_report,
};
