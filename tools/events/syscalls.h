/* SPDX-License-Identifier: GPL-2.0-only */
/* From the name that a user has for a system call to the calls that programs make for it. */
#ifndef EVENTS_SYSCALLS_H
#define EVENTS_SYSCALLS_H

#include "tools/kernel/catalog.h"
#include "tools/util/values.h"

/* Returns @name in lower case, and then its relatives. The kernel may lack any of them. */
struct list syscall_family(const char *name);
/* @pattern is "syscalls:sys_enter_" or "syscalls:sys_exit_", and a name or a glob. It may die. */
struct matches syscalls_match(const struct catalog *catalog, const char *pattern);

#endif
