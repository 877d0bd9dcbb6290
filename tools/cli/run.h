/* SPDX-License-Identifier: GPL-2.0-only */
/* A live run: the session, the command if there is one, and the reasons to end. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "tools/cli/supervisor.h"

struct run {
	struct model model;
	struct capture capture;
	struct workload workload;
	struct supervisor supervisor;
	uint64_t started;
};

struct run_options {
	uint64_t delay;		/* see struct capture */
	int output;		/* see struct supervisor */
	bool keep_stdout;	/* the command's output goes to standard error */
	bool takes_sleepers;	/* if the presets have a use for them */
};

/*
 * Starts the session and then the command, or dies having changed nothing. @run is static.
 * Go on with capture_step() until that fails, and then capture_finish().
 */
void run_start(struct run *run, const struct record_opts *opts, struct run_options options);
/* Ends the command if it is still running, and returns the status to exit with. */
int run_finish(struct run *run);

#endif
