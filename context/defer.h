/* SPDX-License-Identifier: GPL-2.0-only */
/* Leaving work to an irq_work. Any context, with preemption off. */
#ifndef SR_CONTEXT_DEFER_H
#define SR_CONTEXT_DEFER_H

#include <linux/cpumask.h>
#include <linux/kernel.h>
#include <linux/smp.h>

/* A dying CPU never takes the interrupt, and a suspend may lose it. */
static inline bool sr_irq_work_will_run(void)
{
	return cpu_active(smp_processor_id()) && READ_ONCE(system_state) != SYSTEM_SUSPEND;
}

#endif
