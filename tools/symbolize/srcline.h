/* SPDX-License-Identifier: GPL-2.0-only */
/* Source lines and inlined frames, from files that have the trace's build ids. */
#ifndef SYMBOLIZE_SRCLINE_H
#define SYMBOLIZE_SRCLINE_H

#include "tools/symbolize/later.h"
#include "tools/symbols/kernel-debug.h"

/* Set the first three, and leave the rest zero. */
struct srclines {
	struct model *model;
	struct later *later;		/* which has the files of programs */
	struct debug_places places;
	struct map files;		/* an object, to its struct srcline_file */
	struct map stacks;		/* a stack, to the same with lines */
};

model_id srclines_add(struct srclines *srclines, model_id stack, bool is_kernel);
/* After the last: dies if a folder that was given has only a stale file for some module. */
void srclines_check(const struct srclines *srclines);
void srclines_free(struct srclines *srclines);

#endif
