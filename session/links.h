/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A session's open links, and the deferred work that is running; see abi/cause.h.
 *
 * A link waits in a table that all CPUs share, under the address of what was queued. As that begins
 * to run, the link becomes an *interval* of the thread, or of the CPU's softirq or hardirq. Work
 * that has no link gets an interval too, which says that it is not the target's.
 *
 * All but the first two functions are for any context, with preemption off, and take no lock.
 */
#ifndef SR_SESSION_LINKS_H
#define SR_SESSION_LINKS_H

#include <linux/sched.h>

#include "abi/cause.h"
#include "context/guard.h"

#define SR_LINK_WAYS		8
#define SR_NESTED_INTERVALS	4
#define SR_BUSY_THREADS		1024
#define SR_THREAD_WAYS		8

/* A way is free if its key is 0. Only whoever has made that SR_KEY_HELD may change the rest. */
struct sr_link_set {
	unsigned long keys[SR_LINK_WAYS];
	struct sr_link {
		u32 serial;
		atomic_t count;		/* anybody may add to this */
		unsigned long made;	/* in jiffies */
	} ways[SR_LINK_WAYS];
};

struct sr_interval {
	unsigned long key;		/* which its end will give */
	struct sr_cause cause;		/* its count is 0 if it has no link */
	bool holds_link;
	bool is_void;			/* it only hides those beneath it */
};

/* Only its own context writes it. */
struct sr_intervals {
	struct task_struct *task;
	u32 depth;			/* may be more than it has room for */
	struct sr_interval at[SR_NESTED_INTERVALS];
	struct sr_interval detached;	/* see sr_link_detach() */
};

struct sr_cpu_intervals {
	struct sr_intervals of[SR_CONTEXT_NMI + 1];	/* a task uses only @detached */
};

struct sr_links {
	struct sr_cpu_intervals __percpu *cpus;
	DECLARE_BITMAP(busy, PID_MAX_LIMIT);	/* the threads that have an entry in @threads */
	struct sr_intervals threads[SR_BUSY_THREADS + SR_THREAD_WAYS];
	struct sr_link_set sets[SR_LINKS_MAX / SR_LINK_WAYS] ____cacheline_aligned;
};

struct sr_links *sr_links_create(void);
void sr_links_destroy(struct sr_links *links);

/* A key is not 0, and stands for one object of one kind. */
bool sr_link_begin(struct sr_links *links, unsigned long key, struct sr_link_id *id);
void sr_link_commit(struct sr_links *links, unsigned long key, struct sr_link_id id);
void sr_link_forget(struct sr_links *links, unsigned long key);
bool sr_link_repeat(struct sr_links *links, unsigned long key);
struct sr_interval sr_link_take(struct sr_links *links, unsigned long key);
void sr_link_release(struct sr_links *links, struct sr_interval *interval);
void sr_link_detach(struct sr_links *links, unsigned long key);
struct sr_interval sr_link_take_detached(struct sr_links *links, unsigned long key);

bool sr_interval_begin(struct sr_links *links, struct sr_interval *interval);
bool sr_interval_resume(struct sr_links *links, unsigned long key);
void sr_interval_borrow(struct sr_links *links, enum sr_event_context struck);
void sr_interval_end(struct sr_links *links, unsigned long key);
const struct sr_interval *sr_interval_of(struct sr_links *links, struct task_struct *task,
					 enum sr_event_context context);

/* The key of a borrowed interval. */
#define SR_KEY_BORROWED 1

/* If this is false, there is no need to ask sr_interval_of(). */
static __always_inline bool sr_may_be_deferred(const struct sr_links *links,
					       const struct task_struct *task,
					       enum sr_event_context context)
{
	if (likely(sr_context_is_task(context)))
		return unlikely(task->flags & PF_KTHREAD) && test_bit(task->pid, links->busy);
	return raw_cpu_ptr(links->cpus)->of[sr_context_resolve(context)].depth;
}

#endif
