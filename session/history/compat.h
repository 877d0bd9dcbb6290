/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between kernels, of that which a history uses. */
#ifndef SR_SESSION_HISTORY_COMPAT_H
#define SR_SESSION_HISTORY_COMPAT_H

#include <linux/kexec.h>
#include <linux/shrinker.h>
#include <linux/slab.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 7, 0)
#define sr_i_mtime			i_mtime
#define sr_shrinker_alloc()		kzalloc(sizeof(struct shrinker), GFP_KERNEL)
#define sr_shrinker_register(shrinker)	register_shrinker(shrinker, KBUILD_MODNAME)
#define shrinker_free(shrinker)		(unregister_shrinker(shrinker), kfree(shrinker))
#else
#define sr_shrinker_alloc()		shrinker_alloc(0, KBUILD_MODNAME)
#define sr_shrinker_register(shrinker)	(shrinker_register(shrinker), 0)
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 11, 0)
#define sr_i_mtime			__i_mtime
#else
#define sr_i_mtime			i_mtime_sec
#endif
#endif

#if defined(CONFIG_CRASH_CORE) || defined(CONFIG_VMCORE_INFO)
#define sr_vmcoreinfo()			paddr_vmcoreinfo_note()
#else
#define sr_vmcoreinfo()			0
#endif

#endif
