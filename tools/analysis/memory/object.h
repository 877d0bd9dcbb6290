/* SPDX-License-Identifier: GPL-2.0-only */
/* The allocations and frees of whatever held one address. */
#ifndef ANALYSIS_MEMORY_OBJECT_H
#define ANALYSIS_MEMORY_OBJECT_H

#include "tools/analysis/memory/memory.h"
#include "tools/analysis/profile.h"

/* An allocation, a free or, if @sample is one, a gap. */
struct object_event {
	struct sample sample;		/* with no fields */
	enum allocator allocator;
	bool is_free, is_deferred;
	bool is_guess;			/* a free of the nearest object below, whose size is not known */
	uint64_t start, bytes;		/* of the object; the second may be 0 */
};

struct object_history {
	uint64_t address;
	VECTOR(struct object_event) events;
	uint64_t lost;
};

/* Set @history->address first. Reads the rest of @input. */
void object_read(struct object_history *history, struct input *input);

#endif
