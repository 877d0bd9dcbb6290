// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/cli/setup.h"
#include "tools/kernel/module.h"
#include "tools/kernel/tracefs-objects.h"

/* A session pins what we made, so if we die, it has to go first. */
static void leave_tracefs(int status, void *argument)
{
	struct capture *capture = argument;

	/* Any other thread would be waiting for itself; the next run sweeps up after it. */
	if (status && capture->has_threads && gettid() == getpid())
		capture_disconnect(capture);
	else if (status && !capture->has_threads)
		stackring_close(capture->session);
	tracefs_objects_sweep();
}

void setup_session(const struct record_opts *opts, struct capture *capture)
{
	module_load();
	checked(stackring_open(&capture->session, &opts->config));
	on_exit(leave_tracefs, capture);
	if (opts->unwind == UNWIND_DWARF && opts->config.flags & SR_CONFIG_USER_STACKS &&
	    !(stackring_info(capture->session)->flags & SR_CONFIG_USER_COPIES))
		die("--unwind dwarf works on x86-64 and arm64 only; leave it out, to follow frame pointers");
	capture->evlist = (struct evlist) {
		capture->session, opts->specs.at, opts->specs.count,
		(opts->no_fields ? SR_ADD_NO_FIELDS : 0) | (opts->only_perf ? SR_ADD_PERF : 0),
		opts->config.flags & SR_CONFIG_FOLLOW && !opts->pids.count && !opts->cpus, opts->config.flags & SR_CONFIG_AWAIT_MODULES,
		{ sizeof(struct sr_loads) }
	};
	evlist_attach(&capture->evlist);
	if (opts->hz)
		checked(stackring_add_timer(capture->session, opts->hz));
	capture_connect(capture, capture->session);
}

void setup_following(const struct record_opts *opts, struct capture *capture, int child)
{
	/* Markers and wakeups can come from any process. */
	if (!(opts->config.flags & SR_CONFIG_FOLLOW) || opts->config.name[0] || opts->off_cpu || opts->timeline)
		capture_follow(capture, 0, 0);
	if (opts->config.flags & SR_CONFIG_FOLLOW && !opts->pids.count)
		capture_follow(capture, child, SR_FOLLOW_FROM_EXEC);
	vector_for_each(pid, &opts->pids)
		capture_follow(capture, *pid, 0);
}
