// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/cli/setup.h"

/* A session pins what we made in tracefs, so if we are dying, it has to be closed first. */
static void leave_tracefs(int status, void *argument)
{
	struct capture *capture = argument;

	/* Another thread gets here only when memory runs out. The next run then sweeps up. */
	if (status && capture->has_threads && gettid() == getpid())
		capture_disconnect(capture);
	else if (status && !capture->has_threads)
		stackring_close(capture->session);
	tracefs_objects_sweep(&capture->tracefs);
}

void setup_session(const struct record_opts *opts, struct capture *capture)
{
	uint32_t flags = opts->config.flags;

	module_load();
	checked(stackring_open(&capture->session, &opts->config));
	on_exit(leave_tracefs, capture);
	capture->evlist = (struct evlist) {
		.session = capture->session,
		.kernel = &capture->kernel,
		.tracefs = &capture->tracefs,
		.specs = opts->specs.at,
		.count = opts->specs.count,
		.flags = (opts->no_fields ? SR_ADD_NO_FIELDS : 0) |
			 (opts->only_perf ? SR_ADD_PERF : 0),
		.follows_command = flags & SR_CONFIG_FOLLOW && !opts->pids.count && !opts->cpus,
		.awaits_modules = flags & SR_CONFIG_AWAIT_MODULES,
	};
	evlist_attach(&capture->evlist);
	if (opts->hz)
		checked(stackring_add_timer(capture->session, opts->hz));
	capture_connect(capture, capture->session);
}

void setup_following(const struct record_opts *opts, struct capture *capture, int child)
{
	/* Markers and wakeups can come from any process. */
	if (!(opts->config.flags & SR_CONFIG_FOLLOW) || opts->config.name[0] || opts->off_cpu ||
	    opts->timeline)
		capture_follow(capture, 0, 0);
	if (opts->config.flags & SR_CONFIG_FOLLOW && !opts->pids.count)
		capture_follow(capture, child, SR_FOLLOW_FROM_EXEC);
	vector_for_each(pid, &opts->pids)
		capture_follow(capture, *pid, 0);
}
