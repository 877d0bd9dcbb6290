/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Nesting levels, and what each needs to describe the context of an event.
 *
 * A level is a depth and not a kind of context, so nearly all events share the first level and its
 * large tables. Whoever holds a level on a CPU has sole use of everything indexed by the two.
 */
#ifndef SR_CONTEXT_CONTEXT_H
#define SR_CONTEXT_CONTEXT_H

#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/sched.h>

#include "context/guard.h"
#include "context/intern.h"
#include "context/kernel/cache.h"
#include "context/kernel/unwind.h"
#include "context/user/unwind.h"

#define SR_LEVELS	4

/* A task that is interned, if @generation is the table's. */
struct sr_known_task {
	u32 pid, tid;
	u64 comm[2];
	u32 generation;
	u32 id;
};

/* An event that the caches know touches only the first two cache lines of this. */
struct sr_context {
	struct sr_kernel_cache kernel_cache;
	struct sr_known_task *tasks;	/* by thread id */
	u32 task_mask;
	u32 generation;			/* a copy of the table's */
	struct sr_user_walk walk;

	struct sr_intern table;
	struct sr_known_task *last_task;	/* to be interned */
	struct pid_namespace *pid_ns;	/* for the local ids; NULL if it is the initial one */
	struct sr_stack user;
	u64 stacks;			/* looked up in the table */
	struct sr_unwinder kernel;
} __aligned(64);

size_t sr_context_size(u32 depth, size_t table_bytes);
void sr_context_init(struct sr_context *context, void *zeroed, u32 depth, size_t table_bytes);
void sr_context_restart(struct sr_context *context);
u32 sr_context_local_id(const struct sr_context *context, u32 id);
u32 sr_context_intern_task(struct sr_context *context, const struct sr_task *task);
void sr_context_reintern(struct sr_context *context, struct sr_event *event,
			 const struct sr_task *task);
void sr_context_refill(const struct sr_context *context, struct sr_stack *stack, u32 id);
void sr_context_abort(struct sr_context *context);
void sr_context_intern_python(struct sr_context *context, struct sr_event *event,
			      struct sr_copy *copy);

/* Returns the first free level, which may be SR_LEVELS or more. It is 0 outside the guard. */
static __always_inline unsigned int sr_next_level(void)
{
	return raw_cpu_read(sr_local.depth);
}

/* Inside the guard. An interrupt leaves the depth as it found it. */
static __always_inline void sr_level_enter(unsigned int level)
{
	raw_cpu_write(sr_local.depth, level + 1);
	/* With the one in sr_level_leave(), keeps the level's work inside it. */
	barrier();
}

static __always_inline void sr_level_leave(unsigned int level)
{
	barrier();
	raw_cpu_write(sr_local.depth, level);
}

static __always_inline u32 sr_intern_stack(struct sr_intern *table, u8 type,
					   const struct sr_stack *stack)
{
	return sr_intern(table, type, stack->flags, stack->frames, stack->count, stack->hash);
}

static inline void sr_describe_current(struct sr_task *task)
{
	task->pid = current->tgid;
	task->tid = current->pid;
	memcpy(task->comm, current->comm, sizeof(task->comm));
}

static __always_inline struct sr_known_task *sr_context_task(struct sr_context *context, u32 tid)
{
	return context->tasks + (tid & context->task_mask);
}

/* Finds the *@id of the current task, if it is known. */
static __always_inline bool sr_context_task_id(struct sr_context *context, u16 *id)
{
	const struct task_struct *task = current;
	const struct sr_known_task *known;
	const u64 *comm;

	/* Without this, the compiler looks current up afresh for each use. */
	OPTIMIZER_HIDE_VAR(task);
	known = sr_context_task(context, task->pid);
	OPTIMIZER_HIDE_VAR(known);
	comm = (const u64 *)task->comm;
	if (unlikely(known->tid != task->pid || known->pid != task->tgid) ||
	    unlikely(known->comm[0] != comm[0] || known->comm[1] != comm[1]) ||
	    unlikely(known->generation != context->generation))
		return false;
	*id = known->id;
	return true;
}

/* Fails if the table is full. */
static __always_inline bool sr_context_try_intern(struct sr_context *context,
						  struct sr_event *event,
						  const struct sr_task *task)
{
	u32 id;

	if (unlikely(task || !sr_context_task_id(context, &event->task))) {
		event->task = sr_context_intern_task(context, task);
		if (unlikely(!event->task))
			return false;
	}
	if (context->kernel.stack.count) {
		id = sr_intern_stack(&context->table, SR_RECORD_KERNEL_STACK,
				     &context->kernel.stack);
		if (unlikely(!id))
			return false;
		event->kernel = id;
		context->stacks++;
	}
	if (context->user.count) {
		id = sr_intern_stack(&context->table, SR_RECORD_USER_STACK, &context->user);
		if (unlikely(!id))
			return false;
		event->user = id;
		context->stacks++;
		sr_stack_cache_set_id(&context->walk.cache, id);
	}
	return true;
}

/* Gives @event the ids of the stacks that have frames, and of @task or else the current one. */
static __always_inline void sr_context_intern(struct sr_context *context, struct sr_event *event,
					      const struct sr_task *task)
{
	if (unlikely(!sr_context_try_intern(context, event, task)))
		sr_context_reintern(context, event, task);
}

/* The same for the current task, whose walk may have found Python. @copy may be NULL. */
static __always_inline void sr_context_intern_walked(struct sr_context *context,
						     struct sr_event *event, struct sr_copy *copy)
{
	sr_context_intern(context, event, NULL);
	if (unlikely(context->walk.python_state == SR_PYTHON_WANTED))
		sr_context_intern_python(context, event, copy);
}

#endif
