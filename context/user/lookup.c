// SPDX-License-Identifier: GPL-2.0-only
#include <linux/delay.h>
#include <linux/sched/mm.h>

#include "compat/compat.h"
#include "context/defer.h"
#include "context/user/lookup.h"

#define SR_INTERRUPTS_PER_TICK	256
/* This is the weight of a lookup that cached no mapping, and so may be repeated. */
#define SR_FRUITLESS_WEIGHT	16
#define SR_DOUBTS_PER_WORKER	128
#define SR_WORKER_TRIES		20
/* A walk looks for an interpreter among this many mappings, and a worker among all. */
#define SR_SEARCHED_AT_ONCE	256

/*
 * An irq_work can fire events that ask for the next, and the task would never run again.
 * Another address space shows that one has, and so any number of them may take turns.
 */
static bool sr_may_interrupt(struct sr_lookup *lookup)
{
	unsigned long now = jiffies;

	if (lookup->tick != now || lookup->pacing_key != lookup->space.key) {
		lookup->tick = now;
		lookup->pacing_key = lookup->space.key;
		lookup->interrupts = 0;
	}
	return lookup->interrupts < SR_INTERRUPTS_PER_TICK && sr_irq_work_will_run();
}

static void sr_interrupt(struct sr_lookup *lookup, struct irq_work *work)
{
	lookup->interrupts += lookup->fruitful ? 1 : SR_FRUITLESS_WEIGHT;
	irq_work_queue(work);
}

/*
 * Letting go of the lock may wake a writer. With interrupts off we could be inside
 * the scheduler or the lock's own code, so then an irq_work has to do it. On
 * PREEMPT_RT that runs in a thread, as it must: the unlock turns interrupts on.
 */
static bool sr_lookup_lock(struct sr_lookup *lookup)
{
	/* Not through mmap_read_trylock(), which has tracepoints. */
	if (!lookup->locked &&
	    (!irqs_disabled() || (!irq_work_is_busy(&lookup->release) && sr_may_interrupt(lookup))))
		lookup->locked = down_read_trylock(&current->mm->mmap_lock);
	return lookup->locked;
}

static void sr_lookup_release(struct irq_work *work)
{
	struct mm_struct *mm = container_of(work, struct sr_lookup, release)->to_release;

	up_read_non_owner(&mm->mmap_lock);
	mmput_async(mm);
}

/* Call this at the end of a walk that left @lookup->locked set. */
void sr_lookup_unlock(struct sr_lookup *lookup)
{
	struct mm_struct *mm = current->mm;

	lookup->locked = false;
	if (!irqs_disabled()) {
		up_read(&mm->mmap_lock);
		return;
	}
	/* The task may be on its way off this CPU, and exit on another. */
	mmget(mm);
	rwsem_release(&mm->mmap_lock.dep_map, _RET_IP_);
	lookup->to_release = mm;
	sr_interrupt(lookup, &lookup->release);
}

static void sr_lookup_far_interpreter(struct sr_maps *maps, struct mm_struct *mm,
				      const struct sr_space *space)
{
	struct sr_interpreter interpreter = { };

	sr_interpreter_search(maps, mm, U32_MAX, &interpreter);
	sr_interpreter_cache(maps, space, interpreter);
	/* Walks may have taken it for a process that has none. */
	if (interpreter.layout)
		sr_maps_next_generation(maps, space->tgid);
}

static bool sr_lookup_try(struct sr_lookup *lookup, struct mm_struct *mm)
{
	struct sr_mapping found;
	struct sr_space space;

	if (!down_read_trylock(&mm->mmap_lock))
		return false;
	space = sr_space_of(lookup->maps, mm, lookup->later.tgid);
	if (lookup->later.address == SR_NO_PAGE)
		sr_lookup_far_interpreter(lookup->maps, mm, &space);
	else
		sr_maps_refresh(lookup->maps, mm, &space, lookup->later.address, &found);
	up_read(&mm->mmap_lock);
	return true;
}

/* It does not wait for the lock either: the process being traced may be stuck with it. */
static void sr_lookup_work(struct work_struct *work)
{
	struct sr_lookup *lookup = container_of(work, struct sr_lookup, later.work);
	struct mm_struct *mm = lookup->later.mm;

	for (u32 tries = SR_WORKER_TRIES; tries && mmget_not_zero(mm); tries--) {
		bool done = sr_lookup_try(lookup, mm);

		mmput_async(mm);
		if (done)
			break;
		usleep_range(100, 200);
	}
	mmdrop(mm);
	/* Ends our use of the request. Pairs with the acquire in sr_may_ask_worker(). */
	smp_store_release(&lookup->later.mm, NULL);
}

