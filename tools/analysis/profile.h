/* SPDX-License-Identifier: GPL-2.0-only */
/* Samples added up by their labels and call paths. Its size follows the distinct paths. */
#ifndef ANALYSIS_PROFILE_H
#define ANALYSIS_PROFILE_H

#include "tools/analysis/group.h"
#include "tools/analysis/histogram.h"
#include "tools/analysis/moments.h"

/* One of those who woke a row's sleepers. */
struct waker {
	model_id site;
	uint64_t count, weight;
};

struct profile_row {
	model_id site;
	model_id key;			/* the same, without the ids and counts in its cause */
	uint64_t count;
	uint64_t weight;
	uint64_t seen;			/* the caller's */
	uint32_t rank;			/* a higher one comes first, whatever its weight */
	struct histogram latencies;	/* of pairs */
	uint32_t kind;			/* their preset; an allocator; or 1 for errors guessed */
	VECTOR(struct waker) wakers;	/* of sleeps, the heaviest first */
	uint8_t owner;			/* of allocations: an enum memory_owner */
	uint64_t made;			/* how many there were, with those that were freed */
	uint64_t requested;		/* bytes, of those that were not */
	uint64_t oldest, youngest;	/* their ages */
};

struct profile {
	/* The owner sets @model and perhaps the others here, and leaves the rest zero. */
	struct model *model;
	bool detailed;			/* keep addresses apart, and label by "pid" too */
	const char *weighed_by;		/* a field, or the name of a weight; NULL to count */
	struct fields *fields;
	struct grouping *by;		/* with @fields: in place of the usual labels */
	bool is_exclusive;	/* a pair weighs less the pairs inside it, as in a flame graph */
	bool only_asked;		/* count no event that only a preset wanted */
	bool hides_kernel, hides_user;	/* its rows leave those frames out */
	bool is_time, is_bytes;		/* the unit of its weights */
	struct moments *moments;	/* to fill as well, or NULL */

	VECTOR(struct profile_row) rows;
	struct map row_of_site;		/* by its key: the index, plus one */
	struct map paths;		/* a stack, to the same without its addresses */
	struct map labels;		/* a format and a task, to their label set */
	struct map waker_of_row;	/* a row's site and a waker's, to the index plus one */
	uint64_t events;
	uint64_t weight;
	uint64_t lost;
	uint64_t truncated;		/* events with either stack cut */
	uint64_t incomplete;
	uint64_t duration;		/* of the traces */
	uint64_t began;			/* on the real-time clock, or 0 */
	uint32_t hz;			/* of their timer, or 0 */
	bool damaged;			/* part of them is missing */
	char *caveats;			/* from input_caveats(), or NULL */
};

/*
 * @weight is that of all the events that @sample stands for. A site has the labels "event" and
 * "comm". @waker may be NULL. It is part of the site in a detailed profile, and otherwise one of
 * the row's wakers.
 */
void profile_add(struct profile *profile, const struct sample *sample, uint64_t weight,
		 const struct sample *waker);
/*
 * These are the two halves of profile_add(). @labels may be 0 for the usual ones. A row is valid
 * until the next is made.
 */
struct profile_row *profile_row(struct profile *profile, const struct sample *sample,
				model_id labels, model_id waker);
void profile_count(struct profile *profile, struct profile_row *row, uint64_t weight,
		   uint64_t time, model_id task);
/* Returns the site that is shown for @sample by itself. @labels may be 0 for the usual ones. */
model_id profile_site(struct profile *profile, const struct sample *sample, model_id labels);
/* @stack, with no addresses. */
model_id profile_path(struct profile *profile, model_id stack);
/* Heaviest first. Rows that were never counted go. */
void profile_sort(struct profile *profile);
/* Leaves it ready for use again, with what its owner has set. */
void profile_free(struct profile *profile);

/* Returns "count", "bytes" or "nanoseconds". */
const char *weight_unit(const struct profile *profile);

#endif
