/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts an event's Python frames in their places among the native ones. */
#ifndef CALLCHAIN_PYTHON_H
#define CALLCHAIN_PYTHON_H

#include "tools/callchain/user-stack.h"
#include "tools/util/values.h"

/* All zeroes has met no interpreter. */
struct pythons {
	uint32_t generation;		/* of the model, whose ids the maps have */
	struct map objects;		/* that have an interpreter: whether we can read it */
	struct map checked;		/* a stack with no Python frames, to the same as flagged */
	struct map loops;		/* a native frame, to whether it is the evaluation loop's */
	struct map frames;		/* a line and a function, to their frame */
	struct list refusals;		/* a sentence for each interpreter that we cannot read */
};

/* It stays out of the model, and so out of the trace. */
struct native_stack {
	const model_id *frames;
	uint32_t depth, flags;
	const struct user_stack *copied;	/* has its frames, if any came from a copy */
};

/* Notes that a stack goes through @dso, which has an interpreter and has just named a frame. */
void pythons_meet(struct pythons *pythons, const struct model *model, const struct dso *dso,
		  bool has_rules);
/* Returns the stack of @native with the Python frames of @event, which may be NULL. */
model_id pythons_splice(struct pythons *pythons, struct model *model, struct native_stack native,
			const struct stackring_event *event);
/* Returns a stack that came with no Python frames, flagged if it should have had some. */
model_id pythons_check(struct pythons *pythons, struct model *model, model_id stack);
void pythons_free(struct pythons *pythons);

#endif
