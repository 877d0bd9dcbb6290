// SPDX-License-Identifier: GPL-2.0-only
#include "context/defer.h"
#include "session/cpu.h"

/* Any context, on @cpu, outside a level: queueing the work fires events of its own. */
void sr_cpu_wake_reader(struct sr_cpu *cpu)
{
	/* Tasks get to run. An interrupt's way out is none, and nor is PREEMPT_RT's thread for the work. */
	if (in_task() && !irqs_disabled() && !irq_work_is_busy(&cpu->wakeup))
		WRITE_ONCE(cpu->drain.run, 0);
	/* If it cannot be called now, forget that it was, so that a later writer calls again. */
	if (!sr_irq_work_will_run())
		WRITE_ONCE(cpu->ring.woken_at, READ_ONCE(cpu->ring.woken_at) - 1);
	else if (irq_work_queue(&cpu->wakeup))
		local_inc(&cpu->wakeups);
}
