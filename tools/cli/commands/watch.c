// SPDX-License-Identifier: GPL-2.0-only
#include <stdio_ext.h>

#include "tools/cli/live.h"
#include "tools/output/listing.h"
#include "tools/record/diagnostics.h"

/* With a drain every fifth of this, an event is shown well within 200 ms. */
#define DELAY		(120 * NS_PER_MS)
/* Only the pairs that are open are needed again, so the model stays small. */
#define ENTRIES_MAX	200000

struct request {
	uint64_t least;
	bool is_json, only_failed;
};

static void take_least(void *target, const char *value)
{
	struct request *request = target;

	request->least = parse_time_with_unit("--min", value);
}

static const struct option_spec watch_options[] = {
	{
		.name = "min", .value = "TIME", .take = take_least,
		.help = "with --syscalls or --latency: print only those that take this long",
	}, {
		.name = "failed", .field = OPTION_FIELD(struct request, only_failed),
		.help = "print only calls that returned an error",
	}, {
		.name = "json", .field = OPTION_FIELD(struct request, is_json),
		.help = "one object a line, as in \"export --format jsonl\"",
	},
	{ 0 }
};

static int watch(struct parser *parser)
{
	static struct live live = { .entries_max = ENTRIES_MAX };
	struct json json = { .out = stdout };
	struct request request = { 0 };
	struct listing listing;
	struct capture *capture = &live.run.capture;
	struct record_opts opts;
	int status;

	record_opts_init_live(&opts, parser);
	parser_add(parser, NULL, watch_options, &request);
	parser_run(parser);
	record_opts_finish(&opts, parser->arguments);
	if (opts.aggregates)
		die_usage("watch prints single events; for totals as they grow, use \"stackring "
			  "top\"");
	if (request.least && !opts.latencies.count)
		die_usage("--min is the least time of a pair; add --latency");

	listing_init(&listing, &live.input, request.is_json ? &json : NULL);
	live.listener = &listing.listener;
	live.least = request.least;
	live_start(&live, &opts, DELAY, false);
	live.selection.only_failed = request.only_failed;
	if (!opts.command && !opts.duration)
		say("watching; press Ctrl-C to stop");
	while (capture_step(capture) && !fflush(stdout) && !ferror(stdout))
		;
	live_stop(&live);

	if ((fflush(stdout) || ferror(stdout)) && errno == EPIPE) {
		/* Whoever was reading has seen enough. */
		__fpurge(stdout);
		clearerr(stdout);
	} else {
		say("%" PRIu64 " events, %" PRIu64 " lost", live.input.events, live.input.lost);
		print_diagnostics(capture);
	}
	status = live_finish(&live);
	listing_free(&listing);
	record_opts_free(&opts);
	return status;
}

const struct command watch_command = {
	.name = "watch",
	.summary = "Print events with their stacks as they happen",
	.usage = "-e EVENT [OPTIONS] [-- COMMAND...]",
	.runs_program = true,
	.run = watch,
};
