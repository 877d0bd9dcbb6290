/* SPDX-License-Identifier: GPL-2.0-only */
/* The differences between kernels in ftrace's callbacks and in fprobe. See features.mk. */
#ifndef SR_COMPAT_FTRACE_H
#define SR_COMPAT_FTRACE_H

#include <linux/ftrace.h>
#include <linux/trace_recursion.h>

/*
 * fprobe is of use once its handlers get the return address. Until it moved to the function-graph
 * tracer's shadow stacks, it had a pool of calls and an ftrace_ops of its own.
 */
#if defined(CONFIG_FPROBE) && defined(SR_HAVE_FPROBE_RET_IP)
#define SR_FPROBE 1
#else
#define SR_FPROBE 0
#endif

#ifdef SR_HAVE_FPROBE_POOL
#define sr_fprobe_regs pt_regs
#else
#define sr_fprobe_regs ftrace_regs
#endif

#if defined(CONFIG_HAVE_DYNAMIC_FTRACE_WITH_ARGS)
#define SR_FTRACE_SAVE_ARGUMENTS 0
#else
#define SR_FTRACE_SAVE_ARGUMENTS FTRACE_OPS_FL_SAVE_REGS
#endif

/* A struct ftrace_regs is a struct pt_regs, except on arm64 once that saves only the arguments. */
#if defined(CONFIG_X86_64) || !defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS)
#define sr_ftrace_sp(regs)	kernel_stack_pointer((struct pt_regs *)(regs))
#define sr_ftrace_bp(regs)	frame_pointer((struct pt_regs *)(regs))
#elif defined(arch_ftrace_regs)
#define sr_ftrace_sp(regs)	(arch_ftrace_regs(regs)->sp)
#define sr_ftrace_bp(regs)	(arch_ftrace_regs(regs)->fp)
#else
#define sr_ftrace_sp(regs)	((regs)->sp)
#define sr_ftrace_bp(regs)	((regs)->fp)
#endif

/* These take either kind of registers. */
#ifdef CONFIG_X86_64
#define sr_result_in(regs) (((const struct pt_regs *)(regs))->ax)

static __always_inline void sr_copy_arguments(u64 *to, const void *registers)
{
	const struct pt_regs *regs = registers;

	to[0] = regs->di;
	to[1] = regs->si;
	to[2] = regs->dx;
	to[3] = regs->cx;
	to[4] = regs->r8;
	to[5] = regs->r9;
}
#else
#define sr_result_in(regs) (*(const u64 *)(regs))

static __always_inline void sr_copy_arguments(u64 *to, const void *registers)
{
	__builtin_memcpy(to, registers, 8 * sizeof(*to));
}
#endif

/*
 * While a kprobe's handler runs, the kernel counts every other kprobe on this CPU as missed, before
 * our guard can see it. That is right for an interrupt, but our own calls are no loss. ftrace
 * passes over those once its recursion lock is used up, which takes two turns in one context.
 */
struct sr_recursion {
	int first, second;
};

static __always_inline struct sr_recursion sr_recursion_use_up(void)
{
	struct sr_recursion recursion;

	recursion.first = ftrace_test_recursion_trylock(_THIS_IP_, _RET_IP_);
	recursion.second = ftrace_test_recursion_trylock(_THIS_IP_, _RET_IP_);
	return recursion;
}

static __always_inline void sr_recursion_give_back(struct sr_recursion recursion)
{
	if (recursion.second >= 0)
		ftrace_test_recursion_unlock(recursion.second);
	if (recursion.first >= 0)
		ftrace_test_recursion_unlock(recursion.first);
}

#endif
