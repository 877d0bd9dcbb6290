/* SPDX-License-Identifier: GPL-2.0-only */
/* Times, counted in buckets that are each at most a 64th as wide as their values. */
#ifndef ANALYSIS_HISTOGRAM_H
#define ANALYSIS_HISTOGRAM_H

#include "tools/util/util.h"

struct bucket {
	uint64_t largest;		/* of its values */
	uint64_t count;
};

/* All zeroes is empty. */
struct histogram {
	VECTOR(struct bucket) buckets;	/* those in use, in order */
	uint64_t count;
};

void histogram_add(struct histogram *histogram, uint64_t value, uint64_t count);
void histogram_merge(struct histogram *histogram, const struct histogram *other);
/* Returns a value that at least @percent of all do not exceed, or 0 if there are none. */
uint64_t histogram_percentile(const struct histogram *histogram, unsigned int percent);

#endif
