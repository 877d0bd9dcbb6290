// SPDX-License-Identifier: GPL-2.0-only
/* The frame-pointer walk over the current task's user stack. */
#include "context/user/unwind.h"

/*
 * Follows the chain of frame records, and returns whether it ended as the ABI ends it,
 * in a null frame pointer. Notes what it loads at *@noted, unless @noted is NULL.
 */
static __always_inline bool sr_follow_records(struct sr_cursor *cursor, unsigned long fp,
					      unsigned long least, struct sr_check **noted)
{
	const struct sr_access how = SR_ACCESS(sr_needs_care());
	unsigned long next, link, last = 0;

	sr_user_open();
	for (; fp >= least && fp < how.bits - 16 && IS_ALIGNED(fp, sizeof(long));
	     least = fp + 16, fp = next) {
		next = sr_peek(fp, how);
		link = sr_peek(fp + 8, how);
		if (noted) {
			*(*noted)++ = (struct sr_check) { .address = fp + 8, .value = link };
			*(*noted)++ = (struct sr_check) { .address = fp, .value = next };
		}
		/* Some start-up code ends it with a null return address too. */
		last = !next && (!link || link >= PAGE_SIZE) ? fp : 0;
		if (link < PAGE_SIZE || !sr_cursor_push(cursor, sr_strip_pac(link)))
			break;
	}
	sr_user_shut();
	/* A fault gives a null too. */
	return last && sr_read_stack(&next, last, sizeof(next)) &&
	       sr_read_stack(&link, last + 8, sizeof(link));
}

void sr_follow_chain(struct sr_cursor *cursor, unsigned long fp, unsigned long sp)
{
	if (!sr_walk_begin())
		return;
	sr_follow_records(cursor, fp, sp, NULL);
	sr_walker_leave();
}

/* A 32-bit process gets its first frame alone. */
static __always_inline void sr_unwind_by_records(struct sr_stack *stack, bool at_entry,
						 struct sr_check **noted)
{
	struct pt_regs *regs = sr_user_regs();
	struct sr_cursor cursor = sr_stack_open(stack);
	bool whole = false;

	if (!regs) {
		stack->count = 0;
		return;
	}
	sr_cursor_push(&cursor, regs->pc);
	if (sr_is_native(regs) && sr_walk_begin()) {
		if (!at_entry || sr_cursor_push(&cursor, sr_user_di(regs)))
			whole = sr_follow_records(&cursor, frame_pointer(regs), regs->sp, noted);
		sr_walker_leave();
	}
	sr_stack_close(stack, cursor,
		       (whole ? 0 : SR_STACK_INCOMPLETE) | (in_syscall(regs) ? 0 : SR_STACK_EXACT) |
		       (at_entry ? SR_STACK_AT_ENTRY : 0));
}

/* See context/user/unwind.h. */
void sr_unwind_user(struct sr_stack *stack, bool at_entry)
{
	sr_unwind_by_records(stack, at_entry, NULL);
}

void sr_unwind_user_noting(struct sr_stack *stack, struct sr_stack_cache *cache)
{
	struct pt_regs *regs = task_pt_regs(current);
	struct sr_check *noted = sr_stack_cache_open(cache);

	sr_unwind_by_records(stack, false, &noted);
	/* Confirming a walk that ended in a fault would fault too. */
	if (noted != cache->free && noted[-2].value)
		sr_stack_cache_keep(cache, regs, frame_pointer(regs), sr_space_token(NULL), noted);
}
