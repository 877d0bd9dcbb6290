/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives the device's tasks and addresses their names in the model, once each. */
#ifndef TRACE_RESOLVE_H
#define TRACE_RESOLVE_H

#include "tools/lib/stackring.h"
#include "tools/trace/process.h"

/* What the recorder counts of one CPU's user stacks. */
struct user_counts {
	uint64_t unvouched;		/* cut or flagged, since the witness did not hold */
	uint64_t verified;
	uint64_t mismatches;
};

struct resolver {
	struct stackring *session;
	struct model *model;
	struct map kernel_frames[2];	/* by address: return addresses, then exact ones */
	struct map until[2];		/* the last time for which each of those holds */
	struct map pointers;		/* an address, to the frame last written for it */
};

model_id resolve_task(struct resolver *resolver, struct stackring_task *task);
model_id resolve_kernel_stack(struct resolver *resolver, struct stackring_stack *stack, uint64_t time);
/* @process, as it was at the event, is NULL if nothing is known of it. */
model_id resolve_user_stack(struct resolver *resolver, const struct stackring_event *event,
			    struct process *process, struct user_counts *counts);
/* Names a field's value, if it points into the kernel's or a module's image. */
void resolve_pointer(struct resolver *resolver, uint64_t address, uint64_t time);
void resolver_free(struct resolver *resolver);

#endif
