/* SPDX-License-Identifier: GPL-2.0-only */
/* User stacks: by frame pointer, or by rules and copies; see docs/user-stacks.md. */
#ifndef SR_CONTEXT_USER_UNWIND_H
#define SR_CONTEXT_USER_UNWIND_H

#include "abi/unwind.h"
#include "context/intern.h"
#include "context/python/python.h"
#include "context/stack.h"
#include "context/user/stack-cache.h"
#include "context/user/walker.h"

#define SR_COPY_ROOM	L1_CACHE_ALIGN(sizeof(struct sr_copy) + SR_COPY_BELOW + SR_COPY_MAX + \
				       sizeof(struct sr_join))

struct sr_maps;
struct sr_replayer;
struct sr_user_rules;

/* This says what a walk by rules needs to have copied. */
enum sr_need {
	SR_NEED_NOTHING,
	SR_NEED_REST,		/* the stack from the frame that it could not cross */
	SR_NEED_NEW_RULE,	/* the same, and it is time that the reader heard of it */
	SR_NEED_ALL,		/* the stack from its innermost frame */
	SR_NEED_CHECK,		/* the same, only to compare */
};

/* This says what is known of the event's Python stack. */
enum sr_python_state {
	SR_PYTHON_NONE,
	SR_PYTHON_NEW,		/* the stack cache has its native stack, and no more */
	SR_PYTHON_WANTED,	/* the walk has found its interpreter */
};

/* Each nesting level has one, and only that level writes it. */
struct sr_user_walk {
	struct sr_maps *maps;		/* the session's; NULL if there are no rules */
	struct sr_stack_cache cache;
	struct sr_replayer *replayer;	/* the CPU's; likewise */
	struct sr_copy *copy;		/* SR_COPY_ROOM bytes; only the first level has them */
	bool verify;
	bool has_met_python;
	u8 python_state;
	u64 time;			/* of the last event that the caches did not know */

	/* These say how far the walk has got: its frames so far, and the next frame's registers. */
	bool exact;
	u8 need;
	u32 flags;
	struct sr_cursor cursor;
	u64 witness;
	unsigned long ip, sp, bp, di;
	unsigned long bx;		/* 0 if it is not known */
	/* The sp of the frame in which: */
	unsigned long di_at;		/* @di is known */
	unsigned long entry_at;		/* the function is at its first instruction */
	unsigned long chained_at;	/* @bp came from a chain of frame pointers */

	struct sr_check *noted;		/* the end of its checks */
	unsigned long bp_from;		/* where @bp was loaded from; 0 if it is the register */
	bool used_register;
	bool unrepeatable;		/* it depended on more than the stack cache can note */

	u64 replayed;
	u64 copied;
	u64 guessed;

	struct sr_python_walk python;	/* if there are rules */
};

/*
 * Follows frame pointers into @stack, or empties it if the task has no user side.
 * If @at_entry, the task is at a function's first instruction. Any context, with preemption off.
 */
void sr_unwind_user(struct sr_stack *stack, bool at_entry);
/* Works as sr_unwind_user() does, and also stores the walk in @cache. */
void sr_unwind_user_noting(struct sr_stack *stack, struct sr_stack_cache *cache);

/* For a stack that is whole. In verify mode, it goes on to sr_user_copy() all the same. */
static __always_inline bool sr_user_wants_check(struct sr_user_walk *walk, unsigned long entry_at)
{
	if (likely(!walk->verify))
		return false;
	walk->need = SR_NEED_CHECK;
	walk->entry_at = entry_at;
	return true;
}

size_t sr_maps_size(u32 slots);
struct sr_maps *sr_maps_create(u32 slots);
int sr_maps_forget(struct sr_maps *maps, pid_t pid);
size_t sr_replayer_size(void);
void sr_replayer_init(struct sr_replayer *zeroed, struct sr_user_rules *table,
		      struct sr_maps *maps);
void sr_replayer_destroy(struct sr_replayer *replayer);
int sr_user_place(unsigned long address, u64 *place);
bool sr_user_replay(struct sr_user_walk *walk, struct sr_stack *stack, bool at_entry);
void sr_user_close(const struct sr_user_walk *walk, struct sr_stack *stack, u32 flags);
bool sr_user_copy(struct sr_user_walk *walk, struct sr_stack *stack, const struct sr_intern *table,
		  u16 *id);
void sr_user_guess(struct sr_user_walk *walk, struct sr_stack *stack);

#include "context/user/cached.h"

#endif
