/* SPDX-License-Identifier: GPL-2.0-only */
/* A CPU has one user walk at a time, which owns that CPU's caches of rules. Any context. */
#ifndef SR_CONTEXT_USER_WALKER_H
#define SR_CONTEXT_USER_WALKER_H

#include <linux/percpu.h>
#include <linux/uaccess.h>

DECLARE_PER_CPU(bool, sr_user_walker);

static __always_inline bool sr_walker_enter(void)
{
	if (unlikely(raw_cpu_read(sr_user_walker)))
		return false;
	raw_cpu_write(sr_user_walker, true);
	pagefault_disable();
	return true;
}

static __always_inline void sr_walker_leave(void)
{
	pagefault_enable();
	raw_cpu_write(sr_user_walker, false);
}

#endif
