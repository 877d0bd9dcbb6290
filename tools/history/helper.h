/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A history's helper is a daemon that keeps track of what processes map, and holds their files.
 * It takes the snapshots, so that those which have exited keep their symbols.
 * It also supplies the rules for user code. Recording does not depend on it.
 */
#ifndef HISTORY_HELPER_H
#define HISTORY_HELPER_H

#include "tools/record/capture.h"
#include "tools/trace/input-file.h"
#include "tools/trace/output-file.h"

/* Returns the socket, or -1. Before the session is started, so that nobody finds it missing. */
int helper_listen(const struct stackring *session, const char *name);
/* Serves until the session is stopped. @capture is connected to it. */
void helper_serve(struct capture *capture, const char *name, int listener);

/* Takes a snapshot, through the helper if there is one. Returns an exit status. */
int save_history(const char *name, const struct stackring *session, const struct output *output,
		 uint64_t last);
/* If @file is a history's device, gives it a snapshot as its copy. */
void input_file_take_history(struct input_file *file);
/* Ends the helper, if there is one, and waits for that. */
void helper_dismiss(const struct stackring *session, const char *name);

#endif
