// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/cli/read-opts.h"

static void add_choices(struct read_opts *opts, enum choice_kind kind, const char *option,
			const char *value)
{
	bool is_number = kind == BY_PID || kind == BY_CPU;
	struct list list = { 0 };

	parse_list(&list, option, value, kind == BY_PID ? ", \t\n" : ",");
	vector_for_each(item, &list.items) {
		char *dash = kind == BY_CPU ? strchr(*item + 1, '-') : NULL;
		struct choice choice = {
			.kind = kind,
			.option = option,
			.text = xstrdup(*item),
			.whole = kind == BY_COMM || kind == BY_FUNCTION ? value : NULL,
		};

		if (dash)
			*dash = '\0';
		choice.first = is_number ? parse_number(option, *item, 0, INT32_MAX) : 0;
		choice.last = choice.first;
		if (dash)
			choice.last = parse_number(option, dash + 1, choice.first, INT32_MAX);
		vector_push(&opts->selection.choices, choice);
	}
	list_free(&list);
}

static void take_input(void *target, const char *value)
{
	struct read_opts *opts = target;

	vector_push(&opts->files, value);
}

static void take_event(void *opts, const char *value)
{
	add_choices(opts, BY_EVENT, "--event", value);
}

static void take_comm(void *target, const char *value)
{
	struct read_opts *opts = target;

	/* A name may itself be spaces, commas or nothing. */
	if (value[strspn(value, ", \t\r\n")])
		add_choices(opts, BY_COMM, "--comm", value);
	else
		vector_push(&opts->selection.choices, (struct choice) {
			.kind = BY_COMM, .option = "--comm", .text = xstrdup(value)
		});
}

static void take_pid(void *opts, const char *value)
{
	add_choices(opts, BY_PID, "--pid", value);
}

static void take_cpu(void *opts, const char *value)
{
	add_choices(opts, BY_CPU, "--cpu", value);
}

static void take_through(void *opts, const char *value)
{
	add_choices(opts, BY_FUNCTION, "--through", value);
}

static void take_where(void *target, const char *value)
{
	struct read_opts *opts = target;

	opts->selection.where = where_parse(value, opts->selection.where);
}

static void parse_bound(struct bound *bound, const char *text, size_t length)
{
	char *copy = trimmed(text, length);

	bound->relative = *copy == '+';
	if (*copy)
		bound->ns = parse_time("--time", copy + bound->relative);
	free(copy);
}

static void take_time(void *target, const char *value)
{
	struct read_opts *opts = target;
	struct bound *from = &opts->selection.from, *to = &opts->selection.to;
	const char *comma = strchr(value, ',');

	if (!comma)
		die_usage("--time takes FROM,TO, and either may be empty; such as 12.5,13 or +1s,");
	parse_bound(from, value, comma - value);
	parse_bound(to, comma + 1, strlen(comma + 1));
	if (from->relative == to->relative && from->ns > to->ns)
		die_usage("--time %s ends before it begins; swap the two", value);
}

static const char *existing(const char *option, const char *path)
{
	if (access(path, R_OK))
		die("%s: cannot read %s: %m; check the path", option, path);
	return path;
}

static void take_vmlinux(void *target, const char *value)
{
	struct read_opts *opts = target;

	opts->vmlinux = existing("--vmlinux", value);
	opts->with_lines = true;
}

static void take_debug_dir(void *target, const char *value)
{
	struct read_opts *opts = target;

	vector_push(&opts->debug_folders.items, xstrdup(existing("--debug-dir", value)));
	opts->with_lines = true;
}

/* perf's -g takes a value such as "graph,0.5,caller". */
static bool is_call_graph(const char *word)
{
	return strstr(" graph flat fractal folded none caller callee ",
		      short_text(" %.*s ", (int)strcspn(word, ","), word));
}

static const struct option_spec select_options[] = {
	{
		.name = "input", .letter = 'i', .value = "FILE", .take = take_input,
		.help = "another way to name a FILE",
	}, {
		.name = "event", .value = "GLOB", .take = take_event, .help = "only these events",
	}, {
		.name = "comm", .value = "NAME", .take = take_comm,
		.help = "only tasks of this name",
	}, {
		.name = "pid", .value = "ID", .take = take_pid,
		.help = "only this process, or this thread",
	}, {
		.name = "tid", .value = "ID", .take = take_pid, .help = "the same",
	}, {
		.name = "cpu", .value = "LIST", .take = take_cpu,
		.help = "only these CPUs, such as 0,2-3",
	}, {
		.name = "through", .value = "GLOB", .take = take_through,
		.help = "only stacks with such a function, or MODULE:GLOB",
	}, {
		.name = "where", .value = "EXPR", .take = take_where,
		.help = "only where fields pass, as for --filter: 'ret == ENOENT'",
	}, {
		.name = "failed", .field = OPTION_FIELD(struct read_opts, selection.only_failed),
		.help = "only calls that returned an error",
	}, {
		.name = "time", .value = "FROM,TO", .take = take_time,
		.help = "in seconds as script shows them, or +TIME from the first event",
	},
	{ 0 }
};

static const struct option_spec stack_options[] = {
	{
		.name = "lines", .field = OPTION_FIELD(struct read_opts, with_lines),
		.help = "add source lines and inlined frames, from files of the same build",
	}, {
		.name = "vmlinux", .value = "FILE", .take = take_vmlinux,
		.help = "the same, with this kernel",
	}, {
		.name = "debug-dir", .value = "DIR", .take = take_debug_dir,
		.help = "the same, and missing names, from the files in here; repeatable",
	}, {
		.name = "debuginfod", .field = OPTION_FIELD(struct read_opts, fetches),
		.help = "fetch missing names from $DEBUGINFOD_URLS, which learns what was run",
	}, {
		.name = "call-graph", .letter = 'g', .value = "HOW", .is_value = is_call_graph,
		.help = "is taken as perf takes it, and changes nothing",
	}, {
		.name = "stdio", .help = "likewise",
	},
	{ 0 }
};

void read_opts_init(struct read_opts *opts, struct parser *parser)
{
	*opts = (struct read_opts) { .selection = SELECT_ALL };
	parser_add(parser, "What to read (all but --time can be repeated)", select_options, opts);
	parser_add(parser, "Stacks", stack_options, opts);
}

void read_opts_finish(struct read_opts *opts, const struct parser *parser)
{
	for (char **file = parser->arguments; *file; file++)
		vector_push(&opts->files, *file);
}

void read_opts_free(struct read_opts *opts)
{
	selection_free(&opts->selection);
	list_free(&opts->debug_folders);
	free(opts->files.at);
}
