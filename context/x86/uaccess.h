/* SPDX-License-Identifier: GPL-2.0-only */
/* What every reader of the current task's user stack has to observe, in any context. */
#ifndef SR_CONTEXT_X86_UACCESS_H
#define SR_CONTEXT_X86_UACCESS_H

#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/syscall.h>

#include "context/stack.h"
#include "context/walker.h"

/* The bits that a user address may have. Masked with them, not even speculation leaves user space. */
#define SR_USER_BITS (TASK_SIZE_MAX | ~PAGE_MASK)

/* The old program's stack has gone with its address space, and the new one has yet to start. */
static inline bool sr_is_mid_exec(void)
{
	return current->in_execve && !current->mm->end_code;
}

/* NULL if the task has no user side. */
static __always_inline struct pt_regs *sr_user_regs(void)
{
	struct pt_regs *regs = task_pt_regs(current);

	return current->mm && user_mode(regs) && regs->ip && !sr_is_mid_exec() ? regs : NULL;
}

/*
 * SYSCALL leaves its return address in cx; an exec, a restart or a signal moves ip
 * away. A call that has returned 0 may be a new thread's, which never made it.
 */
static __always_inline bool sr_user_ip_is_exact(struct pt_regs *regs)
{
	return syscall_get_nr(current, regs) < 0 || regs->cx != regs->ip || !regs->ax;
}

/*
 * Also fails in the middle of a task switch, of an exec or of text patching: the
 * test of CR3 stands for nmi_uaccess_okay(), which is not exported.
 */
static __always_inline bool sr_walk_begin(void)
{
	/* The bits around these hold the PCID, memory encryption and address masking. */
	unsigned long other = (__read_cr3() + PAGE_OFFSET - (unsigned long)current->mm->pgd) & GENMASK(45, 12);

	return likely(!other) && sr_walker_enter();
}

/* A load into ax, where a fault leaves 0. unsafe_get_user() would double its cost. */
#define SR_USER_LOAD(instruction)						\
	"1:	" instruction "\n"						\
	"2:\n"									\
	_ASM_EXTABLE_TYPE(1b, 2b, EX_TYPE_DEFAULT | EX_FLAG_CLEAR_AX)

/* Between __uaccess_begin() and __uaccess_end(). @bits is SR_USER_BITS. */
static __always_inline unsigned long sr_peek(unsigned long address, unsigned long bits)
{
	unsigned long word;

	asm volatile(SR_USER_LOAD("movq (%1), %0") : "=a" (word) : "r" (address & bits));
	return word;
}

void sr_follow_chain(struct sr_cursor *cursor, unsigned long fp, unsigned long sp);

#endif
