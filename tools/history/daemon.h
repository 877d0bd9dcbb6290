/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A history's daemon keeps track of what processes map, and holds their files.
 * It takes the snapshots, so that those which have exited keep their symbols.
 * It also supplies the rules for user code. Recording does not depend on it.
 */
#ifndef HISTORY_DAEMON_H
#define HISTORY_DAEMON_H

#include "tools/record/capture.h"
#include "tools/trace/output-file.h"

/* Returns the socket, or -1. Before the session is started, so that nobody finds it missing. */
int daemon_listen(const struct stackring *session, const char *name);
/* Serves until the session is stopped. @capture is connected to it. */
void daemon_serve(struct capture *capture, const char *name, int listener);

/* Has the daemon run take_snapshot(). Returns its status, or -1 if there is none to ask. */
int daemon_snapshot(const struct stackring *session, const char *name, const struct output *output,
		    uint64_t last);
/* Ends the daemon, if there is one, and waits for that. */
void daemon_dismiss(const struct stackring *session, const char *name);

#endif
