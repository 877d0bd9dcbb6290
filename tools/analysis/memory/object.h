/* SPDX-License-Identifier: GPL-2.0-only */
/* The allocations and frees of whatever held one address. */
#ifndef ANALYSIS_MEMORY_OBJECT_H
#define ANALYSIS_MEMORY_OBJECT_H

#include "tools/analysis/analysis.h"
#include "tools/analysis/memory/memory.h"

/* An allocation, a free or, if @sample is one, a gap. */
struct object_event {
	struct sample sample;		/* with no fields */
	enum allocator allocator;
	bool is_free, is_deferred;
	bool is_guess;	/* a free of the nearest object below, whose size is not known */
	uint64_t start, bytes;		/* of the object; the second may be 0 */
};

struct object_history {
	struct analysis analysis;
	uint64_t address;
	VECTOR(struct object_event) events;
	uint64_t lost;

	struct memory memory;
	struct object_event known[ALLOCATORS];	/* the last allocation that held the address */
	struct object_event nearest;		/* failing that, the nearest free below it */
	bool has_any;
};

extern const struct analysis_ops object_analysis;

static inline struct object_history *object_history_of(const struct analysis *analysis)
{
	return container_of(analysis, struct object_history, analysis);
}

#endif
