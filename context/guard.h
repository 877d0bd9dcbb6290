/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The guard keeps the tracer's own calls out of the trace. Any function that the event path calls
 * may have a probe or a tracepoint, but a real interrupt may strike there too, and its events
 * count. The two are told apart by the CPU's *state*: which interrupts it is serving, and whether
 * it can take more. Our own calls leave that as it is.
 *
 * An interrupt's entry and exit run with the preempt count of the code that was struck, but with
 * interrupts off. That is why the second is part of the state.
 */
#ifndef SR_CONTEXT_GUARD_H
#define SR_CONTEXT_GUARD_H

#include <linux/irqflags.h>
#include <linux/preempt.h>

#include "abi/record.h"
#include "compat/compat.h"
#include "context/local.h"

#define SR_STATE_VALID		0x1
/* x86 has this bit in its flags register, so it needs no shift. */
#define SR_STATE_IRQS_ON	0x200
#define SR_STATE_INTERRUPTS	(NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET)

static_assert(!(SR_STATE_IRQS_ON & SR_STATE_INTERRUPTS));

static __always_inline u32 sr_make_state(u32 count, bool irqs_off)
{
	return (count & SR_STATE_INTERRUPTS) + SR_STATE_VALID + (irqs_off ? 0 : SR_STATE_IRQS_ON);
}

static __always_inline u32 sr_current_state(void)
{
#ifdef CONFIG_X86_64
	/* gcc would shift the bit down and up again. */
	return sr_make_state(irq_count(), true) + (arch_local_save_flags() & SR_STATE_IRQS_ON);
#else
	return sr_make_state(irq_count(), irqs_disabled());
#endif
}

/* Returns the state of the code that a trap struck. x86 counts some traps as NMIs. */
static __always_inline u32 sr_trap_state(const struct pt_regs *regs, bool counts_as_nmi)
{
	return sr_make_state(irq_count() - (counts_as_nmi ? NMI_OFFSET + HARDIRQ_OFFSET : 0),
			     sr_irqs_were_off(regs));
}

static __always_inline enum sr_event_context sr_state_context(u32 state)
{
	return !!(state & SR_STATE_INTERRUPTS) + !!(state & (NMI_MASK | HARDIRQ_MASK)) +
	       !!(state & NMI_MASK);
}

/* A probe that runs in the context of the code that it struck gives this as its context. */
#define SR_CONTEXT_CURRENT ((enum sr_event_context)-1)

/* These look at the CPU only where a path needs the answer. Most hits need it once. */
static __always_inline bool sr_context_is_task(enum sr_event_context context)
{
	return context == SR_CONTEXT_CURRENT ? in_task() : context == SR_CONTEXT_TASK;
}

static __always_inline enum sr_event_context sr_context_resolve(enum sr_event_context context)
{
	if (context != SR_CONTEXT_CURRENT)
		return context;
	return likely(in_task()) ? SR_CONTEXT_TASK : sr_state_context(irq_count());
}

/* Returns what to pass to sr_guard_leave(). Any context, with preemption off. */
static __always_inline u32 sr_guard_outer(void)
{
	return raw_cpu_read(sr_local.guard);
}

/* An interrupt leaves the guard as it found it, so plain loads and stores will do. */
static __always_inline void sr_guard_enter(void)
{
	raw_cpu_write(sr_local.guard, sr_current_state());
	/* With the one in sr_guard_leave(), keeps our work inside the guard. */
	barrier();
}

static __always_inline void sr_guard_leave(u32 outer)
{
	barrier();
	raw_cpu_write(sr_local.guard, outer);
}

#endif
