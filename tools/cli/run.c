// SPDX-License-Identifier: GPL-2.0-only
#include <sys/resource.h>
#include <unistd.h>

#include "tools/cli/run.h"
#include "tools/cli/setup.h"
#include "tools/record/diagnostics.h"
#include "tools/record/pipeline.h"

void run_start(struct run *run, const struct record_opts *opts, struct run_options options)
{
	*run = (struct run) {
		.supervisor = {
			.opts = opts,
			.capture = &run->capture,
			.workload = &run->workload,
			.output = options.output,
		},
	};
	capture_init(&run->capture, &run->model);
	setup_session(opts, &run->capture);
	warn_of_bpf(&run->capture);
	if (options.output == STDOUT_FILENO &&
	    !(opts->config.flags & (SR_CONFIG_FOLLOW | SR_CONFIG_OWN_EVENTS)))
		ignore_pipeline(run->capture.session);
	supervisor_init(&run->supervisor);
	if (opts->command)
		workload_prepare(&run->workload, opts->command, stackring_fd(run->capture.session),
				 &run->supervisor.old_mask, options.keep_stdout);

	/* After the fork: the command runs as it would have without us. */
	setpriority(PRIO_PROCESS, 0, -10);
	setup_following(opts, &run->capture, run->workload.pid);
	if (options.takes_sleepers)
		setup_sleepers(opts, &run->capture);
	capture_start(&run->capture, options.delay);
	run->started = now_ns();
	if (opts->command)
		workload_release(&run->workload);
	supervisor_start(&run->supervisor, run->started);
}

int run_finish(struct run *run)
{
	int status;

	supervisor_join(&run->supervisor);
	status = workload_finish(&run->workload);
	if (run->capture.failure)
		say("the recording ended early: %s", run->capture.failure);
	if (!evlist_diagnose(&run->capture.evlist) || run->capture.failure)
		status = status ?: EXIT_FAILURE;
	capture_free(&run->capture);
	model_reset(&run->model);
	return status;
}
