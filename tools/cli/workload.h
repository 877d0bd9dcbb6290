/* SPDX-License-Identifier: GPL-2.0-only */
/* The command that a live run traces. */
#ifndef CLI_WORKLOAD_H
#define CLI_WORKLOAD_H

#include <signal.h>

#include "tools/util/util.h"

/* All zeroes is none. */
struct workload {
	char **command;
	pid_t pid;		/* 0 once it has been waited for */
	int gate;
	bool terminated;	/* by us */
	int status;		/* to exit with */
};

/* Returns whether the command seems to load or unload a module, itself or in a script. */
bool command_handles_modules(char *const *command);
/*
 * Forks its process, which closes @private, takes @mask and waits to be released.
 * Its output goes to standard error if @keep_stdout.
 */
void workload_prepare(struct workload *workload, char **command, int private, const sigset_t *mask,
		      bool keep_stdout);
/* Dies if it cannot be run. */
void workload_release(struct workload *workload);
/* Returns true only the first time that it finds the command has ended. */
bool workload_has_ended(struct workload *workload);
/* Sends SIGTERM, if it is still running. */
void workload_terminate(struct workload *workload);
/* Terminates the command and waits a little for it. Returns the status to exit with. */
int workload_finish(struct workload *workload);

#endif