static void sr_lookup_kick(struct irq_work *work)
{
	queue_work(sr_unbound_wq, &container_of(work, struct sr_lookup, later.kick)->later.work);
}

static bool sr_may_ask_worker(struct sr_lookup *lookup)
{
	/* Pairs with the release in sr_lookup_work(). */
	return !smp_load_acquire(&lookup->later.mm) && sr_may_interrupt(lookup);
}

/* Some events, such as those inside mmap(), only ever fire with the lock taken. */
static void sr_lookup_later(struct sr_lookup *lookup, unsigned long address)
{
	if (!sr_may_ask_worker(lookup))
		return;
	/* Not mmget(), which would keep the files of a process that exits in use. */
	mmgrab(current->mm);
	lookup->later.mm = current->mm;
	lookup->later.address = address;
	lookup->later.tgid = lookup->space.tgid;
	sr_interrupt(lookup, &lookup->later.kick);
}

/**
 * sr_lookup_slowly() - puts the mapping of an address in @lookup->found
 * @lookup: this CPU's
 * @address: one for which the cache has no mapping with the current stamp
 *
 * Context: any, inside a user walk.
 * Return: false if it is not code or, unless @lookup->locked, not known.
 */
bool sr_lookup_slowly(struct sr_lookup *lookup, unsigned long address)
{
	struct sr_space *space = &lookup->space;
	u32 stamp;
	bool cached = sr_maps_find(lookup->maps, space->key, address, &lookup->found, &stamp);

	/*
	 * The amount of code has changed. If it changes back, what was cached must not count again.
	 */
	if (cached && stamp != space->stamp && !((stamp ^ space->stamp) >> SR_STAMP_SIZE_BITS)) {
		sr_maps_next_generation(lookup->maps, space->tgid);
		*space = sr_space_of(lookup->maps, current->mm, space->tgid);
	}
	if (sr_lookup_lock(lookup)) {
		lookup->fruitful = sr_maps_refresh(lookup->maps, current->mm, space, address,
						   &lookup->found);
		return lookup->fruitful;
	}
	lookup->fruitful = false;

	/*
	 * While the lock is taken, as it is for half of the allocator's events, the old will have
	 * to do.
	 */
	lookup->doubtful = true;
	if (!cached || !(++lookup->doubts % SR_DOUBTS_PER_WORKER))
		sr_lookup_later(lookup, address);
	return cached;
}

/* Inside a user walk, in any context. Returns false if the answer is in doubt. */
bool sr_lookup_interpreter(struct sr_lookup *lookup, struct sr_interpreter *interpreter)
{
	if (sr_interpreter_cached(lookup->maps, &lookup->space, interpreter))
		return true;
	lookup->fruitful = sr_lookup_lock(lookup);
	if (!lookup->fruitful) {
		if (!interpreter->layout)
			sr_lookup_later(lookup, SR_NO_PAGE);
		return false;
	}
	if (sr_interpreter_search(lookup->maps, current->mm, SR_SEARCHED_AT_ONCE, interpreter)) {
		sr_interpreter_cache(lookup->maps, &lookup->space, *interpreter);
		return true;
	}
	if (!sr_may_ask_worker(lookup))
		return false;
	/* It has none until the worker finds one, whose answer must therefore come last. */
	sr_interpreter_cache(lookup->maps, &lookup->space, *interpreter);
	sr_lookup_later(lookup, SR_NO_PAGE);
	return true;
}

void sr_lookup_init(struct sr_lookup *lookup, struct sr_maps *maps)
{
	lookup->maps = maps;
	init_irq_work(&lookup->release, sr_lookup_release);
	init_irq_work(&lookup->later.kick, sr_lookup_kick);
	INIT_WORK(&lookup->later.work, sr_lookup_work);
}

/* No walk may still be running. */
void sr_lookup_destroy(struct sr_lookup *lookup)
{
	irq_work_sync(&lookup->release);
	irq_work_sync(&lookup->later.kick);
	flush_work(&lookup->later.work);
}
