/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Python stacks; see abi/python.h.
 *
 * Equal native stacks can have different Python stacks, so every event goes over the interpreter's
 * frames. Mostly it only sums them up in a *print* of 64 bits, and finds the id that it gave to
 * that print before (recall.c). If there is none it names the frames (name.c), there and then,
 * since most code objects are freed within a millisecond.
 */
#ifndef SR_CONTEXT_PYTHON_PYTHON_H
#define SR_CONTEXT_PYTHON_PYTHON_H

#include "context/intern.h"
#include "context/python/interpreter.h"
#include "context/stack.h"

struct sr_sleeper;
struct sr_user_walk;

/* It remembers a thread's state, a frame's word or a stack's id, under a print. */
struct sr_memo {
	u64 print;
	u64 value;
};

/* Each nesting level has one, and only that level writes it. */
struct sr_python_walk {
	struct sr_memo *memos;
	u32 mask;
	u32 room;			/* frames and anchors in a stack */
	u64 generation;			/* is part of every print */

	/* The native walk leaves these. */
	struct sr_interpreter interpreter;
	unsigned long *sps;		/* of the frames that it has walked, and of the next */
	unsigned long *outer_sps;	/* of those that a copy joins, outermost first */
	u32 sp_count;
	bool sps_are_outer;
	bool is_cached;			/* the stack cache has that walk already */

	struct sr_stack stack;
	u64 *text;
	u64 print;			/* of @stack, or 0 if the next like it may differ */
	struct task_struct *sleeper;	/* whose frames are read, unless they are the current's */
	struct mm_struct *sleeper_mm;
};

size_t sr_python_size(u32 depth, size_t table_bytes);
void sr_python_init(struct sr_python_walk *walk, void *zeroed, u32 depth, size_t table_bytes);
/* These are for whoever holds the level, in any context. */
u16 sr_python_recall(struct sr_user_walk *walk, u64 time);
int sr_python_intern(struct sr_python_walk *walk, struct sr_intern *table);
void sr_python_remember(struct sr_python_walk *walk, u16 native, u16 id);

/* It may sleep. The buffer of @sleeper has @room bytes. */
int sr_python_of_sleeper(struct sr_maps *maps, struct task_struct *task, u32 depth,
			 struct sr_sleeper *sleeper, u32 room);

/* For when ids go stale. */
static inline void sr_python_forget(struct sr_python_walk *walk)
{
	walk->generation++;
}

#endif
