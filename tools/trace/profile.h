/* SPDX-License-Identifier: GPL-2.0-only */
/* Samples added up by event, process name and call path. Its size follows the distinct paths. */
#ifndef TRACE_PROFILE_H
#define TRACE_PROFILE_H

#include "tools/trace/model.h"

struct profile_row {
	model_id site;
	uint64_t count;
	uint64_t seen;			/* the caller's */
};

/* Set @model, and leave the rest zero. */
struct profile {
	struct model *model;
	VECTOR(struct profile_row) rows;
	struct map row_of_site;		/* to the index, plus one */
	struct map paths;		/* a stack, to the same without its addresses */
	uint64_t events;
	uint64_t lost;
	uint64_t truncated;		/* events with either stack cut */
	uint64_t incomplete;
};

void profile_add(struct profile *profile, const struct sample *sample);
/* Busiest first. */
void profile_sort(struct profile *profile);
void profile_free(struct profile *profile);

#endif
