// SPDX-License-Identifier: GPL-2.0-only
/*
 * The pairs of one thread nest, whichever presets they are of, and so no time is counted twice. A
 * thread here is a task, a goroutine, or one context of a CPU. It has an entry only while it has
 * open pairs.
 */
#include "tools/analysis/pairs/pairer.h"

/* A begin that has no end would pile up. */
#define PAIRS_MAX	4096
/* Two kernel stack pointers that are further apart than this are on different stacks. */
#define KERNEL_STACK	(16U << 10)
#define GOROUTINE_ID	(1ULL << 63)

struct thread {
	uint64_t id;
	uint64_t process;		/* if it is counted there; see union process_word */
	struct pair *innermost;
	/*
	 * These were still open when a pair around them ended, as after a longjmp(). A coroutine's
	 * may yet end, so they are kept until their stack pointer is used again.
	 */
	struct pair *overtaken;
	uint32_t count;
};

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

static bool is_in_kernel(uint64_t id, uint64_t sp)
{
	return sp >> 63 && !(id & GOROUTINE_ID);
}

/* A kernel stack is one thread's alone, whatever becomes of that thread's id. */
uint64_t thread_key(uint64_t id, uint64_t sp)
{
	return is_in_kernel(id, sp) ? 0 : hash_bytes(&id, sizeof(id), 0);
}

static void count_in_process(struct pairer *pairer, const struct thread *thread, int change)
{
	union process_word *process = process_at(pairer, thread->process);

	process->tids ^= thread->id;
	process->count += change;
	if (!process->count)
		process->value = 0;
}

static struct thread *thread_get(struct pairer *pairer, uint64_t id, const struct sample *event)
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

static void overtake(struct pairer *pairer, struct pair *pair)
{
	charge_outer(pairer, pair, false);
	unlink_pair(pair);
	pair->is_overtaken = true;
	link_pair(&pair->thread->overtaken, pair);
}

static void finish(struct pairer *pairer, struct pair *pair, enum pair_outcome outcome)
{
	pair_remove(pairer, pair);
	pair_finish(pairer, pair, NULL, outcome);
}

/* Finishes the pairs of one @kind, or all of them for -1. That may free the thread. */
static void finish_all(struct pairer *pairer, struct thread *thread, int64_t kind,
		       enum pair_outcome outcome)
{
	struct pair *const lists[] = { thread->innermost, thread->overtaken };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		for (struct pair *pair = lists[i], *outer; pair; pair = outer) {
			outer = pair->outer;
			if (kind < 0 || pair->kind == kind)
				finish(pairer, pair, outcome);
		}
	}
}

/* Returns whether @sp lies above the frame of @pair on the same stack, so that this has gone. */
static bool is_above(uint64_t sp, const struct pair *pair)
{
	return sp && pair->sp && sp > pair->sp && sp >> 63 == pair->sp >> 63 &&
	       (!is_in_kernel(pair->thread->id, sp) || sp - pair->sp < KERNEL_STACK);
}

void thread_push(struct pairer *pairer, uint64_t id, struct pair *pair)
{
	struct thread *thread = thread_get(pairer, id, &pair->begin);

	if (thread->count++ == PAIRS_MAX)
		finish_all(pairer, thread, -1, PAIR_ABANDONED);
	while (thread->innermost && is_above(pair->sp, thread->innermost))
		overtake(pairer, thread->innermost);
	pair->thread = thread;
	link_pair(&thread->innermost, pair);
}

void thread_unwind(struct pairer *pairer, struct pair *pair)
{
	if (pair->is_overtaken)
		return;
	for (struct pair *inner = pair->thread->innermost, *next; inner != pair; inner = next) {
		bool is_call = inner->kind == pair->kind &&
			       inner->part->role == SR_ROLE_BEGIN_NESTED;

		next = inner->outer;
		if (inner->sp && (is_call || is_above(pair->sp, inner)))
			overtake(pairer, inner);
		else if (is_call)
			finish(pairer, inner, PAIR_ABANDONED);
	}
}

void thread_pop(struct pairer *pairer, struct pair *pair, bool was_counted)
{
	if (!pair->is_overtaken)
		charge_outer(pairer, pair, was_counted);
	unlink_pair(pair);
	thread_put(pairer, pair->thread);
}

void thread_exit(struct pairer *pairer, const struct role *role, const struct sample *event)
{
	const struct task *task = model_task(pairer->pairing->input->fields->model, event->task);
	struct thread *thread = (struct thread *)map_get(&pairer->threads, (uint32_t)task->tid);

	if (thread)
		finish_all(pairer, thread, role->kind, PAIR_ABANDONED);
	if (task->tid == task->pid && map_get(&pairer->processes, task->pid))
		process_at(pairer, task->pid)->leader_has_exited = true;
}

/* Its old id is free for another thread now. */
static void take_leaders_id(struct pairer *pairer, struct thread *thread)
{
	struct thread *leader = (struct thread *)map_get(&pairer->threads, thread->process);
	struct pair *pair = thread->innermost;
	uint64_t id = thread->process;

	if (leader)
		finish_all(pairer, leader, -1, PAIR_ABANDONED);
	while (pair && pair->outer)
		pair = pair->outer;
	for (; pair; pair = pair->inner) {
		pair_remove(pairer, pair);
		pair->key ^= thread_key(thread->id, pair->sp) ^ thread_key(id, pair->sp);
		pair_insert(pairer, pair);
	}
	count_in_process(pairer, thread, -1);
	*map_at(&pairer->threads, thread->id) = 0;
	*map_at(&pairer->threads, id) = (uintptr_t)thread;
	thread->id = id;
	thread->process = 0;
}

/*
 * The event's ids are of the initial pid namespace, so they only tell whether the id has changed.
 */
void thread_exec(struct pairer *pairer, const struct role *role, const struct sample *event)
{
	const struct task *task = model_task(pairer->pairing->input->fields->model, event->task);
	union process_word process = { .value = map_get(&pairer->processes, task->pid) };

	if (field_get(role->key[0], event) != field_get(role->key[1], event) && process.count == 1)
		take_leaders_id(pairer, (struct thread *)map_get(&pairer->threads, process.tids));
}

void threads_flush(struct pairer *pairer, enum pair_outcome outcome)
{
	VECTOR(struct thread *) all = { 0 };

	/* Each takes itself out of the map. */
	map_for_each(entry, &pairer->threads)
		vector_push(&all, (struct thread *)entry->value);
	vector_for_each(thread, &all)
		finish_all(pairer, *thread, -1, outcome);
	free(all.at);
	map_clear(&pairer->threads);
	map_clear(&pairer->processes);
}
