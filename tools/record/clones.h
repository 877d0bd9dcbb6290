/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A probe on a function is a probe on each of its clones, and one call may pass through two of
 * them: a function's first test stays in NAME, which then calls or jumps to NAME.part.0. Such a
 * call is to count once.
 */
#ifndef RECORD_CLONES_H
#define RECORD_CLONES_H

#include "tools/record/source.h"

/* All zeroes to begin with. */
struct clones {
	struct map last_hits;		/* by thread and function */
};

/*
 * Takes an event of a source that is one of several clones. Returns whether its call has had one.
 */
bool clones_repeat(struct clones *clones, struct resolver *resolver, const struct source *source,
		   const struct stackring_event *event);
/* Call this after events were lost. It leaves them ready for use again. */
void clones_forget(struct clones *clones);

#endif
