// SPDX-License-Identifier: GPL-2.0-only
#include <stdio_ext.h>

#include "tools/cli/live.h"
#include "tools/output/fold.h"
#include "tools/output/report/report.h"
#include "tools/record/diagnostics.h"

/* With a drain every fifth of this, an event is shown well within 200 ms. */
#define DELAY		(120 * NS_PER_MS)
/* Only the pairs that are open are needed again, so the model stays small. */
#define ENTRIES_MAX	200000

static void show_pair(struct latency_listener *listener, const struct pair *pair, model_id site)
{
	struct model *model = &container_of(listener, struct live, listener)->run.model;

	printf("%9s  at %s on CPU %u", human_time(pair->ns), timestamp_text(pair->begin.time),
	       pair->begin.cpu);
	print_labels(model, site, NULL);
	printf(" %" PRIu64 "\n", model_task(model, pair->begin.task)->tid);
	print_stacks(model, model_site(model, site)->kernel, model_site(model, site)->user);
	putchar('\n');
}

static void show_sample(struct latency_listener *listener, const struct sample *sample)
{
	print_sample(&container_of(listener, struct live, listener)->fields, sample);
}

static void take_least(void *target, const char *value)
{
	struct live *live = target;

	live->least = parse_time_with_unit("--min", value);
}

static const struct option_spec watch_options[] = {
	{
		.name = "min", .value = "TIME", .take = take_least,
		.help = "with --latency: print only the pairs that take this long",
	},
	{ 0 }
};

static int watch(struct parser *parser)
{
	static struct live live = {
		.listener = { .take_pair = show_pair, .take_other = show_sample },
		.entries_max = ENTRIES_MAX,
	};
	struct capture *capture = &live.run.capture;
	struct record_opts opts;
	int status;

	record_opts_init_live(&opts, parser);
	parser_add(parser, NULL, watch_options, &live);
	parser_run(parser);
	record_opts_finish(&opts, parser->arguments);
	if (opts.aggregates)
		die_usage("watch prints single events; for totals as they grow, use \"stackring "
			  "top\"");
	if (live.least && !opts.latencies.count)
		die_usage("--min is the least time of a pair; add --latency");

	live_start(&live, &opts, DELAY, false);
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
