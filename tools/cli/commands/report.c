// SPDX-License-Identifier: GPL-2.0-only
#include "tools/cli/question.h"

#define KEYS_MAX 16
/* The default of --top with --by or --json. */
#define TOP_OF_ROWS 10

/* Another way to show the rows of any report that has them. */
struct view {
	struct option_spec option[2];	/* the second ends the list */
	void (*print)(const struct report *report);
	size_t top;
	bool keeps_rows;		/* so --by and --json make sense with it */
	bool is_tree;
};

static bool is_side(const char *word)
{
	return !strcasecmp(word, "user") || !strcasecmp(word, "kernel");
}

static const struct view views[] = {
	{
		.option = { { .name = "stacks", .value = "user|kernel", .is_value = is_side,
			      .take = question_take_side, .choices = "user kernel",
			      .help = "whole stacks; or in any report, one side's frames" } },
		.print = report_stacks, .top = 10, .keeps_rows = true,
	}, {
		.option = { { .name = "functions",
			      .help = "each function, by itself and with what it calls" } },
		.print = report_functions, .top = 25,
	}, {
		.option = { { .name = "callers",
			      .help = "trees from each innermost function out to its callers" } },
		.print = report_callers, .top = 10, .is_tree = true,
	}, {
		.option = { { .name = "callees",
			      .help = "trees from each process in to what it calls" } },
		.print = report_callees, .top = 10, .is_tree = true,
	}, {
		.option = { { .name = "diff",
			      .help = "what changed from the first FILE to the second" } },
		.print = report_difference, .top = 10,
	},
};

struct request {
	struct read_opts opts;
	struct question question;
	struct report report;
	const struct view *view;	/* or NULL */
	struct grouping by;
	bool as_json;
};

static void take_keys(void *target, const char *value)
{
	struct request *request = target;
	struct list list = { 0 };

	parse_list(&list, "--by", value, ", \t");
	grouping_add_names(&request->by, &list);
	if (request->by.keys.count > KEYS_MAX)
		die_usage("--by takes up to %d keys; give fewer", KEYS_MAX);
	list_free(&list);
}

static void take_top(void *target, const char *value)
{
	struct request *request = target;

	request->report.top = parse_number("--top", value, 0, UINT32_MAX) ?: SIZE_MAX;
}

static const struct option_spec show_options[] = {
	{
		.name = "by", .value = "KEY[,KEY]", .take = take_keys,
		.choices = "comm pid tid cpu event module",
		.help = "group by a field, comm, pid, tid, cpu, event or module, and then by stack",
	}, {
		.name = "function", .value = "NAME",
		.field = OPTION_FIELD(struct request, report.function),
		.help = "with --callers or --callees: the tree from this function",
	}, {
		.name = "json", .field = OPTION_FIELD(struct request, as_json),
		.help = "one JSON object, with whole stacks",
	}, {
		.name = "top", .letter = 'n', .value = "N", .take = take_top,
		.help = "how many to show; 0 for all, and for every branch of a tree",
	},
	{ 0 }
};

static bool is_difference(const struct request *request)
{
	return request->view && request->view->print == report_difference;
}

static void choose_view(struct request *request, const struct parser *parser)
{
	const struct candidate *chosen = request->question.chosen;
	const char *other = chosen->kind->rows ? NULL : chosen->analysis->ops->options->name;

	for (const struct view *view = views; view < views + ARRAY_SIZE(views); view++) {
		if (!parser_was_given(parser, view->option))
			continue;
		/* With a side, --stacks gives way to another view. */
		if (request->view == views && request->question.side)
			other = NULL;
		if (other)
			die_usage("--%s and --%s are two reports; choose one", other,
				  view->option->name);
		other = view->option->name;
		request->view = view;
	}
	if (request->report.function && !(request->view && request->view->is_tree))
		die_usage("--function is the root of a tree; add --callers or --callees");
	if (is_difference(request) && request->opts.files.count != 2)
		die_usage("--diff compares two traces; name the earlier and then the later");
	if (!other || (request->view && request->view->keeps_rows))
		return;
	if (request->by.keys.count || (request->as_json && request->view))
		die_usage("%s works on rows of stacks, and --%s has none; leave one out",
			  request->by.keys.count ? "--by" : "--json", other);
}

