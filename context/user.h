/* SPDX-License-Identifier: GPL-2.0-only */
/* User stacks. */
#ifndef SR_CONTEXT_USER_H
#define SR_CONTEXT_USER_H

#include <linux/percpu.h>
#include <linux/preempt.h>

#include "context/stack.h"

#define SR_USER_STACKS IS_ENABLED(CONFIG_X86_64)

#ifdef CONFIG_X86_64
/* Zero, or the preempt count of the walk that is under way on this CPU, made odd. */
DECLARE_PER_CPU(u32, sr_user_walker);

void sr_unwind_user(struct sr_stack *stack);
void sr_unwind_user_from_entry(struct sr_stack *stack);

/* Is the page fault now being handled one that a walk caused? Any context. */
static __always_inline bool sr_user_walk_faulted(void)
{
	u32 walker = raw_cpu_read(sr_user_walker);

	return walker && !((walker ^ preempt_count()) & (NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET));
}
#else
static inline void sr_unwind_user(struct sr_stack *stack) { }
static inline void sr_unwind_user_from_entry(struct sr_stack *stack) { }
static inline bool sr_user_walk_faulted(void) { return false; }
#endif

#endif
