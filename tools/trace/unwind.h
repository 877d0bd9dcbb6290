/* SPDX-License-Identifier: GPL-2.0-only */
/* User stacks that came by rule or as copies, held against the true mappings. */
#ifndef TRACE_UNWIND_H
#define TRACE_UNWIND_H

#include "tools/lib/stackring.h"
#include "tools/trace/binary.h"

struct user_frame {
	uint64_t address;
	const struct mapping *mapping;	/* NULL if no code is known there */
	bool exact;			/* it is no return address */
	bool signal;			/* it is a signal's return trampoline */
};

struct user_stack {
	uint32_t count;
	uint32_t flags;			/* SR_STACK_* */
	struct user_frame frames[SR_DEPTH_MAX + 1];
};

/* Of the instruction that the frame is at, in its mapping's file. */
static inline uint64_t user_frame_offset(const struct user_frame *frame)
{
	return frame->address - !frame->exact - frame->mapping->start + frame->mapping->offset;
}

/* Begins with the kernel's frames. @from and @space may be NULL. */
void user_stack_init(struct user_stack *stack, const struct stackring_stack *from,
		     const struct address_space *space);
/* Did the kernel use the rules of the code that was really there? If not, this cuts or flags @stack. */
bool user_stack_vouch(struct user_stack *stack, uint64_t witness, struct stackring *session);
/* Adds the frames of @copy, up to @depth in all. */
void user_stack_unwind(struct user_stack *stack, const struct stackring_copy *copy,
		       const struct address_space *space, uint32_t depth);

#endif
