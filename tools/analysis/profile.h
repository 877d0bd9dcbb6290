/* SPDX-License-Identifier: GPL-2.0-only */
/* Samples added up by their labels and call paths. Its size follows the distinct paths. */
#ifndef ANALYSIS_PROFILE_H
#define ANALYSIS_PROFILE_H

#include "tools/trace/model.h"

struct profile_row {
	model_id site;
	uint64_t count;
	uint64_t weight;
	uint64_t seen;			/* the caller's */
};

/* Set @model and perhaps the next two, and leave the rest zero. */
struct profile {
	struct model *model;
	bool detailed;			/* keep addresses apart, and label by "pid" too */
	const char *weighed_by;		/* a field or "off-cpu"; NULL to count */
	VECTOR(struct profile_row) rows;
	struct map row_of_site;		/* to the index, plus one */
	struct map paths;		/* a stack, to the same without its addresses */
	struct map labels;		/* a format and a task, to their label set */
	uint64_t events;
	uint64_t weight;
	uint64_t lost;
	uint64_t truncated;		/* events with either stack cut */
	uint64_t incomplete;
	uint64_t duration;		/* of the traces */
	uint64_t began;			/* on the real-time clock, or 0 */
	uint32_t hz;			/* of their timer, or 0 */
	bool damaged;			/* part of them is missing */
};

/* A site has the labels "event" and "comm". @waker may be NULL. */
void profile_add(struct profile *profile, const struct sample *sample, uint64_t weight,
		 const struct sample *waker);
/* Heaviest first. */
void profile_sort(struct profile *profile);
/* Leaves it ready for use again. */
void profile_free(struct profile *profile);

/* A field can hold anything, so sums stop at the most that every output can take. */
static inline void add_weight(uint64_t *sum, uint64_t weight)
{
	*sum = weight > INT64_MAX - *sum ? INT64_MAX : *sum + weight;
}

#endif
