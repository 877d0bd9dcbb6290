// SPDX-License-Identifier: GPL-2.0-only
#include <stdio_ext.h>
#include <unistd.h>

#include "tools/cli/run.h"
#include "tools/output/describe.h"
#include "tools/record/diagnostics.h"

/* With a drain every fifth of this, an event is shown well within 200 ms. */
#define DELAY		(120 * NS_PER_MS)
#define ENTRIES_MAX	200000

static struct run run;
static struct fields fields = { .model = &run.model };
static uint64_t events, lost;

static void show(const struct sample *sample, void *unused)
{
	(void)unused;
	print_sample(&fields, sample);
	events += !sample->lost;
	lost += sample->lost;
	/* Nothing that has been printed is needed again. */
	if (run.model.entries.count > ENTRIES_MAX) {
		fields_free(&fields);
		capture_reset_model(&run.capture);
	}
}

static int watch(int argc, char **argv)
{
	struct record_opts opts;
	bool closed;
	int status;

	record_opts_parse_live(&opts, argc, argv);
	run_start(&run, &opts, (struct run_options) { DELAY, STDOUT_FILENO });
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
	fields_free(&fields);
	status = run_finish(&run);
	record_opts_free(&opts);
	return status;
}

const struct command watch_command = {
	.name = "watch",
	.summary = "Print events with their stacks as they happen",
	.help = "-e EVENT [OPTIONS] [-- COMMAND...]\n\n" LIVE_HELP,
	.run = watch,
};
