/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes a history's entries as a trace, in bounded memory. They are nearly in time order,
 * so they wait in a window, and the earliest events are named and written as it overflows.
 */
#ifndef HISTORY_OUTPUT_H
#define HISTORY_OUTPUT_H

#include "tools/record/trace-output.h"

/* This much is read at once. */
#define HISTORY_BUFFER (8U << 20)

struct history_output {
	/* The owner sets these. */
	struct capture *capture;
	struct trace_output trace;
	char **argv;
	uint64_t frozen;		/* when, or 0 */

	struct stackring_replay *replay;
	uint64_t last_time;		/* of an event that it has written */
	bool has_begun;			/* to write, so that it is too late to start afresh */
};

/* The entries that follow are whole from epoch @floor on. */
void history_output_start(struct history_output *output, uint32_t floor);
/* Works as stackring_replay() does. */
int history_output_add(struct history_output *output, void *entries, size_t size, size_t *used);
/* Writes all that waits. */
void history_output_flush(struct history_output *output);
/* Before it has begun: forgets all that waits. */
void history_output_discard(struct history_output *output);
/* Returns whether all could be written, and has then said so. */
bool history_output_finish(struct history_output *output);

#endif
