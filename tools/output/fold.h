/* SPDX-License-Identifier: GPL-2.0-only */
/* A stack on a line or two: the frames that say most, innermost first, and ".." for the others. */
#ifndef OUTPUT_FOLD_H
#define OUTPUT_FOLD_H

#include "tools/trace/model.h"

/* The sites that are shown together. What tells one's stack from another's is never left out. */
struct neighbours {
	const model_id *sites;
	size_t count;
	model_id above;			/* the one that was printed just before, or 0 */
};

/* Prints both stacks of @site, and those of its causes. */
void print_folded(struct model *model, model_id site, struct neighbours neighbours, int indent);
/* The values of a site's labels, with two spaces before each; perhaps but for one key. */
void print_labels(const struct model *model, model_id site, const char *except);

#endif
