// SPDX-License-Identifier: GPL-2.0-only
/*
 * Hooks can make each interrupt outlast the gap before the next, and then no task runs again. So
 * every so many hits, the handler has a *look*. If that is not in a task which can be interrupted,
 * it asks a worker on its CPU to answer. If no answer comes while the hits go on at a high rate,
 * the hooks turn themselves off.
 */
#include <linux/sched/task_stack.h>

#include "context/defer.h"
#include "sources/function/function.h"

#define SR_HITS_PER_LOOK	1024
#define SR_ASK_EVERY		(NSEC_PER_SEC / 4)
/* A real-time task that spins lets a worker run once a second. */
#define SR_PATIENCE		(2 * NSEC_PER_SEC)
/* With fewer hits in that time, it is not the hooks that keep the CPU busy. */
#define SR_HITS_MIN		16384

static void sr_answer(struct work_struct *work)
{
	WRITE_ONCE(container_of(work, struct sr_hooks_cpu, answer)->was_answered, true);
}

static void sr_ask(struct irq_work *work)
{
	queue_work(system_highpri_wq, &container_of(work, struct sr_hooks_cpu, ask)->answer);
}

static void sr_starve(struct irq_work *work)
{
	queue_work(sr_unbound_wq, &container_of(work, struct sr_hooks, starve)->disarm);
}

/* The handlers return at once from here on. That leaves a worker the time to take them out. */
static void sr_turn_off(struct sr_hooks *hooks, u64 now)
{
	WRITE_ONCE(hooks->is_off, true);
	if (cmpxchg(&hooks->session->hooks_starved, 0, now))
		return;
	/* The calls that are under way will have no return. */
	atomic64_inc(&hooks->session->hooks_missed);
	irq_work_queue(&hooks->starve);
}

/* Any context, inside the guard. One that interrupts another on this CPU only costs a look. */
void sr_watchdog_look(struct sr_hooks *hooks)
{
	struct sr_hooks_cpu *cpu = raw_cpu_ptr(hooks->cpus);
	u32 hits = SR_HITS_PER_LOOK - cpu->countdown;
	u64 now;

	cpu->countdown = SR_HITS_PER_LOOK;
	if ((in_task() && !irqs_disabled() && object_is_on_stack(&now)) || hooks->is_steady ||
	    !sr_irq_work_will_run()) {
		cpu->asked = 0;
		return;
	}
	now = ktime_get_mono_fast_ns();
	if (cpu->asked && !READ_ONCE(cpu->was_answered)) {
		cpu->hits += hits;
		if ((s64)(now - cpu->asked) < SR_PATIENCE)
			return;
		if (cpu->hits >= SR_HITS_MIN)
			sr_turn_off(hooks, now);
	} else if (now - cpu->last_asked < SR_ASK_EVERY) {
		return;
	}
	cpu->asked = now;
	cpu->last_asked = now;
	cpu->hits = 0;
	WRITE_ONCE(cpu->was_answered, false);
	irq_work_queue(&cpu->ask);
}

void sr_watchdog_init(struct sr_hooks *hooks)
{
	unsigned int index;

	hooks->starve = IRQ_WORK_INIT_HARD(sr_starve);
	for_each_possible_cpu(index) {
		struct sr_hooks_cpu *cpu = per_cpu_ptr(hooks->cpus, index);

		cpu->countdown = SR_HITS_PER_LOOK;
		cpu->ask = IRQ_WORK_INIT_HARD(sr_ask);
		INIT_WORK(&cpu->answer, sr_answer);
	}
}

/* No handler may still be running. */
void sr_watchdog_destroy(struct sr_hooks *hooks)
{
	unsigned int index;

	irq_work_sync(&hooks->starve);
	for_each_possible_cpu(index) {
		struct sr_hooks_cpu *cpu = per_cpu_ptr(hooks->cpus, index);

		irq_work_sync(&cpu->ask);
		cancel_work_sync(&cpu->answer);
	}
}
