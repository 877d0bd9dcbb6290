/* SPDX-License-Identifier: GPL-2.0-only */
/* Source lines and inlined frames, from files on this machine that have the trace's build ids. */
#ifndef OUTPUT_SRCLINE_H
#define OUTPUT_SRCLINE_H

#include "tools/trace/model.h"

/* Set @model, and leave the rest zero. */
struct srclines {
	struct model *model;
	struct map files;		/* an object, to its struct srcline_file */
	struct map stacks;		/* a stack, to the same with lines */
};

model_id srclines_add(struct srclines *srclines, model_id stack);
void srclines_free(struct srclines *srclines);

#endif
