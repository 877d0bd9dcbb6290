/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Counts the frames that have gone out with no name, by file, so that the user can be told what
 * would help.
 */
#ifndef RECORD_UNNAMED_H
#define RECORD_UNNAMED_H

#include "tools/trace/model.h"

enum unnamed_kind { UNNAMED_IN_FILE, UNNAMED_GENERATED, UNNAMED_UNMAPPED, UNNAMED_KERNEL };

struct unnamed_place {
	enum unnamed_kind kind;
	char *path;
	uint64_t frames;
};

/* All zeroes has counted none. */
struct unnamed {
	VECTOR(uint64_t) uses;	/* by a stack's index in the model; zeroes up to the capacity */
	struct map named_late;		/* frames that do not count */
	VECTOR(struct unnamed_place) places;
	struct map by_path;		/* a hash, to 1 + the index */
};

void unnamed_grow(struct unnamed *unnamed, uint32_t index);
/* Adds up the stacks so far, before @model is reset. */
void unnamed_tally(struct unnamed *unnamed, const struct model *model);
void unnamed_free(struct unnamed *unnamed);

static inline void unnamed_count(struct unnamed *unnamed, model_id stack, uint64_t events)
{
	if (model_index(stack) >= unnamed->uses.capacity)
		unnamed_grow(unnamed, model_index(stack));
	unnamed->uses.at[model_index(stack)] += events;
}

#endif
