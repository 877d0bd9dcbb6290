/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies a string or a small structure from the current process, without ever faulting it in. */
#ifndef SR_CONTEXT_USER_COPY_IN_H
#define SR_CONTEXT_USER_COPY_IN_H

#include <linux/types.h>

#define SR_COPY_STRING		0x1	/* stop at a NUL, which is neither copied nor counted */
#define SR_COPY_IN_SYSCALL	0x2	/* at one's entry or exit, where the task holds no lock */

int sr_copy_in(void *to, unsigned long address, u32 size, u32 how);

#endif
