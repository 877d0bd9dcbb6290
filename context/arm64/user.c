// SPDX-License-Identifier: GPL-2.0-only
/* The frame-pointer walk over the current task's user stack. */
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/pointer_auth.h>

#include "context/compat.h"
#include "context/user.h"

struct sr_frame_record {
	unsigned long fp;
	unsigned long lr;
};

/* Returns whether the chain ended as the ABI ends it, in a null frame pointer. */
static bool sr_follow_records(struct sr_cursor *cursor, unsigned long fp, unsigned long least)
{
	struct sr_frame_record record;

	for (; fp >= least && IS_ALIGNED(fp, sizeof(long)); least = fp + sizeof(record), fp = record.fp) {
		const void __user *at = (const void __user *)fp;

		if (!access_ok(at, sizeof(record)) || __copy_from_user_inatomic(&record, at, sizeof(record)))
			break;
		/* That is how some start-up code ends it. */
		if (record.lr < PAGE_SIZE)
			return !record.lr && !record.fp;
		if (!sr_cursor_push(cursor, sr_strip_pac(record.lr)) || !record.fp)
			return true;
	}
	return false;
}

/* Not in the middle of a task switch. Software PAN loads the current task's own for each access. */
static bool sr_page_tables_are_loaded(void)
{
	return system_uses_ttbr0_pan() ||
	       !((read_sysreg(ttbr0_el1) ^ virt_to_phys(current->mm->pgd)) & GENMASK_ULL(47, 12));
}

/* See context/user.h. A 32-bit process gets its first frame alone. */
void sr_unwind_user(struct sr_stack *stack, bool at_entry)
{
	struct pt_regs *regs = task_pt_regs(current);
	struct sr_cursor cursor = sr_stack_open(stack);
	bool whole = false;

	if (!current->mm || !user_mode(regs) || !regs->pc) {
		stack->count = 0;
		return;
	}
	sr_cursor_push(&cursor, regs->pc);
	if (!compat_user_mode(regs) && sr_page_tables_are_loaded() && sr_walker_enter()) {
		if (!at_entry || sr_cursor_push(&cursor, regs->regs[30]))
			whole = sr_follow_records(&cursor, regs->regs[29], regs->sp);
		sr_walker_leave();
	}
	sr_stack_close(stack, cursor, (whole ? 0 : SR_STACK_INCOMPLETE) |
		       (in_syscall(regs) ? 0 : SR_STACK_EXACT) | (at_entry ? SR_STACK_AT_ENTRY : 0));
}
