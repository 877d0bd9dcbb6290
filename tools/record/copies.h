/* SPDX-License-Identifier: GPL-2.0-only */
/* Unwinds the copies of user stacks in what has just been drained, to make it smaller. */
#ifndef RECORD_COPIES_H
#define RECORD_COPIES_H

#include "tools/callchain/copy.h"
#include "tools/record/queue.h"

/* Takes the copies in time order, and advances @processes to each. */
void copies_unwind(struct load *load, struct processes *processes, struct rule_loader *loader,
		   const struct unwinding *how);

#endif
