// SPDX-License-Identifier: GPL-2.0-only
#include "tools/cli/cli.h"
#include "tools/history/helper.h"

struct request {
	const char *path;
	uint64_t last;
};

static void take_last(void *target, const char *value)
{
	struct request *request = target;

	request->last = parse_time("--last", value) ?: 1;
}

static const struct option_spec snapshot_options[] = {
	{
		.name = "output", .letter = 'o', .value = "FILE",
		.field = OPTION_FIELD(struct request, path),
		.help = "default " DEFAULT_TRACE "; - is standard output",
	}, {
		.name = "last", .value = "TIME", .take = take_last,
		.help = "only this much, up to now or to the freeze",
	},
	{ 0 }
};

static int snapshot(struct parser *parser)
{
	struct sr_history_status history = { .size = sizeof(history) };
	struct request request = { .path = DEFAULT_TRACE };
	struct stackring *session;
	struct output output;
	const char *name;
	int status;

	parser_add(parser, "Options", snapshot_options, &request);
	parser_run(parser);
	name = only_argument(parser, NULL);
	checked(stackring_attach(&session, name));
	checked(stackring_history_status(session, &history));
	if (request.last && stackring_info(session)->flags & SR_CONFIG_AGGREGATE)
		die("--last needs single events, and %s has totals; leave it out, or start the "
		    "history without --aggregate", name);
	output_open_trace(&output, program_drafts(), request.path);

	status = save_history(name, session, &output, request.last);
	if (status == EXIT_SUCCESS)
		output_publish_trace(&output);
	stackring_close(session);
	return status;
}

const struct command snapshot_command = {
	.name = "snapshot",
	.summary = "Save what a flight recorder holds, while it goes on",
	.usage = "NAME [-o FILE] [--last TIME]",
	.run = snapshot,
};
