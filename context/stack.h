/* SPDX-License-Identifier: GPL-2.0-only */
/* A callstack, and the cursor with which every unwinder fills one. */
#ifndef SR_CONTEXT_STACK_H
#define SR_CONTEXT_STACK_H

#include <linux/bitops.h>
#include <linux/types.h>

#include "abi/record.h"

/*
 * @frames has a spare slot on either side. The one before takes a frame that is
 * to be left out; filling the one after proves that the stack was really cut.
 */
struct sr_stack {
	u64 *frames;
	u64 *limit;		/* past the spare slot */
	u64 hash;		/* equal stacks are likely, not sure, to agree in it */
	u32 count;
	u32 flags;		/* SR_STACK_* */
};

#define SR_STACK_WORDS(depth) ((depth) + 2)

static inline void sr_stack_init(struct sr_stack *stack, u64 *words, u32 depth)
{
	*stack = (struct sr_stack) { .frames = words + 1, .limit = words + SR_STACK_WORDS(depth) };
}

/* Lives in registers during a walk. */
struct sr_cursor {
	u64 *next;
	u64 *limit;
	u64 hash;
};

static __always_inline struct sr_cursor sr_stack_open(const struct sr_stack *stack)
{
	return (struct sr_cursor) { .next = stack->frames, .limit = stack->limit };
}

static __always_inline u64 sr_hash_frame(u64 hash, u64 address)
{
	return rol64(hash, 7) + address;
}

/* Returns false once the stack is full, and the walk must end. */
static __always_inline bool sr_cursor_push(struct sr_cursor *cursor, u64 address)
{
	*cursor->next++ = address;
	cursor->hash = sr_hash_frame(cursor->hash, address);
	return likely(cursor->next != cursor->limit);
}

static __always_inline void sr_stack_close(struct sr_stack *stack, struct sr_cursor cursor,
					   u32 flags)
{
	if (unlikely(cursor.next == cursor.limit)) {
		cursor.next--;
		cursor.hash -= *cursor.next;
		flags = (flags & ~SR_STACK_INCOMPLETE) | SR_STACK_TRUNCATED;
	}
	stack->count = cursor.next - stack->frames;
	stack->hash = cursor.hash;
	stack->flags = flags;
}

#endif
