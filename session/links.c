// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whoever queues an object excludes all others who would, and does so before it can run. So two
 * never add the same key at once, and what races is only the taking of a way.
 */
#include <linux/hash.h>
#include <linux/jiffies.h>
#include <linux/vmalloc.h>

#include "session/links.h"

#define SR_KEY_HELD	ULONG_MAX

struct sr_links *sr_links_create(void)
{
	struct sr_links *links = vzalloc(sizeof(*links));

	if (!links)
		return NULL;
	links->cpus = alloc_percpu(struct sr_cpu_intervals);
	if (links->cpus)
		return links;
	vfree(links);
	return NULL;
}

void sr_links_destroy(struct sr_links *links)
{
	if (links)
		free_percpu(links->cpus);
	vfree(links);
}

static struct sr_link_set *sr_set_of(struct sr_links *links, unsigned long key)
{
	return links->sets + hash_long(key, ilog2(ARRAY_SIZE(links->sets)));
}

/* Returns the way that had @key, which the caller now holds; or -1. */
static __always_inline int sr_hold(struct sr_link_set *set, unsigned long key)
{
#pragma GCC unroll 8
	for (int way = 0; way < SR_LINK_WAYS; way++) {
		/* The exchange pairs with the release in sr_set_key(). */
		if (READ_ONCE(set->keys[way]) == key &&
		    cmpxchg(&set->keys[way], key, SR_KEY_HELD) == key)
			return way;
	}
	return -1;
}

static void sr_set_key(struct sr_links *links, u32 index, unsigned long key)
{
	/* Whoever holds it next sees all that we have written. Pairs with sr_hold(). */
	smp_store_release(&links->sets[index / SR_LINK_WAYS].keys[index % SR_LINK_WAYS], key);
}

/* A work item or an hrtimer that is cancelled keeps its link, so the oldest is mostly dead. */
static noinline int sr_hold_oldest(struct sr_link_set *set)
{
	unsigned long oldest = SR_KEY_HELD, most = 0, now = jiffies;

	for (int way = 0; way < SR_LINK_WAYS; way++) {
		unsigned long key = READ_ONCE(set->keys[way]);
		unsigned long age = now - READ_ONCE(set->ways[way].made);

		if (key != SR_KEY_HELD && age >= most) {
			oldest = key;
			most = age;
		}
	}
	return oldest == SR_KEY_HELD ? -1 : sr_hold(set, oldest);
}

static struct sr_link_id sr_id_of(const struct sr_links *links, const struct sr_link_set *set,
				  int way)
{
	return (struct sr_link_id) {
		.index = (set - links->sets) * SR_LINK_WAYS + way, .serial = set->ways[way].serial
	};
}

/* Makes a link in place of any that @key has. If it succeeds, go on with sr_link_commit(). */
bool sr_link_begin(struct sr_links *links, unsigned long key, struct sr_link_id *id)
{
	struct sr_link_set *set = sr_set_of(links, key);
	int way = sr_hold(set, key);

	way = way < 0 ? sr_hold(set, 0) : way;
	way = way < 0 ? sr_hold_oldest(set) : way;
	if (way < 0)
		return false;
	set->ways[way].serial++;
	atomic_set(&set->ways[way].count, 1);
	WRITE_ONCE(set->ways[way].made, jiffies);
	*id = sr_id_of(links, set, way);
	return true;
}

void sr_link_commit(struct sr_links *links, unsigned long key, struct sr_link_id id)
{
	sr_set_key(links, id.index, key);
}

/* Counts one more request for what is queued already. Returns whether that has a link. */
bool sr_link_repeat(struct sr_links *links, unsigned long key)
{
	struct sr_link_set *set = sr_set_of(links, key);

	for (int way = 0; way < SR_LINK_WAYS; way++) {
		if (READ_ONCE(set->keys[way]) == key) {
			atomic_inc(&set->ways[way].count);
			return true;
		}
	}
	return false;
}

/* Returns an interval for @key, which holds its link if it has one. */
struct sr_interval sr_link_take(struct sr_links *links, unsigned long key)
{
	struct sr_link_set *set = sr_set_of(links, key);
	struct sr_interval interval = { .key = key };
	int way = sr_hold(set, key);

	if (way < 0)
		return interval;
	interval.holds_link = true;
	interval.cause = (struct sr_cause) {
		.record = {
			.units = sizeof(struct sr_cause) / SR_RECORD_UNIT, .type = SR_RECORD_CAUSE
		},
		.link = sr_id_of(links, set, way),
		.count = atomic_read(&set->ways[way].count),
	};
	return interval;
}

void sr_link_release(struct sr_links *links, struct sr_interval *interval)
{
	if (interval->holds_link)
		sr_set_key(links, interval->cause.link.index, 0);
	interval->holds_link = false;
}

void sr_link_forget(struct sr_links *links, unsigned long key)
{
	struct sr_interval interval = sr_link_take(links, key);

	sr_link_release(links, &interval);
}

static struct sr_intervals *sr_cpu_intervals(struct sr_links *links, enum sr_event_context context)
{
	return raw_cpu_ptr(links->cpus)->of + sr_context_resolve(context);
}

/*
 * A timer leaves its queue in the same way whether it is cancelled or about to run. In the second
 * case another CPU may start it again before it does run, so its link is set aside at once.
 */
void sr_link_detach(struct sr_links *links, unsigned long key)
{
	struct sr_interval *detached = &sr_cpu_intervals(links, SR_CONTEXT_CURRENT)->detached;

	sr_link_release(links, detached);
	*detached = sr_link_take(links, key);
}

