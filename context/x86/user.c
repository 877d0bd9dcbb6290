// SPDX-License-Identifier: GPL-2.0-only
/* The frame-pointer walk over the current task's user stack. */
#include <linux/percpu.h>
#include <linux/sched/task_stack.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>
#include <asm/syscall.h>

#include "context/user.h"

/* Zero, or the preempt count of the walk that is under way on this CPU, made odd. */
static DEFINE_PER_CPU(u32, sr_user_walker);

/* Is the page fault now being handled one that a walk caused? Any context. */
bool sr_user_walk_faulted(void)
{
	u32 walker = __this_cpu_read(sr_user_walker);

	return walker && !((walker ^ preempt_count()) & (NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET));
}

/*
 * Follows the chain of {saved fp, return address} pairs of @word bytes each, and
 * returns whether it ended as the ABI ends it, in a null frame pointer.
 */
static __always_inline bool sr_follow_frames(struct sr_cursor *cursor, unsigned long fp,
					     unsigned long sp, const size_t word)
{
	const unsigned long top = (word == 8 ? TASK_SIZE_MAX : SZ_4G) - 2 * word;
	union { u64 wide[2]; u32 narrow[2]; } first;
	unsigned long next, ip;

	if (fp < sp || fp > top || fp % word)
		return false;
	/* Unlike the loads below, this checks that the task's memory is the one in use. */
	if (copy_from_user_nmi(&first, (const void __user *)fp, 2 * word))
		return false;
	next = word == 8 ? first.wide[0] : first.narrow[0];
	ip = word == 8 ? first.wide[1] : first.narrow[1];

	pagefault_disable();
	if (!user_access_begin((const void __user *)fp, top + 2 * word - fp))
		goto broken;
	/* Code that keeps no frame pointer leaves anything there: hence the checks. */
	while (ip - PAGE_SIZE < top && sr_cursor_push(cursor, ip)) {
		if (next <= fp || next > top || next % word) {
			user_access_end();
			pagefault_enable();
			return !next;
		}
		fp = next;
		if (word == 8) {
			unsafe_get_user(next, (const u64 __user *)fp, fault);
			unsafe_get_user(ip, (const u64 __user *)fp + 1, fault);
		} else {
			unsafe_get_user(next, (const u32 __user *)fp, fault);
			unsafe_get_user(ip, (const u32 __user *)fp + 1, fault);
		}
	}
fault:
	user_access_end();
broken:
	pagefault_enable();
	return false;
}

/*
 * Fills @stack, or empties it if the task has no user side.
 * Any context, with preemption off.
 */
void sr_unwind_user(struct sr_stack *stack)
{
	struct pt_regs *regs = task_pt_regs(current);
	struct sr_cursor cursor = sr_stack_open(stack);
	bool whole = false;

	if (!current->mm || !user_mode(regs) || !regs->ip) {
		stack->count = 0;
		return;
	}
	sr_cursor_push(&cursor, regs->ip);

	/* A walk can fault, and a fault can fire events: never walk inside a walk. */
	if (likely(!__this_cpu_read(sr_user_walker))) {
		__this_cpu_write(sr_user_walker, preempt_count() | 1);
		barrier();
		if (likely(user_64bit_mode(regs)))
			whole = sr_follow_frames(&cursor, regs->bp, regs->sp, 8);
		else
			whole = sr_follow_frames(&cursor, (u32)regs->bp, (u32)regs->sp, 4);
		barrier();
		__this_cpu_write(sr_user_walker, 0);
	}
	sr_stack_close(stack, cursor, (whole ? 0 : SR_STACK_INCOMPLETE) |
		       (syscall_get_nr(current, regs) < 0 ? SR_STACK_EXACT : 0));
}
