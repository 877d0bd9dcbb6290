/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The *critical path* of a command: the one chain of running and waiting that leads from its start
 * to its end, and so has to get shorter for the command to. It is found backwards. Wherever a
 * thread was woken, the path goes on in whoever woke it.
 */
#ifndef ANALYSIS_SCHED_CRITICAL_PATH_H
#define ANALYSIS_SCHED_CRITICAL_PATH_H

#include "tools/analysis/analysis.h"
#include "tools/analysis/sched/lives.h"

struct critical_path {
	struct analysis analysis;
	uint64_t thread;		/* that was asked for, or 0 for the trace's target */

	/* The path's end, and its times. */
	model_id task;
	uint64_t from, to;
	bool has_ended;
	bool is_part;			/* that --time has chosen */
	uint64_t unknown;		/* nanoseconds */

	size_t recording;
	struct lives lives;
};

extern const struct analysis_ops critical_path_analysis;

static inline struct critical_path *critical_path_of(const struct analysis *analysis)
{
	return container_of(analysis, struct critical_path, analysis);
}

/* Returns whether the trace has all that it needs, with no thread given. */
bool has_critical_path(const struct input *input);

#endif
