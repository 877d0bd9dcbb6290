/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Nesting levels, and what each needs to describe the context of an event.
 *
 * A level is a depth and not a kind of context, since those do not nest strictly:
 * a task-level event can fault into another. Whoever holds a level on a CPU has
 * sole use of everything indexed by the two.
 */
#ifndef SR_CONTEXT_CONTEXT_H
#define SR_CONTEXT_CONTEXT_H

#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/sched.h>

#include "context/intern.h"
#include "context/kernel.h"
#include "context/user.h"

#define SR_LEVELS 4

struct sr_context {
	struct sr_intern table;
	struct sr_stack user;
	u64 stacks;			/* looked up for events that were published */
	struct sr_unwinder kernel;
};

DECLARE_PER_CPU(unsigned int, sr_depth);

size_t sr_context_size(u32 depth, size_t table_bytes);
void sr_context_init(struct sr_context *context, void *zeroed, u32 depth, size_t table_bytes);

/*
 * Takes the next level, which may be SR_LEVELS or more, and then has nothing.
 * Any context, with preemption off. An interrupt between the load and the store
 * leaves the depth as it found it.
 */
static __always_inline unsigned int sr_level_enter(void)
{
	unsigned int level = raw_cpu_read(sr_depth);

	raw_cpu_write(sr_depth, level + 1);
	barrier();
	return level;
}

static __always_inline void sr_level_leave(unsigned int level)
{
	barrier();
	raw_cpu_write(sr_depth, level);
}

static __always_inline enum sr_event_context sr_current_context(void)
{
	return likely(in_task()) ? SR_CONTEXT_TASK : interrupt_context_level();
}

static __always_inline bool sr_intern_stack(struct sr_intern *table, u8 type,
					    const struct sr_stack *stack, u16 *id)
{
	*id = 0;
	if (!stack->count)
		return true;
	*id = sr_intern(table, type, stack->flags, stack->frames, stack->count, stack->hash);
	return *id;
}

/* Puts the ids of the task and both stacks into @event, unless the table is full. */
static __always_inline bool sr_context_intern(struct sr_context *context, struct sr_event *event)
{
	union {
		struct sr_task task;
		u64 words[sizeof(struct sr_task) / sizeof(u64)];
	} self = { .task = { .pid = current->tgid, .tid = current->pid } };

	memcpy(self.task.comm, current->comm, sizeof(self.task.comm));
	event->task = sr_intern(&context->table, SR_RECORD_TASK, 0, self.words,
				ARRAY_SIZE(self.words), self.task.tid + self.words[1]);
	return event->task &&
	       sr_intern_stack(&context->table, SR_RECORD_KERNEL_STACK, &context->kernel.stack,
			       &event->kernel) &&
	       sr_intern_stack(&context->table, SR_RECORD_USER_STACK, &context->user, &event->user);
}

void sr_context_reintern(struct sr_context *context, struct sr_event *event);

#endif
