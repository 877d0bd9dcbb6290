// SPDX-License-Identifier: GPL-2.0-only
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
	vector_for_each(item, &list.items)
		vector_push(&selection->choices, (struct choice) {
			kind, option, xstrdup(*item), kind == BY_PID ? parse_number(option, *item, 0, INT32_MAX) : 0,
			kind == BY_COMM ? optarg : NULL
		});
	list_free(&list);
}

void read_opts_take(struct read_opts *opts, int option)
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
	case OPT_WEIGHT:
		opts->weight = strtok(optarg, " \t\r\n") ?: "";
		opts->weight = strcasecmp(opts->weight, "count") ? opts->weight : NULL;
		break;
	case OPT_WEIGHT_OFF_CPU:
		opts->weight = "off-cpu";
		break;
	}
}
