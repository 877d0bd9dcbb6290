/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds up the time that threads spent blocked, by where they blocked and who woke them. */
#ifndef ANALYSIS_SCHED_WAITS_H
#define ANALYSIS_SCHED_WAITS_H

#include "tools/analysis/analysis.h"

/* An idle wait is that of a kernel thread which has no work to do. */
struct waits {
	struct analysis analysis;
	bool with_idle;
	uint64_t idle_count, idle_ns;	/* of the idle waits that were left out */
	struct map recordings;		/* a struct off_cpu for each */
};

extern const struct analysis_ops waits_analysis;

static inline struct waits *waits_of(const struct analysis *analysis)
{
	return container_of(analysis, struct waits, analysis);
}

#endif