struct sr_interval sr_link_take_detached(struct sr_links *links, unsigned long key)
{
	struct sr_interval *detached = &sr_cpu_intervals(links, SR_CONTEXT_CURRENT)->detached;
	struct sr_interval interval = { .key = key };

	if (detached->key == key)
		interval = *detached;
	else
		sr_link_release(links, detached);
	*detached = (struct sr_interval) { };
	return interval;
}

/* Returns the entry that @owner has among those where @task may be, or NULL. */
static __always_inline struct sr_intervals *
sr_thread_entry(struct sr_links *links, const struct task_struct *task,
		const struct task_struct *owner)
{
	u32 first = hash_32(task->pid, ilog2(SR_BUSY_THREADS));

	for (u32 i = 0; i < SR_THREAD_WAYS; i++) {
		if (READ_ONCE(links->threads[first + i].task) == owner)
			return links->threads + first + i;
	}
	return NULL;
}

/* Returns NULL if it has none. With PREEMPT_RT, several tasks may be in a softirq on one CPU. */
static __always_inline struct sr_intervals *
sr_intervals_of(struct sr_links *links, struct task_struct *task, enum sr_event_context context)
{
	struct sr_intervals *intervals;

	if (!sr_may_be_deferred(links, task, context))
		return NULL;
	if (sr_context_is_task(context))
		return sr_thread_entry(links, task, task);
	intervals = sr_cpu_intervals(links, context);
	return intervals->task == task ? intervals : NULL;
}

/*
 * A thread that works for nobody needs no interval, since it is judged by itself anyway. Nor does a
 * program's own thread: what it completes in passing, its stack shows.
 */
static struct sr_intervals *sr_intervals_open(struct sr_links *links, bool has_link)
{
	struct sr_intervals *intervals;

	if (!in_task()) {
		intervals = sr_cpu_intervals(links, SR_CONTEXT_CURRENT);
		if (intervals->depth)
			return NULL;
		intervals->task = current;
		return intervals;
	}
	if (!has_link || !(current->flags & PF_KTHREAD) || !current->pid)
		return NULL;
	intervals = sr_thread_entry(links, current, NULL);
	/* This pairs with the release in sr_interval_end(). */
	if (!intervals || cmpxchg(&intervals->task, NULL, current))
		return NULL;
	set_bit(current->pid, links->busy);
	return intervals;
}

/* Takes over the link of @interval. Returns whether it needs sr_interval_end(). */
bool sr_interval_begin(struct sr_links *links, struct sr_interval *interval)
{
	struct sr_intervals *intervals = sr_intervals_of(links, current, SR_CONTEXT_CURRENT) ?:
					 sr_intervals_open(links, interval->cause.count);

	if (intervals && intervals->depth < SR_NESTED_INTERVALS)
		intervals->at[intervals->depth] = *interval;
	else
		sr_link_release(links, interval);
	/* A sample may strike here, and must find the interval whole. */
	barrier();
	if (intervals)
		WRITE_ONCE(intervals->depth, intervals->depth + 1);
	return intervals;
}

/* Begins the interval of @key again, if it is the last that this interrupt has ended. */
bool sr_interval_resume(struct sr_links *links, unsigned long key)
{
	struct sr_intervals *intervals = sr_cpu_intervals(links, SR_CONTEXT_CURRENT);

	return intervals->depth < SR_NESTED_INTERVALS &&
	       intervals->at[intervals->depth].key == key &&
	       sr_interval_begin(links, intervals->at + intervals->depth);
}

/* Lets an interrupt pass for the code that it has @struck, until the end of SR_KEY_BORROWED. */
void sr_interval_borrow(struct sr_links *links, enum sr_event_context struck)
{
	const struct sr_interval *theirs = sr_interval_of(links, current, struck);

	sr_interval_begin(links, &(struct sr_interval) {
		.key = SR_KEY_BORROWED,
		.cause = theirs ? theirs->cause : (struct sr_cause) { },
		.is_void = !theirs,
	});
}

/* Ends the interval of @key, if there is one, and any inside it. */
void sr_interval_end(struct sr_links *links, unsigned long key)
{
	struct sr_intervals *intervals = sr_intervals_of(links, current, SR_CONTEXT_CURRENT);
	u32 depth = intervals ? intervals->depth : 0, end = min_t(u32, depth, SR_NESTED_INTERVALS);

	while (depth && depth <= end && intervals->at[depth - 1].key != key)
		depth--;
	if (!depth--)
		return;
	WRITE_ONCE(intervals->depth, depth);
	/* No sample may name a link that has been given out again. */
	barrier();
	for (u32 i = depth; i < end; i++)
		sr_link_release(links, intervals->at + i);
	if (depth || !in_task())
		return;
	clear_bit(current->pid, links->busy);
	/* The next owner finds it empty. Pairs with sr_intervals_open(). */
	smp_store_release(&intervals->task, NULL);
}

/* Returns the innermost interval, or NULL. That of another thread may end at any moment. */
const struct sr_interval *sr_interval_of(struct sr_links *links, struct task_struct *task,
					 enum sr_event_context context)
{
	static const struct sr_interval too_deep;
	const struct sr_intervals *intervals = sr_intervals_of(links, task, context);
	u32 depth = intervals ? READ_ONCE(intervals->depth) : 0;

	if (depth > SR_NESTED_INTERVALS)
		return &too_deep;
	return depth && !intervals->at[depth - 1].is_void ? intervals->at + depth - 1 : NULL;
}
