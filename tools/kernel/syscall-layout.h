/* SPDX-License-Identifier: GPL-2.0-only */
/* The layout of a system call's event as the module makes it: with its strings. */
#ifndef KERNEL_SYSCALL_LAYOUT_H
#define KERNEL_SYSCALL_LAYOUT_H

#include "tools/lib/stackring.h"

/* Returns NULL for any other event. The caller frees it. */
char *syscall_layout(struct stackring *session, const char *system, const char *event);

#endif
