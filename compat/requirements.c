// SPDX-License-Identifier: GPL-2.0-only
/* What the module needs of a kernel. This is built first, so that its errors are the first seen. */
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "stackring needs Linux 6.1 or later"
#endif
#if !defined(CONFIG_X86_64) && !defined(CONFIG_ARM64)
#error "stackring runs only on x86-64 and arm64"
#endif
#if defined(CONFIG_X86_64) && defined(CONFIG_UNWINDER_GUESS)
#error "stackring needs a kernel with CONFIG_UNWINDER_ORC=y or CONFIG_UNWINDER_FRAME_POINTER=y"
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
