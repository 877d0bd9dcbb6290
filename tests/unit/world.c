// SPDX-License-Identifier: GPL-2.0-only
#include "tests/unit/world.h"

#define IDS		10		/* few, so that they are soon used again */
#define ADDRESSES	40
#define DEPTH		6
#define ASLEEP		0x01
#define DEAD		0x10
#define STACK		0xffffc90000000000

struct thread {
	enum { UNUSED, RUNNING, RUNNABLE, SLEEPING, ZOMBIE } state;
	uint32_t pid, tid, life, cpu;
	uint32_t calls[DEPTH], functions[DEPTH], depth;	/* the first is its system call */
	uint32_t pause;			/* the sleep or the wait that it is in */
	uint64_t woken;
	bool is_doomed, execs;
};

struct machine {
	struct world *world;
	struct thread threads[IDS], *running[CPUS];
	uint32_t cpu, context, lives;
	uint32_t allocations[ADDRESSES];
};

#define for_each_thread(each, m) \
	for (struct thread *each = (m)->threads; each < (m)->threads + IDS; each++)

static bool chance(int one_in)
{
	return random() % one_in == 0;
}

static struct fact *fact_at(struct machine *m, uint32_t index)
{
	return &m->world->facts.at[index];
}

static void emit(struct machine *m, enum type type, uint32_t fact, uint64_t a, uint64_t b,
		 uint64_t c)
{
	const struct thread *thread = m->running[m->cpu] ?: &(struct thread) { 0 };

	m->world->now += 1 + random() % 1000;
	if (fact)
		fact_at(m, fact)->began = m->world->now;
	vector_push(&m->world->events, (struct event) {
		m->world->now, m->cpu, m->context, type, thread->pid, thread->tid, thread->life,
			fact,
		{ { a, b, c } }
	});
}

static uint32_t new_fact(struct machine *m, int kind, const struct thread *thread)
{
	return vector_push(&m->world->facts, (struct fact) {
		kind, m->cpu, thread->life, m->world->now
	});
}

static void end_fact(struct machine *m, uint32_t fact, uint32_t outer)
{
	fact_at(m, fact)->weight = m->world->now - fact_at(m, fact)->began;
	if (outer)
		fact_at(m, outer)->inner += fact_at(m, fact)->weight;
}

static struct thread *pick(struct machine *m, unsigned int state)
{
	for (int i = 0, first = random() % IDS; i < IDS; i++) {
		if (m->threads[(first + i) % IDS].state == state)
			return &m->threads[(first + i) % IDS];
	}
	return NULL;
}

static void schedule(struct machine *m, uint64_t state)
{
	struct thread *last = m->running[m->cpu], *next = pick(m, RUNNABLE);
	uint32_t pause = last && state != DEAD ? new_fact(m, state ? SLEEP : WAIT, last) : 0;

	if (!last && !next)
		return;
	emit(m, SWITCH, pause, last ? last->tid : 0, state, next ? next->tid : 0);
	if (last) {
		last->state = state == DEAD ? ZOMBIE : state ? SLEEPING : RUNNABLE;
		last->pause = pause;
	}
	if (next) {
		sprintf(m->world->events.at[m->world->events.count - 1].fields.next_comm, "life%u",
			next->life);
		/* A sleep lasts until its thread runs again, and so takes in the wait. */
		if (next->woken) {
			uint32_t wait = new_fact(m, WAIT, next);

			fact_at(m, wait)->began = next->woken;
			end_fact(m, wait, 0);
		}
		end_fact(m, next->pause, 0);
		m->world->migrations += next->depth && next->cpu != m->cpu;
		next->state = RUNNING;
		next->cpu = m->cpu;
		next->woken = next->pause = 0;
	}
	m->running[m->cpu] = next;
}

static void wake(struct machine *m, struct thread *thread)
{
	if (!thread)
		return;
	emit(m, WAKING, 0, thread->tid, 0, 0);
	emit(m, WAKEUP, 0, thread->tid, 0, 0);
	thread->state = RUNNABLE;
	thread->woken = m->world->now;
}

static bool is_taken(struct machine *m, uint32_t id)
{
	for_each_thread(thread, m) {
		if (thread->state != UNUSED && (thread->tid == id || thread->pid == id))
			return true;
	}
	return false;
}

/* @pid is 0 for a new process. */
static void create(struct machine *m, uint32_t pid)
{
	struct thread *thread = pick(m, UNUSED);
	uint32_t id = 100;

	if (!thread)
		return;
	while (is_taken(m, id))
		id++;
	m->world->reused_ids += m->lives >= IDS;
	emit(m, WAKEUP_NEW, 0, id, 0, 0);
	*thread = (struct thread) {
		RUNNABLE, pid ?: id, id, ++m->lives, .woken = m->world->now
	};
}

static uint64_t stack_pointer(const struct thread *thread)
{
	return STACK + thread->life * 0x8000ULL + 0x4000 - thread->depth * 64;
}

static void enter(struct machine *m, struct thread *thread)
{
	uint32_t fact = new_fact(m, thread->depth ? FUNCTION : SYSCALL, thread);
	uint32_t function = random() % FUNCTIONS;

	emit(m, thread->depth ? CALL + function : SYS_ENTER, fact,
	     thread->depth ? stack_pointer(thread) : function, 0, 0);
	thread->functions[thread->depth] = function;
	thread->calls[thread->depth++] = fact;
}

