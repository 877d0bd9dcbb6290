/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Copies of user stacks are unwound as soon as they are drained, since that is how the kernel
 * gets its rules. Each is then replaced by its frames, which wait for their event's turn in a
 * hundredth of the room. They carry a witness, as the kernel's do.
 */
#ifndef CALLCHAIN_COPY_H
#define CALLCHAIN_COPY_H

#include "tools/callchain/user-stack.h"
#include "tools/process/process.h"

/*
 * Advances @processes to the copy in @record, and replaces its bytes by its frames. Returns its new
 * size. A copy that rules alone cannot unwind stays as it is.
 */
size_t copy_unwind_in_place(uint8_t *record, size_t size, struct processes *processes,
			    struct rule_loader *loader, const struct unwinding *how);
/*
 * Adds the frames of @copy, which is unwound now if it is still bytes. Fails as user_stack_add()
 * does.
 */
bool copy_add_frames(struct user_stack *stack, const struct stackring_copy *copy,
		     const struct maps *space, const struct unwinding *how);

#endif
