// SPDX-License-Identifier: GPL-2.0-only
#include "tools/cli/read-opts.h"

static void parse_bound(struct bound *bound, const char *text, size_t length)
{
	char *copy = xstrndup(text, length);

	bound->relative = *copy == '+';
	if (length)
		bound->ns = parse_time("--time", copy + bound->relative);
	free(copy);
}

void read_opts_take(struct read_opts *opts, int option)
{
	struct selection *selection = &opts->selection;
	const char *comma = optarg ? strchr(optarg, ',') : NULL;

	switch (option) {
	case OPT_EVENT:
		vector_push(&selection->events, optarg);
		break;
	case OPT_COMM:
		vector_push(&selection->comms, optarg);
		break;
	case OPT_PID:
		for (char *pid; (pid = strsep(&optarg, ","));)
			vector_push(&selection->pids, parse_number("--pid", pid, 0, INT32_MAX));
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
		opts->weight = strcmp(optarg, "count") ? optarg : NULL;
		break;
	case OPT_WEIGHT_OFF_CPU:
		opts->weight = "off-cpu";
		break;
	}
}
