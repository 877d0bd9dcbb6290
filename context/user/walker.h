/* SPDX-License-Identifier: GPL-2.0-only */
/* A CPU has one user walk at a time, which owns that CPU's caches of rules. Any context. */
#ifndef SR_CONTEXT_USER_WALKER_H
#define SR_CONTEXT_USER_WALKER_H

#include <linux/uaccess.h>

#include "context/local.h"

static __always_inline bool sr_walker_enter(void)
{
	if (unlikely(raw_cpu_read(sr_local.is_walking)))
		return false;
	raw_cpu_write(sr_local.is_walking, true);
	pagefault_disable();
	return true;
}

static __always_inline void sr_walker_leave(void)
{
	pagefault_enable();
	raw_cpu_write(sr_local.is_walking, false);
}

#endif
