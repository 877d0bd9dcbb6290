/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns the kernel's links into the model's causes; see abi/cause.h. The kernel gives a link's
 * index out again once that is over, so this grows no larger than its table.
 */
#ifndef RECORD_LINKS_H
#define RECORD_LINKS_H

#include "tools/lib/stackring.h"
#include "tools/trace/model.h"

/* All zeroes has none. */
struct links {
	struct map causes;		/* by index: its serial, and its cause in the model */
};

/* Takes in the event that has made a link. It is named as @sample, and its source as @label. */
void links_add(struct links *links, struct model *model, const struct sample *sample,
	       const char *label);
/* Returns 0 if the link's own event has not come. */
model_id links_find(const struct links *links, struct model *model, const struct sr_cause *cause);
void links_carry_over(struct links *links, struct model *model, const struct model *old);

#endif
