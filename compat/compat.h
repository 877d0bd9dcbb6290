/* SPDX-License-Identifier: GPL-2.0-only */
/* Every difference between kernels, and the small ones between architectures. See features.mk. */
#ifndef SR_COMPAT_COMPAT_H
#define SR_COMPAT_COMPAT_H

#include <linux/mm.h>
#include <linux/sched.h>

/* One probe serves tracepoints of every signature, which kCFI would trap. */
#define SR_PLAIN_PROBES (!IS_ENABLED(CONFIG_CFI_CLANG) && !IS_ENABLED(CONFIG_CFI))

/* Exported, but declared only in a private header. */
void rcu_expedite_gp(void);
void rcu_unexpedite_gp(void);

#ifndef SR_HAVE_VM_FLAGS_SET
#define sr_vm_flags_set(vma, flags) ((vma)->vm_flags |= (flags))
#else
#define sr_vm_flags_set(vma, flags) vm_flags_set(vma, flags)
#endif

/* These give the bounds of a struct module's memory. */
#ifndef SR_HAVE_MODULE_MEMORY
#define sr_constants			core_layout.base
#define sr_constants_size		core_layout.ro_size
#else
#define sr_constants			mem[MOD_RODATA].base
#define sr_constants_size		mem[MOD_RODATA].size
#endif

#ifndef SR_HAVE_INODE_GET_MTIME
#define sr_inode_mtime(inode) ((inode)->i_mtime)
#else
#define sr_inode_mtime(inode) inode_get_mtime(inode)
#endif

#ifndef SR_HAVE_HRTIMER_SETUP
#define sr_hrtimer_setup(timer, callback, mode) \
	(hrtimer_init(timer, CLOCK_MONOTONIC, mode), (timer)->function = (callback))
#else
#define sr_hrtimer_setup(timer, callback, mode) \
	hrtimer_setup(timer, callback, CLOCK_MONOTONIC, mode)
#endif

#ifndef SR_HAVE_SYSTEM_DFL_WQ
#define sr_unbound_wq system_unbound_wq
#else
#define sr_unbound_wq system_dfl_wq
#endif

#ifndef SR_HAVE_SHRINKER_ALLOC
#define sr_shrinker_alloc()		kzalloc(sizeof(struct shrinker), GFP_KERNEL)
#define sr_shrinker_register(shrinker)	register_shrinker(shrinker, KBUILD_MODNAME)
#define shrinker_free(shrinker)		(unregister_shrinker(shrinker), kfree(shrinker))
#else
#define sr_shrinker_alloc()		shrinker_alloc(0, KBUILD_MODNAME)
#define sr_shrinker_register(shrinker)	(shrinker_register(shrinker), 0)
#endif

#if defined(SR_HAVE_I_MTIME_SEC)
#define sr_i_mtime			i_mtime_sec
#elif defined(SR_HAVE_HIDDEN_I_MTIME)
#define sr_i_mtime			__i_mtime
#else
#define sr_i_mtime			i_mtime
#endif

#if defined(CONFIG_CRASH_CORE) || defined(CONFIG_VMCORE_INFO)
#define sr_vmcoreinfo()			paddr_vmcoreinfo_note()
#else
#define sr_vmcoreinfo()			0
#endif

#ifdef CONFIG_X86_64
#define sr_is_compat_syscall()		in_ia32_syscall()
#define sr_irqs_were_off(regs)		(!((regs)->flags & X86_EFLAGS_IF))
/* A tracepoint has no registers to give perf, and passes its probe's frame pointer here. */
#define sr_perf_frame(regs)		kernel_stack_pointer(regs)
#define sr_pmu_has_nmi()		true
#else
#define sr_is_compat_syscall()		is_compat_task()
#define sr_irqs_were_off(regs) \
	((regs)->pstate & PSR_I_BIT || !irqs_priority_unmasked(regs))
#define sr_perf_frame(regs)		frame_pointer(regs)
#define sr_pmu_has_nmi()		system_uses_irq_prio_masking()
#endif

/* x86: the first per-CPU variable that the entry code uses, and those that it uses most. */
#ifdef SR_HAVE_FIXED_PERCPU_DATA
#define sr_first_percpu			fixed_percpu_data
#else
#define sr_first_percpu			cpu_tss_rw
#endif
#ifdef SR_HAVE_PCPU_HOT
#define sr_hot_percpu			pcpu_hot
#else
#define sr_hot_percpu			current_task
#endif

/* arm64: a return address without its signature. */
#ifndef SR_HAVE_STRIP_USER_PAC
#define sr_strip_pac(address) ptrauth_strip_insn_pac(address)
#define sr_strip_kernel_pac(address) ptrauth_strip_insn_pac(address)
#else
#define sr_strip_pac(address) ptrauth_strip_user_insn_pac(address)
#define sr_strip_kernel_pac(address) ptrauth_strip_kernel_insn_pac(address)
#endif

/* Such a thread has a process's memory, and never runs its code. */
#ifdef PF_USER_WORKER
#define SR_PF_WORKER (PF_IO_WORKER | PF_USER_WORKER)
#else
#define SR_PF_WORKER PF_IO_WORKER
#endif

#ifdef CONFIG_SMP
#define sr_task_is_on_cpu(task) READ_ONCE((task)->on_cpu)
#else
#define sr_task_is_on_cpu(task) ((task) == current)
#endif

#endif
