// SPDX-License-Identifier: GPL-2.0-only
#include "tools/analysis/pairs/threads.h"

#define GOROUTINE_ID	(1ULL << 63)

/*
 * A thread that calls exec() comes back with the id of its process's first thread, once all others
 * have exited. To follow that, a process has a word in @pairer->processes while any of its later
 * threads has open pairs.
 */
union process_word {
	struct {
		uint32_t tids;		/* of those threads, XORed: with one, its id */
		uint32_t count : 31;
		uint32_t leader_has_exited : 1;
	};
	uint64_t value;
};

static union process_word *process_at(struct pairer *pairer, uint64_t pid)
{
	return (union process_word *)map_at(&pairer->processes, pid);
}

static uint64_t cpu_id(uint32_t context, uint32_t cpu)
{
	return (uint64_t)(context + 1) << 32 | cpu;
}

static uint64_t task_id(const struct pairer *pairer, const struct sample *event)
{
	const struct model *model = pairer->pairing->input->fields->model;
	const struct task *task = model_task(model, event->task);
	union process_word process;

	if (!task->tid)
		return is_idle_task(model, event->task) ? cpu_id(SR_CONTEXT_TASK, event->cpu) : 0;
	process.value = task->tid == task->pid ? map_get(&pairer->processes, task->pid) : 0;
	return process.leader_has_exited && process.count == 1 ? process.tids : (uint32_t)task->tid;
}

uint64_t thread_id(struct pairer *pairer, const struct role *role, const struct sample *event)
{
	const struct model *model = pairer->pairing->input->fields->model;
	uint64_t goroutine = field_get(role->goroutine, event);

	if (goroutine)
		return GOROUTINE_ID | hash_bytes(&goroutine, sizeof(goroutine),
						 model_task(model, event->task)->pid << 48);
	return event->context == SR_CONTEXT_TASK ? task_id(pairer, event) :
	       cpu_id(event->context, event->cpu);
}

bool is_on_kernel_stack(uint64_t id, uint64_t sp)
{
	return sp >> 63 && !(id & GOROUTINE_ID);
}

/* A kernel stack is one thread's alone, whatever becomes of that thread's id. */
uint64_t thread_key(uint64_t id, uint64_t sp)
{
	return is_on_kernel_stack(id, sp) ? 0 : hash_bytes(&id, sizeof(id), 0);
}

static void count_in_process(struct pairer *pairer, const struct thread *thread, int change)
{
	union process_word *process = process_at(pairer, thread->process);

	process->tids ^= thread->id;
	process->count += change;
	if (!process->count)
		process->value = 0;
}

struct thread *thread_get(struct pairer *pairer, uint64_t id, const struct sample *event)
{
	const struct task *task = model_task(pairer->pairing->input->fields->model, event->task);
	struct thread *thread = map_state(&pairer->threads, id, sizeof(*thread));

	if (!thread->id && id <= UINT32_MAX && id != task->pid && task->pid) {
		*thread = (struct thread) { .id = id, .process = task->pid };
		count_in_process(pairer, thread, 1);
	}
	thread->id = id;
	return thread;
}

static void thread_put(struct pairer *pairer, struct thread *thread)
{
	if (--thread->count)
		return;
	if (thread->process)
		count_in_process(pairer, thread, -1);
	*map_at(&pairer->threads, thread->id) = 0;
	free(thread);
}

static void link_pair(struct pair **innermost, struct pair *pair)
{
	pair->inner = NULL;
	pair->outer = *innermost;
	if (pair->outer)
		pair->outer->inner = pair;
	*innermost = pair;
}

static void unlink_pair(struct pair *pair)
{
	struct thread *thread = pair->thread;

	if (pair->outer)
		pair->outer->inner = pair->inner;
	if (pair->inner)
		pair->inner->outer = pair->outer;
	else if (pair->is_overtaken)
		thread->overtaken = pair->outer;
	else
		thread->innermost = pair->outer;
}

/* Returns the innermost pair of whatever the interrupt of @pair has struck, or NULL. */
static struct pair *find_struck(struct pairer *pairer, const struct pair *pair)
{
	for (uint32_t context = pair->begin.context; context--;) {
		uint64_t id = context == SR_CONTEXT_TASK ? task_id(pairer, &pair->begin) :
			      cpu_id(context, pair->begin.cpu);
		const struct thread *thread = (const struct thread *)map_get(&pairer->threads, id);

		if (thread && thread->innermost &&
		    thread->innermost->begin.time <= pair->begin.time)
			return thread->innermost;
	}
	return NULL;
}

/* A pair that was not counted passes on the time of those inside it that were. */
static void charge_outer(struct pairer *pairer, const struct pair *pair, bool was_counted)
{
	struct pair *outer = pair->outer ?: find_struck(pairer, pair);

	if (outer)
		outer->inner_ns += was_counted ? pair->ns : pair->inner_ns;
	while (outer && outer->kind != pair->kind)
		outer = outer->outer ?: find_struck(pairer, outer);
	if (outer)
		outer->inner_kind_ns += was_counted ? pair->ns : pair->inner_kind_ns;
}

void thread_overtake(struct pairer *pairer, struct pair *pair)
{
	charge_outer(pairer, pair, false);
	unlink_pair(pair);
	pair->is_overtaken = true;
	link_pair(&pair->thread->overtaken, pair);
}

void thread_link(struct thread *thread, struct pair *pair)
{
	pair->thread = thread;
	link_pair(&thread->innermost, pair);
}

void thread_pop(struct pairer *pairer, struct pair *pair, bool was_counted)
{
	if (!pair->is_overtaken)
		charge_outer(pairer, pair, was_counted);
	unlink_pair(pair);
	thread_put(pairer, pair->thread);
}

void thread_note_exit(struct pairer *pairer, const struct task *task)
{
	if (task->tid == task->pid && map_get(&pairer->processes, task->pid))
		process_at(pairer, task->pid)->leader_has_exited = true;
}

struct thread *thread_of_exec(struct pairer *pairer, uint64_t pid)
{
	union process_word process = { .value = map_get(&pairer->processes, pid) };

	return process.count == 1 ? (struct thread *)map_get(&pairer->threads, process.tids) : NULL;
}

void thread_become_leader(struct pairer *pairer, struct thread *thread)
{
	count_in_process(pairer, thread, -1);
	*map_at(&pairer->threads, thread->id) = 0;
	*map_at(&pairer->threads, thread->process) = (uintptr_t)thread;
	thread->id = thread->process;
	thread->process = 0;
}
