// SPDX-License-Identifier: GPL-2.0-only
#include <linux/log2.h>
#include <linux/pid_namespace.h>
#include <linux/sizes.h>

#include "context/context.h"

/* Never so small that a few of the deepest events would not fit. */
static u32 sr_table_words(u32 depth, size_t table_bytes)
{
	return max_t(u32, table_bytes / sizeof(u64), 4 * SR_STACK_WORDS(depth) + 256);
}

/* Half the slots may be used, so this suits stacks of 14 frames. */
static u32 sr_table_slots(u32 words)
{
	return min_t(u32, rounddown_pow_of_two(words / 7), SR_INTERN_SLOTS_MAX);
}

static u32 sr_known_tasks(size_t table_bytes)
{
	return roundup_pow_of_two(max_t(size_t, table_bytes / SZ_1K, 32));
}

/* The memory that sr_context_init() needs; a whole number of cache lines. */
size_t sr_context_size(u32 depth, size_t table_bytes)
{
	u32 words = sr_table_words(depth, table_bytes);

	return sr_known_tasks(table_bytes) * sizeof(struct sr_known_task) +
	       sr_kernel_cache_size(table_bytes) + sr_stack_cache_size(depth, table_bytes) +
	       L1_CACHE_ALIGN((SR_STACK_WORDS(depth) + SR_UNWINDER_WORDS(depth)) * sizeof(u64) +
			      sr_intern_size(sr_table_slots(words), words));
}

void sr_context_init(struct sr_context *context, void *zeroed, u32 depth, size_t table_bytes)
{
	u32 words = sr_table_words(depth, table_bytes);

	context->tasks = zeroed;
	context->task_mask = sr_known_tasks(table_bytes) - 1;
	context->last_task = context->tasks;
	zeroed = context->tasks + context->task_mask + 1;
	sr_kernel_cache_init(&context->kernel_cache, zeroed, table_bytes);
	zeroed += sr_kernel_cache_size(table_bytes);
	sr_stack_cache_init(&context->walk.cache, zeroed, depth, table_bytes);
	sr_stack_init(&context->user, zeroed + sr_stack_cache_size(depth, table_bytes), depth);
	sr_unwinder_init(&context->kernel, context->user.limit, depth);
	sr_intern_init(&context->table, context->user.limit + SR_UNWINDER_WORDS(depth),
		       sr_table_slots(words), words);
	context->generation = context->table.generation;
}

/* The look-up takes no lock, and with preemption off the pid is not freed under it. */
u32 sr_context_local_id(const struct sr_context *context, u32 id)
{
	return context->pid_ns ? pid_nr_ns(find_pid_ns(id, &init_pid_ns), context->pid_ns) : id;
}

/* Returns its id, or 0 if the table is full. Any context. */
u32 sr_context_intern_task(struct sr_context *context, const struct sr_task *other)
{
	union {
		struct sr_task task;
		u64 words[sizeof(struct sr_task) / sizeof(u64)];
	} as;
	struct sr_task *task = &as.task;
	u32 id;

	if (other)
		*task = *other;
	else
		sr_describe_current(task);
	task->local_pid = sr_context_local_id(context, task->pid);
	task->local_tid = sr_context_local_id(context, task->tid);
	id = sr_intern(&context->table, SR_RECORD_TASK, 0, as.words, ARRAY_SIZE(as.words),
		       task->tid + as.words[1]);
	context->last_task = sr_context_task(context, task->tid);
	*context->last_task = (struct sr_known_task) {
		.pid = task->pid,
		.tid = task->tid,
		.comm = { as.words[1], as.words[2] },
		.generation = id ? context->generation : 0,
		.id = id,
	};
	return id;
}

/* Takes back what was interned for an event that is dropped. Any context. */
void sr_context_abort(struct sr_context *context)
{
	sr_intern_abort(&context->table);
	sr_stack_cache_forget(&context->walk.cache);
	sr_python_forget(&context->walk.python);
	context->last_task->generation = 0;
}

/* Starts a new generation. Any context. */
void sr_context_restart(struct sr_context *context)
{
	sr_intern_restart(&context->table);
	sr_kernel_cache_forget(&context->kernel_cache);
	sr_stack_cache_forget(&context->walk.cache);
	sr_python_forget(&context->walk.python);
	if (unlikely(context->table.generation < context->generation))
		memset(context->tasks, 0, (context->task_mask + 1) * sizeof(*context->tasks));
	context->generation = context->table.generation;
}

/* Gives a stack that came from a cache its frames back, from the table. Any context. */
void sr_context_refill(const struct sr_context *context, struct sr_stack *stack, u32 id)
{
	const struct sr_definition *entry = sr_intern_entry(&context->table, id);

	stack->count = sr_definition_words(entry);
	stack->flags = entry->record.flags;
	memcpy(stack->frames, entry + 1, stack->count * sizeof(u64));
	stack->hash = 0;
	for (u32 i = 0; i < stack->count - !!(stack->flags & SR_STACK_WITNESSED); i++)
		stack->hash = sr_hash_frame(stack->hash, stack->frames[i]);
}

/* After sr_context_try_intern() has failed. An empty table has room for any event. Any context. */
void sr_context_reintern(struct sr_context *context, struct sr_event *event,
			 const struct sr_task *task)
{
	bool is_cached = event->user && !context->user.count;

	/* Its Python stack will have to be named again, which takes a walk. */
	if (is_cached && sr_intern_entry(&context->table, event->user)->python) {
		event->user = 0;
		if (!sr_user_replay(&context->walk, &context->user, false))
			sr_user_guess(&context->walk, &context->user);
	} else if (is_cached) {
		sr_context_refill(context, &context->user, event->user);
	}
	if (event->kernel && !context->kernel.stack.count)
		sr_context_refill(context, &context->kernel.stack, event->kernel);
	sr_context_restart(context);
	sr_context_try_intern(context, event, task);
}

/* Returns the id of the user stack together with the Python stack @python, or -ENOSPC. */
static int sr_intern_both(struct sr_context *context, u16 python)
{
	const struct sr_stack *user = &context->user;
	const struct sr_definition head = {
		.record = sr_definition_head(SR_RECORD_USER_STACK, user->flags | SR_STACK_PYTHON,
					     user->count),
		.python = python,
	};

	return sr_intern_probe(&context->table, head, user->frames,
			       hash_64(user->hash + python, 16) & context->table.mask) ?: -ENOSPC;
}

/* After sr_context_intern(): gives the Python stack to @copy, or else to @event. Any context. */
void sr_context_intern_python(struct sr_context *context, struct sr_event *event,
			      struct sr_copy *copy)
{
	int id;

	for (bool is_afresh = false;; is_afresh = true) {
		id = sr_python_intern(&context->walk.python, &context->table);
		if (id > 0 && !copy)
			id = context->user.count ? sr_intern_both(context, id) : 0;
		if (id != -ENOSPC || is_afresh)
			break;
		sr_context_reintern(context, event, NULL);
	}
	if (id > 0 && copy) {
		copy->python = id;
	} else if (id > 0) {
		if (!context->walk.need)
			sr_python_remember(&context->walk.python, event->user, id);
		event->user = id;
	}
}
