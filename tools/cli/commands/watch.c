// SPDX-License-Identifier: GPL-2.0-only
#include <stdio_ext.h>
#include <unistd.h>

#include "tools/cli/live-pairs.h"
#include "tools/output/fold.h"
#include "tools/output/report/report.h"
#include "tools/record/diagnostics.h"

/* With a drain every fifth of this, an event is shown well within 200 ms. */
#define DELAY		(120 * NS_PER_MS)
#define ENTRIES_MAX	200000

static struct run run;
static struct fields fields = { .model = &run.model };
static struct profile profile = { &run.model, .fields = &fields };
static uint64_t events, lost;

static void show_pair(const struct pair *pair);

static struct live_pairs pairs = { show_pair };

static void show_pair(const struct pair *pair)
{
	model_id site = latency_row(&pairs.latency, &profile, pair)->site;

	printf("%9s  at %s on CPU %u", human_time(pair->ns), timestamp_text(pair->begin.time), pair->begin.cpu);
	print_labels(&run.model, site, NULL);
	printf(" %" PRIu64 "\n", model_task(&run.model, pair->begin.task)->tid);
	print_stacks(&run.model, model_site(&run.model, site)->kernel, model_site(&run.model, site)->user);
	putchar('\n');
}

static void show(const struct sample *sample, void *unused)
{
	(void)unused;
	if (!live_pairs_feed(&pairs, sample))
		print_sample(&fields, sample);
	events += !sample->lost;
	lost += sample->lost;
	/* Nothing that has been printed is needed again. */
	if (run.model.entries.count > ENTRIES_MAX) {
		live_pairs_forget(&pairs);
		profile_free(&profile);
		fields_free(&fields);
		capture_reset_model(&run.capture);
		capture_name_sources(&run.capture);
	}
}

static void parse(struct record_opts *opts, int argc, char **argv)
{
	static const struct option options[] = { LIVE_OPTIONS, { "min", required_argument, NULL, OPT_RECORD_END }, { 0 } };
	int option;

	record_opts_init(opts);
	while ((option = next_option(argc, argv, LIVE_LETTERS, options)) != -1) {
		if (option == OPT_RECORD_END)
			pairs.latency.least = parse_time("--min", optarg);
		else
			record_opts_option(opts, option);
	}
	record_opts_finish(opts, argv + optind);
	if (pairs.latency.least && !opts->latencies.count)
		die_usage("--min is the least time of a pair; add --latency");
}

static int watch(int argc, char **argv)
{
	struct record_opts opts;
	bool closed;
	int status;

	parse(&opts, argc, argv);
	run_start(&run, &opts, (struct run_options) { DELAY, STDOUT_FILENO });
	live_pairs_begin(&pairs, &opts, &run.capture, &fields);
	run.capture.deliver = show;
	if (!opts.command && !opts.duration)
		say("watching; press Ctrl-C to stop");
	while (capture_step(&run.capture) && !fflush(stdout) && !ferror(stdout))
		;
	capture_finish(&run.capture);

	closed = (fflush(stdout) || ferror(stdout)) && errno == EPIPE;
	if (closed) {
		/* Whoever was reading has seen enough. */
		__fpurge(stdout);
		clearerr(stdout);
	} else {
		say("%" PRIu64 " events, %" PRIu64 " lost", events, lost);
		print_diagnostics(&run.capture);
	}
	live_pairs_end(&pairs);
	profile_free(&profile);
	fields_free(&fields);
	status = run_finish(&run);
	record_opts_free(&opts);
	return status;
}

const struct command watch_command = {
	.name = "watch",
	.summary = "Print events with their stacks as they happen",
	.help = "-e EVENT [OPTIONS] [-- COMMAND...]\n\n" LIVE_HELP
		"  --min TIME           with --latency: print only the pairs that take this long\n",
	.run = watch,
};
