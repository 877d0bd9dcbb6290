// SPDX-License-Identifier: GPL-2.0-only
#include "context/defer.h"
#include "event/wakeup.h"

void sr_wake_consumer(struct sr_cpu *cpu)
{
	/*
	 * Note that a task has got to run. The way out of an interrupt does not count, and neither
	 * does the thread that runs the irq_work on PREEMPT_RT.
	 */
	if (in_task() && !irqs_disabled() && !irq_work_is_busy(&cpu->wakeup))
		WRITE_ONCE(cpu->wakeups_in_a_row, 0);
	/* If the consumer cannot be called now, make sure that a later writer calls it. */
	if (!sr_irq_work_will_run())
		WRITE_ONCE(cpu->ring.woken_at, READ_ONCE(cpu->ring.woken_at) - 1);
	else if (irq_work_queue(&cpu->wakeup))
		local_inc(&cpu->wakeups);
}

/* The event path cannot take the store's lock, so the consumer does the freezing. */
void sr_request_freeze(struct sr_cpu *cpu)
{
	if (READ_ONCE(*cpu->session->frozen))
		return;
	atomic_set(&cpu->session->freeze_wanted, 1);
	sr_wake_consumer(cpu);
}
