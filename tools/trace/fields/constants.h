/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of errors, signals, system calls and devices, and their numbers. */
#ifndef TRACE_CONSTANTS_H
#define TRACE_CONSTANTS_H

#include "tools/trace/fields/fields.h"

#define ERRNO_MAX 4095

/* Returns a name such as "ENOENT" for -2, or NULL. */
const char *error_name(uint64_t value);
/* Returns -2 for ENOENT or -ENOENT, or 0. */
int64_t error_number(const char *name);
/* Returns a short_text() such as "SIGKILL", or NULL. */
const char *signal_name(uint64_t number);
/* Returns 9 for SIGKILL or KILL, or 0. */
int signal_number(const char *name);
/* Returns NULL if the call has no name. The caller frees it. */
char *syscall_name(const struct fields *fields, uint64_t number, bool is_32_bit);
/* Returns -1 if there is no such call. */
int syscall_number(const struct fields *fields, const char *name, bool is_32_bit);
/* Returns whether syscall_name() knows a call of this machine without the kernel's help. */
bool syscall_is_known(const char *name);
/* The same for any machine: arm64 has no open(), for one. */
bool syscall_exists_anywhere(const char *name);
/* Returns a short_text() such as "8:0" for the kernel's dev_t. */
const char *device_text(uint64_t device);
bool device_number(const char *text, uint64_t *device);

#endif
