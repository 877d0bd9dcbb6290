/* SPDX-License-Identifier: GPL-2.0-only */
/* When and in which thread a profile's rows got their weight. */
#ifndef ANALYSIS_MOMENTS_H
#define ANALYSIS_MOMENTS_H

#include "tools/trace/model.h"

/* All that one thread added to one row, from one bucket of time up to another. */
struct moment {
	uint64_t from, to;		/* they differ only if the weight is itself a time */
	model_id row;			/* its key */
	model_id task;
	uint64_t count, weight;
	uint64_t most;			/* that one event weighed */
};

/* Set @limit, and leave the rest zero. */
struct moments {
	size_t limit;			/* buckets grow to keep them about so few; or 0 */
	unsigned int shift;		/* a bucket has 2^@shift nanoseconds */
	VECTOR(struct moment) list;
	struct map index_of;
};

void moments_add(struct moments *moments, struct moment moment);
/* Leaves it ready for use again, with its limit. */
void moments_free(struct moments *moments);

#endif
