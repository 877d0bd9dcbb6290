/* SPDX-License-Identifier: GPL-2.0-only */
/* From what was chosen to a session that is ready to start. */
#ifndef CLI_SETUP_H
#define CLI_SETUP_H

#include "tools/cli/record-opts.h"
#include "tools/record/capture.h"

/* Creates the session, with its sources. @capture is static: exit() needs it, to tidy tracefs. */
void setup_session(const struct record_opts *opts, struct capture *capture);
/* Tells the session whom to follow. @child is about to run the command, or is 0. */
void setup_following(const struct record_opts *opts, struct capture *capture, int child);
/* Takes the chosen threads that are asleep already, if a preset has a use for them. */
void setup_sleepers(const struct record_opts *opts, struct capture *capture);

#endif
