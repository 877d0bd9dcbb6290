/* SPDX-License-Identifier: GPL-2.0-only */
/* Ends a live run on time, from a thread of its own: the main one may be stuck in a write. */
#ifndef CLI_SUPERVISOR_H
#define CLI_SUPERVISOR_H

#include "tools/cli/record-opts.h"
#include "tools/cli/workload.h"
#include "tools/record/capture.h"

struct supervisor {
	/* The owner sets these. */
	const struct record_opts *opts;
	struct capture *capture;
	struct workload *workload;	/* ours until supervisor_join() */
	int output;			/* where the main thread writes, if that can block; or -1 */

	sigset_t old_mask;
	int signals;			/* a signalfd */
	int quit;			/* an eventfd */
	uint64_t deadline;
	bool interrupted;
	pthread_t main, thread;
};

/* Blocks the signals that it will take. Before any other thread is started. */
void supervisor_init(struct supervisor *supervisor);
void supervisor_start(struct supervisor *supervisor, uint64_t started);
void supervisor_join(struct supervisor *supervisor);

#endif
