/* SPDX-License-Identifier: GPL-2.0-only */
/* A user walk can fault, and a fault can fire events: so a CPU has one walk at a time. Any context. */
#ifndef SR_CONTEXT_USER_WALKER_H
#define SR_CONTEXT_USER_WALKER_H

#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/uaccess.h>

/* Zero, or the preempt count of the walk that is under way on this CPU, made odd. */
DECLARE_PER_CPU(u32, sr_user_walker);

static __always_inline bool sr_walker_enter(void)
{
	if (unlikely(raw_cpu_read(sr_user_walker)))
		return false;
	raw_cpu_write(sr_user_walker, preempt_count() | 1);
	pagefault_disable();
	return true;
}

static __always_inline void sr_walker_leave(void)
{
	pagefault_enable();
	raw_cpu_write(sr_user_walker, 0);
}

/* Is the page fault now being handled one that a walk caused? */
static __always_inline bool sr_user_walk_faulted(void)
{
	u32 walker = raw_cpu_read(sr_user_walker);

	return walker && !((walker ^ preempt_count()) & (NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET));
}

#endif
