/* SPDX-License-Identifier: GPL-2.0-only */
/* Names the frames that a trace has no names for, from files that are found as it is read. */
#ifndef SYMBOLIZE_LATER_H
#define SYMBOLIZE_LATER_H

#include "tools/symbolize/symbolize.h"
#include "tools/symbols/debug-search.h"

/* Set the first three, and leave the rest zero. */
struct later {
	struct model *model;
	struct debug_search *search;
	enum debug_content wanted;
	struct map binaries;		/* an object, to its struct binary */
	struct map frames;		/* a frame and whether it is exact, to the same as named */
	struct map stacks;		/* likewise */
};

/*
 * Returns the file of @object's build that has the most to say, which may be a debug file with no
 * code; or one that is empty. Its offsets are those of the file that ran.
 */
struct binary *later_binary(struct later *later, model_id object);
model_id later_name_stack(struct later *later, model_id user);
void later_free(struct later *later);

#endif
