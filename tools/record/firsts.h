/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * By the time that the rest of a total comes, its process may have run another program, or ended.
 * So it takes the user stack that its first event was given.
 */
#ifndef RECORD_FIRSTS_H
#define RECORD_FIRSTS_H

#include "tools/lib/stackring.h"
#include "tools/trace/model.h"

/* All zeroes has none. Many a first event is also the last, so each is forgotten after a while. */
struct firsts {
	struct map recent, older;	/* by CPU and slot */
	uint64_t recent_since;
};

/* @event is any total. Returns 0 unless it is the rest of one that is known. */
model_id firsts_find(const struct firsts *firsts, const struct stackring_event *event);
void firsts_note(struct firsts *firsts, const struct stackring_event *event, model_id stack);
/* Moves the stacks out of the @old model. */
void firsts_carry_over(struct firsts *firsts, struct model *model, const struct model *old);
void firsts_free(struct firsts *firsts);

#endif
