/* SPDX-License-Identifier: GPL-2.0-only */
/* A live run: the session, the command if there is one, and the reasons to end. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include <signal.h>

#include "tools/cli/choice.h"
#include "tools/trace/capture.h"

struct run {
	const struct choice *choice;
	struct model model;
	struct capture capture;
	uint64_t started;
	uint64_t deadline;
	uint64_t checked;	/* when we last looked whether the -p processes are there */
	int signals;		/* a signalfd */
	sigset_t old_mask;
	pid_t child;		/* 0 if there is none, or once it is waited for */
	int status;
};

/*
 * Starts the session and then the command, or dies having changed nothing. The
 * command's output goes to standard error if @keep_stdout. @run is static.
 */
void run_start(struct run *run, const struct choice *choice, bool keep_stdout);
/* Passes some samples to the capture's callback. Returns false when it is time to stop. */
bool run_step(struct run *run);
/* Ends the command if it is still running, and returns the status to exit with. */
int run_finish(struct run *run);

#endif
