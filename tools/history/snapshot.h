/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes a trace of what a running history holds. */
#ifndef HISTORY_SNAPSHOT_H
#define HISTORY_SNAPSHOT_H

#include "tools/history/journal.h"
#include "tools/record/capture.h"
#include "tools/trace/output-file.h"

/*
 * Uses up @capture, which is a helper's if it has a @journal. @last is 0 for all. Both return an
 * exit status.
 */
int take_snapshot(struct capture *capture, const struct journal *journal, const char *name,
		  const struct output *output, uint64_t last);
int snapshot_alone(const char *name, const struct output *output, uint64_t last, bool user_stacks);

#endif
