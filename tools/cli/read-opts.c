// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/cli/read-opts.h"

static void parse_bound(struct bound *bound, const char *text, size_t length)
{
	char *copy = trimmed(text, length);

	bound->relative = *copy == '+';
	if (*copy)
		bound->ns = parse_time("--time", copy + bound->relative);
	free(copy);
}

static void add_choices(struct selection *selection, enum choice_kind kind, const char *option, const char *separators)
{
	struct list list = { 0 };

	parse_list(&list, option, optarg, separators);
	vector_for_each(item, &list.items) {
		struct choice choice = { kind, option, xstrdup(*item), .whole = kind == BY_COMM || kind == BY_FUNCTION ? optarg : NULL };
		char *dash = kind == BY_CPU ? strchr(*item + 1, '-') : NULL;

		if (dash)
			*dash = '\0';
		choice.first = kind == BY_PID || kind == BY_CPU ? parse_number(option, *item, 0, INT32_MAX) : 0;
		choice.last = dash ? parse_number(option, dash + 1, choice.first, INT32_MAX) : choice.first;
		vector_push(&selection->choices, choice);
	}
	list_free(&list);
}

bool read_opts_weigh(const struct read_opts *opts, const char *weight)
{
	return opts->weight && !strcasecmp(opts->weight, weight);
}

static void set_weight(struct read_opts *opts, const char *weight)
{
	if (opts->details.kind && !read_opts_weigh(opts, weight ?: ""))
		die_usage("a report has one weight, and %s is a second beside %s; leave one out", weight ?: "count", opts->weight);
	opts->weight = weight;
}

/* People also write its value as they do for record, with a space. A file of that name comes first. */
static void take_latency(struct read_opts *opts, char **argv)
{
	struct preset *next = !optarg && argv[optind] && access(argv[optind], F_OK) && !strchr("./-", *argv[optind]) ?
			      preset_parse(argv[optind]) : NULL;
	const char *text = next ? argv[optind++] : optarg;
	struct list list = { 0 };

	if (next)
		preset_free(next);
	if (text)
		parse_list(&list, "--latency", text, ",");
	vector_for_each(item, &list.items)
		vector_push(&opts->details.latency.presets, preset_choose(*item));
	list_free(&list);
	set_weight(opts, WEIGHT_LATENCY);
	opts->details.kind = OF_PAIRS;
}

/* perf's takes such as "graph,0.5,caller", with a space before it. */
static void skip_call_graph(char **argv)
{
	const char *next = optarg ? NULL : argv[optind];

	optind += next && access(next, F_OK) &&
		  strstr(" graph flat fractal folded none caller callee ", short_text(" %.*s ", (int)strcspn(next, ","), next));
}

static const char *existing(const char *option, const char *path)
{
	if (access(path, R_OK))
		die("%s: cannot read %s: %m; check the path", option, path);
	return path;
}

void read_opts_finish(struct read_opts *opts, char **argv)
{
	for (char **rest = argv + optind; *rest; rest++)
		vector_push(&opts->files, *rest);
	if (opts->details.idle.is_wanted && !read_opts_weigh(opts, WEIGHT_OFF_CPU))
		die_usage("--idle adds to the time that was spent blocked; add --off-cpu");
	if (opts->wants_errors && opts->weight)
		die_usage("--errors counts, and %s is a second weight; leave one out", opts->weight);
	opts->details.kind = opts->wants_errors ? OF_ERRORS : opts->details.kind;
	if (opts->details.latency.least && !read_opts_weigh(opts, WEIGHT_LATENCY))
		die_usage("--min is the least time of a pair; add --latency");
	if (opts->details.leaks.with_caches && !read_opts_weigh(opts, WEIGHT_LEAKED))
		die_usage("--caches adds to what has leaked; add --leaks");
}

void read_opts_take(struct read_opts *opts, int option, char **argv)
{
	struct selection *selection = &opts->selection;
	const char *comma = optarg ? strchr(optarg, ',') : NULL;

	switch (option) {
	case OPT_EVENT:
		add_choices(selection, BY_EVENT, "--event", ",");
		break;
	case OPT_COMM:
		/* A name may itself be spaces, commas or nothing. */
		if (!optarg[strspn(optarg, ", \t\r\n")])
			vector_push(&selection->choices, (struct choice) { BY_COMM, "--comm", xstrdup(optarg) });
		else
			add_choices(selection, BY_COMM, "--comm", ",");
		break;
	case OPT_PID:
		add_choices(selection, BY_PID, "--pid", ", \t\n");
		break;
	case OPT_CPU:
		add_choices(selection, BY_CPU, "--cpu", ",");
		break;
	case OPT_THROUGH:
		add_choices(selection, BY_FUNCTION, "--through", ",");
		break;
	case OPT_WHERE:
		selection->where = where_parse(optarg, selection->where);
		break;
	case OPT_TIME:
		if (!comma)
			die_usage("--time takes FROM,TO, and either may be empty; such as 12.5,13 or +1s,");
		parse_bound(&selection->from, optarg, comma - optarg);
		parse_bound(&selection->to, comma + 1, strlen(comma + 1));
		if (selection->from.relative == selection->to.relative && selection->from.ns > selection->to.ns)
			die_usage("--time %s ends before it begins; swap the two", optarg);
		break;
	case OPT_LINES:
		opts->with_lines = true;
		break;
	case OPT_VMLINUX:
		opts->vmlinux = existing("--vmlinux", optarg);
		opts->with_lines = true;
		break;
	case OPT_DEBUG_DIR:
		vector_push(&opts->debug_folders.items, xstrdup(existing("--debug-dir", optarg)));
		opts->with_lines = true;
		break;
	case 'i':
		vector_push(&opts->files, optarg);
		break;
	case 'g':
		skip_call_graph(argv);
		break;
	case OPT_ORIGINS:
		opts->wants_errors = true;
		break;
	case OPT_IDLE:
		opts->details.idle.is_wanted = true;
		break;
	case OPT_WEIGHT:
		optarg = strtok(optarg, " \t\r\n") ?: "";
		set_weight(opts, strcasecmp(optarg, "count") ? optarg : NULL);
		break;
	case OPT_WEIGHT_OFF_CPU:
		set_weight(opts, WEIGHT_OFF_CPU);
		break;
	case OPT_WEIGHT_LATENCY:
		take_latency(opts, argv);
		break;
	case OPT_WEIGHT_LEAKS:
		set_weight(opts, WEIGHT_LEAKED);
		opts->details.kind = OF_LEAKS;
		break;
	case OPT_MIN:
		opts->details.latency.least = parse_time("--min", optarg);
		break;
	case OPT_CACHES:
		opts->details.leaks.with_caches = true;
		break;
	}
}
