/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts an event's Python frames in their places among the native ones. */
#ifndef CALLCHAIN_PYTHON_H
#define CALLCHAIN_PYTHON_H

#include "tools/callchain/user-stack.h"
#include "tools/util/values.h"

/* All zeroes has met no interpreter. */
struct pythons {
	uint32_t generation;		/* of the model, whose ids the next two have */
	struct map objects;		/* that have an interpreter: whether we can read it */
	struct map checked;		/* a stack with no Python frames, to the same as flagged */
	struct list refusals;		/* a sentence for each interpreter that we cannot read */
};

/* Notes that a stack goes through @dso, which has an interpreter and has just named a frame. */
void pythons_meet(struct pythons *pythons, const struct model *model, const struct dso *dso,
		  bool has_rules);
/*
 * Returns the stack @native with the Python frames of @event, or flagged if it should have had
 * some. @copied has its frames if any came from a copy, and is otherwise NULL.
 */
model_id pythons_splice(struct pythons *pythons, struct model *model, model_id native,
			const struct stackring_event *event, const struct user_stack *copied);
void pythons_free(struct pythons *pythons);

#endif
