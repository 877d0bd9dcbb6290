/* SPDX-License-Identifier: GPL-2.0-only */
/* What the module needs of a kernel, and every difference between versions. */
#ifndef SR_CONTEXT_COMPAT_H
#define SR_CONTEXT_COMPAT_H

#include <linux/mm.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "stackring needs Linux 6.1 or later"
#endif
#ifndef CONFIG_64BIT
#error "stackring needs a kernel with CONFIG_64BIT=y"
#endif
#ifndef CONFIG_EVENT_TRACING
#error "stackring needs a kernel with CONFIG_EVENT_TRACING=y; CONFIG_FTRACE_SYSCALLS=y selects it"
#endif
#ifndef CONFIG_PERF_EVENTS
#error "stackring needs a kernel with CONFIG_PERF_EVENTS=y"
#endif
#ifndef CONFIG_STACKTRACE
#error "stackring needs a kernel with CONFIG_STACKTRACE=y"
#endif
#ifndef CONFIG_CGROUPS
#error "stackring needs a kernel with CONFIG_CGROUPS=y"
#endif
#ifndef CONFIG_KALLSYMS
#error "stackring needs a kernel with CONFIG_KALLSYMS=y"
#endif

/* One probe serves tracepoints of every signature, which kCFI would trap. */
#define SR_PLAIN_PROBES (!IS_ENABLED(CONFIG_CFI_CLANG) && !IS_ENABLED(CONFIG_CFI))

/* Exported, but declared only in a private header. */
void rcu_expedite_gp(void);
void rcu_unexpedite_gp(void);

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
#define sr_vm_flags_set(vma, flags) ((vma)->vm_flags |= (flags))
#else
#define sr_vm_flags_set(vma, flags) vm_flags_set(vma, flags)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 7, 0)
#define sr_inode_mtime(inode) ((inode)->i_mtime)
#else
#define sr_inode_mtime(inode) inode_get_mtime(inode)
#endif

#endif
