/* SPDX-License-Identifier: GPL-2.0-only */
/* What every reader of the current task's user stack has to observe, in any context. */
#ifndef SR_CONTEXT_USER_UACCESS_H
#define SR_CONTEXT_USER_UACCESS_H

#include <linux/mm.h>
#include <linux/sched/task_stack.h>

#include "abi/unwind.h"
#include "context/stack.h"
#include "context/user/stack-cache.h"
#include "context/user/walker.h"

#ifdef CONFIG_X86_64
#include "context/user/x86/uaccess.h"
#else
#include "context/user/arm64/uaccess.h"
#endif

/* The old program's stack has gone with its address space, and the new one has yet to start. */
static inline bool sr_is_mid_exec(void)
{
	return current->in_execve && !current->mm->end_code;
}

/* Returns NULL if the task has no user side. */
static __always_inline struct pt_regs *sr_user_regs(void)
{
	struct pt_regs *regs = task_pt_regs(current);

	return current->mm && user_mode(regs) && instruction_pointer(regs) && !sr_is_mid_exec() ?
	       regs : NULL;
}

/* Fails in the middle of a task switch, an exec or text patching, among other times. */
static __always_inline bool sr_walk_begin(void)
{
	return likely(sr_page_tables_are_loaded()) && sr_walker_enter();
}

/* Follows frame pointers from a frame in the middle of a 64-bit stack. */
void sr_follow_chain(struct sr_cursor *cursor, unsigned long fp, unsigned long sp);

#endif
