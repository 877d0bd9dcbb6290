/* SPDX-License-Identifier: GPL-2.0-only */
/* User stacks that came by rule or as copies, held against the true mappings. */
#ifndef CALLCHAIN_USER_STACK_H
#define CALLCHAIN_USER_STACK_H

#include "tools/callchain/rule-loader.h"

struct user_frame {
	uint64_t address;
	const struct mapping *mapping;	/* NULL if no code is known there */
	bool exact;			/* it is no return address */
	bool signal;			/* it is a signal's return trampoline */
	uint32_t sp;			/* its lower half, if it came from a copy; or else 0 */
};

/* All the user stacks of a session share these settings. */
struct unwinding {
	struct stackring *session;
	uint32_t depth;			/* frames, at most */
	bool trusts_frame_pointers;	/* the user has asked for them */
};

/* Beside the kernel's flags: no step was by rule. */
#define STACK_ALL_CHAINED	0x100
#define STACK_CHAIN_FLAGS	(SR_STACK_CHAINED | SR_STACK_AT_ENTRY | STACK_ALL_CHAINED)

static inline struct unwinding unwinding_of(struct stackring *session, const struct sr_info *info)
{
	return (struct unwinding) {
		.session = session,
		.depth = info->max_depth,
		.trusts_frame_pointers =
			!(info->flags & (SR_CONFIG_USER_RULES | SR_CONFIG_USER_COPIES)),
	};
}

struct user_stack {
	uint32_t count;
	uint32_t flags;			/* SR_STACK_* */
	uint32_t joined; /* frames of the event's own user stack that follow; see struct sr_join */
	uint64_t joined_at;		/* the address that the first of those must have */
	uint32_t next_sp;		/* of the frame after the last, as in struct user_frame */
	struct user_frame frames[2 * SR_DEPTH_MAX];
};

/* Returns the offset of the frame's instruction in its mapping's file. */
static inline uint64_t user_frame_offset(const struct user_frame *frame)
{
	return frame->address - !frame->exact - frame->mapping->start + frame->mapping->offset;
}

/*
 * Returns what to add to an address in @mapping to get its part of a witness. @place is that of the
 * file.
 */
static inline uint64_t witness_bias(const struct mapping *mapping, uint64_t place)
{
	uint64_t bias = place + mapping->offset - mapping->start;

	return bias + SR_WITNESS_SALT(bias);
}

/* Returns a frame's part of a witness. The frame must have been vouched for, or unwound by rule. */
static inline uint64_t user_frame_witness(const struct user_frame *frame)
{
	const struct dso *dso = frame->mapping->dso;

	return dso ? frame->address - !frame->exact + witness_bias(frame->mapping, dso->place) : 0;
}

static inline void user_stack_init(struct user_stack *stack)
{
	stack->count = 0;
	stack->flags = 0;
	stack->joined = 0;
	stack->joined_at = 0;
	stack->next_sp = 0;
}

/*
 * Adds frames that were unwound elsewhere, up to the depth. Did they go by the rules of the
 * code that was really there? If not, this cuts or flags @stack, and fails. @space may be NULL.
 */
bool user_stack_add(struct user_stack *stack, const struct stackring_stack *from,
		    const struct maps *space, const struct unwinding *how);
/*
 * Adds the frames of @copy, up to @depth in all: by libdw's rows, or else by @loader's rules,
 * which the kernel then has too. Fails if it came to a frame for which there is no such rule.
 */
bool user_stack_unwind(struct user_stack *stack, const struct stackring_copy *copy,
		       const struct maps *space, uint32_t depth, struct rule_loader *loader);

#endif
