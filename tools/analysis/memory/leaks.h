/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds up what was allocated and never freed. Its size follows the allocations that are live. */
#ifndef ANALYSIS_MEMORY_LEAKS_H
#define ANALYSIS_MEMORY_LEAKS_H

#include "tools/analysis/input.h"
#include "tools/analysis/profile.h"

struct amount {
	uint64_t bytes, count;
};

/* Set the first if need be, and leave the rest zero. */
struct leaks {
	bool with_caches;
	struct amount allocated;	/* all that was selected */
	struct amount uncertain;	/* not seen to be freed, but events were lost after it */
	struct amount caches;		/* left out, since the kernel can take it back */
};

/* Reads the rest of @input. */
void leaks_read(struct leaks *leaks, struct profile *profile, struct input *input);

#endif
