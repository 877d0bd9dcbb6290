/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds up what was allocated and never freed. Its size follows the allocations that are live. */
#ifndef ANALYSIS_MEMORY_LEAKS_H
#define ANALYSIS_MEMORY_LEAKS_H

#include "tools/analysis/analysis.h"
#include "tools/analysis/memory/memory.h"

struct amount {
	uint64_t bytes, count;
};

struct leaks {
	struct analysis analysis;
	bool with_caches;
	struct amount allocated;	/* all that was selected */
	struct amount uncertain;	/* not seen to be freed, but not all was seen after it */
	struct amount left_out[OWNERS];	/* since it is no driver's */
	uint64_t unfollowed;		/* see struct memory */
	struct map recordings;
};

extern const struct analysis_ops leaks_analysis;

static inline struct leaks *leaks_of(const struct analysis *analysis)
{
	return container_of(analysis, struct leaks, analysis);
}

#endif
