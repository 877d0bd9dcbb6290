/* SPDX-License-Identifier: GPL-2.0-only */
/* From what a history holds to a trace file. */
#ifndef RECORD_SNAPSHOT_H
#define RECORD_SNAPSHOT_H

#include "tools/record/capture.h"
#include "tools/util/output-file.h"

/* Of the last @last nanoseconds, or of all for 0. Returns the status to exit with. */
int take_snapshot(struct capture *capture, const char *name, const struct output *output,
		  uint64_t last);
/* The same with no daemon, when all that can be known of mappings is how they are now. */
int snapshot_alone(const char *name, const struct output *output, uint64_t last, bool user_stacks);

#endif
