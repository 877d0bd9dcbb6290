// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/cli/setup.h"
#include "tools/record/module.h"
#include "tools/record/tracefs-objects.h"

/* A session pins what we made, so if we die, it has to go first. */
static void leave_tracefs(int status, void *argument)
{
	struct capture *capture = argument;

	/* Any other thread would be waiting for itself; the next run sweeps up after it. */
	if (status && capture->has_threads && gettid() == getpid())
		capture_disconnect(capture);
	else if (status && !capture->has_threads)
		stackring_close(capture->session);
	scratch_sweep();
}

void setup_session(const struct choice *choice, struct capture *capture)
{
	module_load();
	checked(stackring_open(&capture->session, &choice->config));
	on_exit(leave_tracefs, capture);
	if (choice->unwind == UNWIND_DWARF && choice->config.flags & SR_CONFIG_USER_STACKS &&
	    !(stackring_info(capture->session)->flags & SR_CONFIG_USER_COPIES))
		die("--unwind dwarf works on x86-64 only; leave it out, to follow frame pointers");
	scratch_begin();
	add_wishes(capture->session, choice->wishes.at, choice->wishes.count,
		   choice->no_fields ? SR_ADD_NO_FIELDS : 0);
	if (choice->hz)
		checked(stackring_add_timer(capture->session, choice->hz));
	scratch_end();
	capture_connect(capture, capture->session);
}

void setup_following(const struct choice *choice, struct capture *capture, int child)
{
	/* Markers and wakeups can come from any process. */
	if (!(choice->config.flags & SR_CONFIG_FOLLOW) || choice->config.name[0] || choice->off_cpu)
		capture_follow(capture, 0, 0);
	if (choice->config.flags & SR_CONFIG_FOLLOW && !choice->pids.count)
		capture_follow(capture, child, SR_FOLLOW_FROM_EXEC);
	vector_for_each(pid, &choice->pids)
		capture_follow(capture, *pid, 0);
}
