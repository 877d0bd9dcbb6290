// SPDX-License-Identifier: GPL-2.0-only
/* The frame-pointer walk over the current task's user stack. */
#include "context/user/unwind.h"

#define SR_LOAD_PAIR(first, second)						\
	asm volatile("1:	" first "\n"						\
		     "2:	" second "\n"						\
		     "3:\n"							\
		     _ASM_EXTABLE_TYPE(1b, 3b, EX_TYPE_DEFAULT | EX_FLAG_CLEAR_AX)	\
		     _ASM_EXTABLE_TYPE(2b, 3b, EX_TYPE_DEFAULT | EX_FLAG_CLEAR_AX)	\
		     : [next] "=&r" (*next), [ip] "=a" (*ip) : [fp] "r" (fp))

/*
 * After __uaccess_begin(). A fault gives an @ip of 0, which the walk tests
 * for anyway; two unsafe_get_user() calls would make its loop half as long again.
 */
static __always_inline void sr_load_frame(unsigned long fp, const size_t word, bool is_careful,
					  unsigned long *next, unsigned long *ip)
{
	if (is_careful) {
		unsigned long first = sr_peek(fp, SR_ACCESS(true));

		*next = word == 8 ? first : lower_32_bits(first);
		*ip = word == 8 ? sr_peek(fp + 8, SR_ACCESS(true)) : upper_32_bits(first);
	} else if (word == 8) {
		SR_LOAD_PAIR("movq (%[fp]), %q[next]", "movq 8(%[fp]), %q[ip]");
	} else {
		SR_LOAD_PAIR("movl (%[fp]), %k[next]", "movl 4(%[fp]), %k[ip]");
	}
}

/*
 * Follows the chain of {saved fp, return address} pairs of @word bytes each, and
 * returns whether it ended as the ABI ends it, in a null frame pointer.
 * Notes what it loads at *@noted, unless @noted is NULL.
 */
static __always_inline bool __sr_follow_frames(struct sr_cursor *cursor, unsigned long fp,
					       unsigned long sp, const size_t word,
					       struct sr_check **noted, bool is_careful)
{
	/*
	 * The bits that an aligned user pointer may have. That lets in the page past the
	 * top, where nothing is ever mapped: the first load of a pair faults there.
	 */
	const unsigned long tame = (word == 8 ? SR_USER_BITS : U32_MAX) & ~(word - 1);
	unsigned long next, ip;
	bool whole = false;

	if (fp < sp || fp & ~tame)
		return false;

	__uaccess_begin();
	for (;; fp = next) {
		/* Masked as well as checked, for speculation's sake. */
		OPTIMIZER_HIDE_VAR(fp);
		fp &= tame;
		sr_load_frame(fp, word, is_careful, &next, &ip);
		if (noted) {
			*(*noted)++ = (struct sr_check) { .address = fp + word, .value = ip };
			*(*noted)++ = (struct sr_check) { .address = fp, .value = next };
		}
		/* Code that keeps no frame pointer leaves anything there: hence the checks. */
		if (unlikely(ip < PAGE_SIZE) || !sr_cursor_push(cursor, ip))
			break;
		if (unlikely(next <= fp || next & ~tame)) {
			whole = !next;
			break;
		}
	}
	__uaccess_end();
	return whole;
}

static __always_inline bool sr_follow_frames(struct sr_cursor *cursor, unsigned long fp,
					     unsigned long sp, const size_t word,
					     struct sr_check **noted)
{
	if (!sr_needs_care())
		return __sr_follow_frames(cursor, fp, sp, word, noted, false);
	return __sr_follow_frames(cursor, fp, sp, word, noted, true);
}

void sr_follow_chain(struct sr_cursor *cursor, unsigned long fp, unsigned long sp)
{
	if (!sr_walk_begin())
		return;
	sr_follow_frames(cursor, fp, sp, 8, NULL);
	sr_walker_leave();
}

/* The call has left its return address on top of the stack, and the frame pointer as it was. */
static bool sr_push_caller(struct sr_cursor *cursor, struct pt_regs *regs)
{
	u64 ip = 0;

	return !copy_from_user_nmi(&ip, (const void __user *)regs->sp,
				   user_64bit_mode(regs) ? 8 : 4) && sr_cursor_push(cursor, ip);
}

static __always_inline u32 sr_chain_flags(struct pt_regs *regs, bool whole)
{
	return (whole ? 0 : SR_STACK_INCOMPLETE) |
	       (syscall_get_nr(current, regs) < 0 ? SR_STACK_EXACT : 0);
}

/* See context/user/unwind.h. */
void sr_unwind_user(struct sr_stack *stack, bool at_entry)
{
	struct pt_regs *regs = sr_user_regs();
	struct sr_cursor cursor = sr_stack_open(stack);
	bool whole = false;

	if (!regs) {
		stack->count = 0;
		return;
	}
	sr_cursor_push(&cursor, regs->ip);
	if (sr_walk_begin()) {
		if (at_entry && !sr_push_caller(&cursor, regs))
			whole = false;
		else if (user_64bit_mode(regs))
			whole = sr_follow_frames(&cursor, regs->bp, regs->sp, 8, NULL);
		else
			whole = sr_follow_frames(&cursor, (u32)regs->bp, (u32)regs->sp, 4, NULL);
		sr_walker_leave();
	}
	sr_stack_close(stack, cursor,
		       sr_chain_flags(regs, whole) | (at_entry ? SR_STACK_AT_ENTRY : 0));
}

void sr_unwind_user_noting(struct sr_stack *stack, struct sr_stack_cache *cache)
{
	struct pt_regs *regs = sr_user_regs();
	struct sr_cursor cursor = sr_stack_open(stack);
	struct sr_check *noted;
	bool whole;

	if (unlikely(!regs || !user_64bit_mode(regs) || !sr_walk_begin())) {
		sr_unwind_user(stack, false);
		return;
	}
	noted = sr_stack_cache_open(cache);
	sr_cursor_push(&cursor, regs->ip);
	whole = sr_follow_frames(&cursor, regs->bp, regs->sp, 8, &noted);
	sr_walker_leave();
	sr_stack_close(stack, cursor, sr_chain_flags(regs, whole));
	/* Confirming a walk that ended in a fault would fault too, and fail. */
	if (noted != cache->free && noted[-2].value)
		sr_stack_cache_keep(cache, regs, regs->bp, sr_space_token(NULL), noted);
}