static void leave(struct machine *m, struct thread *thread)
{
	uint32_t function = thread->functions[--thread->depth];

	emit(m, thread->depth ? RETURN + function : SYS_EXIT, 0,
	     thread->depth ? stack_pointer(thread) + 8 : function, 0, 0);
	end_fact(m, thread->calls[thread->depth],
		 thread->depth ? thread->calls[thread->depth - 1] : 0);
}

/* It calls one of the functions that the task it strikes may be in, and may wake somebody. */
static void interrupt(struct machine *m)
{
	const struct thread *struck = m->running[m->cpu] ?: &(struct thread) { 0 };
	uint32_t fact = new_fact(m, FUNCTION, struck), function = random() % FUNCTIONS;
	uint64_t sp = STACK - 0x10000 * (m->cpu + 1);

	m->context = SR_CONTEXT_HARDIRQ;
	emit(m, CALL + function, fact, sp, 0, 0);
	wake(m, pick(m, SLEEPING));
	emit(m, RETURN + function, 0, sp + 8, 0, 0);
	end_fact(m, fact, struck->depth ? struck->calls[struck->depth - 1] : 0);
	m->context = SR_CONTEXT_TASK;
}

static void use_memory(struct machine *m, struct thread *thread)
{
	uint32_t slot = random() % ADDRESSES, *held = &m->allocations[slot];
	uint64_t address = 0xffff888000000000 + slot * 4096, bytes = 8 << random() % 8;

	if (*held) {
		emit(m, KFREE, 0, address, 0, 0);
		fact_at(m, *held)->weight = 0;
		*held = 0;
	} else {
		*held = new_fact(m, ALLOCATION, thread);
		emit(m, KMALLOC, *held, address, bytes, bytes);
		fact_at(m, *held)->weight = bytes;
	}
}

/* All the other threads end first, and then this one takes the id of the first. */
static void go_on_with_exec(struct machine *m, struct thread *thread)
{
	uint32_t old = thread->tid;
	bool is_alone = true;

	for_each_thread(other, m) {
		if (other != thread && other->pid == thread->pid && other->state != UNUSED) {
			other->is_doomed = true;
			is_alone &= other->state == ZOMBIE;
		}
	}
	if (!is_alone) {
		schedule(m, ASLEEP);
		return;
	}
	for_each_thread(other, m) {
		if (other != thread && other->pid == thread->pid)
			other->state = UNUSED;
	}
	m->world->execs_from_threads += old != thread->pid;
	thread->tid = thread->pid;
	thread->execs = false;
	if (thread->depth > 1 && chance(2))
		leave(m, thread);
	emit(m, EXEC, 0, old, thread->tid, 0);
}

static void run_thread(struct machine *m, struct thread *thread)
{
	int choice = random() % 100;

	if (!thread->depth || (choice < 25 && thread->depth < DEPTH && !thread->execs)) {
		enter(m, thread);
	} else if (thread->is_doomed || (choice == 25 && !thread->execs)) {
		emit(m, EXIT, 0, thread->tid, 0, 0);
		schedule(m, DEAD);
	} else if (thread->execs) {
		go_on_with_exec(m, thread);
	} else if (choice < 65) {
		leave(m, thread);
	} else if (choice < 75) {
		use_memory(m, thread);
	} else if (choice < 85) {
		schedule(m, chance(3) ? 0 : ASLEEP);
	} else if (choice < 93) {
		wake(m, pick(m, SLEEPING));
	} else if (choice < 98) {
		create(m, chance(2) ? thread->pid : 0);
	} else {
		thread->execs = true;
	}
}

/* A process's first thread keeps its id for as long as any other lives. */
static void reap(struct machine *m, struct thread *zombie)
{
	for_each_thread(other, m) {
		if (zombie->tid == zombie->pid && other != zombie && other->pid == zombie->pid &&
		    other->state != UNUSED)
			return;
	}
	zombie->state = UNUSED;
}

void world_run(struct world *world, uint32_t steps)
{
	struct machine machine = { .world = world }, *m = &machine;

	world->now = NS_PER_S;
	vector_push(&world->facts, (struct fact) { NONE });
	while (steps--) {
		m->cpu = random() % CPUS;
		if (chance(12))
			interrupt(m);
		else if (chance(10) && pick(m, ZOMBIE))
			reap(m, pick(m, ZOMBIE));
		else if (m->running[m->cpu])
			run_thread(m, m->running[m->cpu]);
		else if (pick(m, RUNNABLE))
			schedule(m, 0);
		else if (chance(5))
			create(m, 0);
	}
	/* The truth leaves out a sleep of no length, such as one that the last event began. */
	world->now++;
	for_each_thread(thread, m) {
		struct fact *sleep = fact_at(m, thread->pause);

		if (sleep->kind == SLEEP && thread->state == SLEEPING)
			sleep->weight = world->now - sleep->began;
		if (sleep->kind == SLEEP && thread->state == RUNNABLE) {
			/* It is blocked only until it is woken, which is the event before. */
			vector_for_each(event, &world->events) {
				if (event->time == thread->woken)
					sleep->weight = event[-1].time - sleep->began;
			}
		}
	}
	fact_at(m, 0)->weight = 0;
}
