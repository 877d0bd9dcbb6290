/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds up the time that threads spent blocked, by where they blocked, and then by who woke them. */
#ifndef ANALYSIS_SCHED_WAITS_H
#define ANALYSIS_SCHED_WAITS_H

#include "tools/analysis/analysis.h"
#include "tools/analysis/pairs/pairs.h"

/* An idle wait is that of a kernel thread which has no work to do. */
struct waits {
	struct analysis analysis;
	bool with_idle;
	uint64_t idle_count, idle_ns;	/* of the idle waits that were left out */
	uint64_t uncertain;	/* waits that were left out, since their ends were not seen */
	uint64_t unbegun;		/* waits that count only from the recording's start */
	struct preset *preset;
	struct pairing pairing;
};

extern const struct analysis_ops waits_analysis;

static inline struct waits *waits_of(const struct analysis *analysis)
{
	return container_of(analysis, struct waits, analysis);
}

/* Returns whether a sleep is that of a kernel thread which waits for work. */
bool is_idle(struct model *model, const struct pair *sleep);
/* Returns whether the traces have switches, with their fields. */
bool has_switches(const struct input *input);

#endif