static void parse(struct request *request, struct parser *parser, struct reading *reading)
{
	read_opts_init(&request->opts, parser);
	question_init(&request->question, parser);
	parser_add(parser, "Which report (by default the heaviest rows, with their stacks folded)",
		   NULL, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(views); i++)
		parser_add(parser, NULL, views[i].option, &request->question);
	question_add_others(&request->question, parser);
	parser_add(parser, "How to show it", show_options, request);
	parser_run(parser);

	read_opts_finish(&request->opts, parser);
	reading_init(reading, &request->opts);
	question_choose(&request->question, parser, reading);
	choose_view(request, parser);
	reading->rereads |= request->question.is_open;
	reading->shows_caveats = true;
}

static void answer(struct request *request, struct reading *reading, const char *const *paths,
		   size_t count)
{
	const struct report_kind *kind;
	struct profile *profile;

	reading_open(reading, paths, count);
	question_follow_purpose(&request->question, &reading->input,
				request->view || request->by.keys.count);
	kind = request->question.chosen->kind;
	if (kind->wants_lines && !request->as_json && !request->view)
		request->opts.with_lines |= kind->wants_lines(&reading->input);
	reading->may_find_none = kind->analysis->derives_rows;
	profile = &request->question.chosen->analysis->profile;
	profile->by = request->by.keys.count ? &request->by : NULL;
	profile->is_exclusive = request->view && !request->view->keeps_rows;
	question_answer(&request->question, &reading->input, &request->report);
	vector_for_each(by, &request->by.keys)
		key_check(&by->key, &reading->fields, "--by");
	reading_close(reading);
}

/* Reads the first trace, and sets its profile aside. */
static void answer_before(struct request *request, struct reading *reading)
{
	struct profile *profile;

	answer(request, reading, request->opts.files.at, 1);
	print_summary(&request->report, "before: ");
	profile = &request->question.chosen->analysis->profile;
	request->report.before = *profile;
	*profile = (struct profile) { 0 };
}

static void print(struct request *request)
{
	struct report *report = &request->report;
	const struct view *view = request->view;
	struct json json = { .out = stdout };

	if (!report->top && request->as_json && !request->by.keys.count)
		report->top = report->kind->json_top;
	if (!report->top && (request->as_json || request->by.keys.count))
		report->top = TOP_OF_ROWS;
	if (!report->top)
		report->top = view ? view->top : report->kind->top;

	if (request->as_json) {
		json_object(&json, NULL);
		report->kind->print_json(&json, report);
		json_caveats(&json, report->profile->caveats);
		json_object_end(&json);
		json_finish(&json);
	} else if (view) {
		print_summary(report, is_difference(request) ? "after:  " : "");
		view->print(report);
	} else {
		report->kind->print(report);
	}
}

static int run_report(struct parser *parser)
{
	struct request request = { 0 };
	struct reading reading;
	size_t first;

	parse(&request, parser, &reading);
	first = is_difference(&request);
	if (first)
		answer_before(&request, &reading);
	answer(&request, &reading, request.opts.files.at + first, request.opts.files.count - first);
	print(&request);

	profile_free(&request.report.before);
	question_free(&request.question);
	grouping_free(&request.by);
	reading_free(&reading);
	read_opts_free(&request.opts);
	return EXIT_SUCCESS;
}

const struct command report_command = {
	.name = "report",
	.summary = "Show the heaviest stacks, or what was slow, leaked, failed or changed",
	.usage = "[FILE...] [OPTIONS]" READ_USAGE,
	.run = run_report,
};
