/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where a *stall*, a slow pair or a long sleep, spent its time. A *link* is one thread's share of
 * that: how long it ran, waited for a CPU and was blocked. A blocked part leads on to the link of
 * the thread that it waited for. The trace is read once for each, so memory does not grow with it.
 */
#ifndef ANALYSIS_SCHED_WHY_H
#define ANALYSIS_SCHED_WHY_H

#include "tools/analysis/pairs/latency.h"
#include "tools/analysis/sched/actors.h"

struct holder {
	model_id task;			/* 0 if the CPU was idle */
	uint64_t ns;
};

/* All the stretches of a link that were alike. */
struct stretch {
	enum thread_state state;
	uint64_t ns, count;
	bool is_uncertain;		/* events were lost meanwhile */
	VECTOR(struct holder) holders;	/* who had the CPU, the longest first */

	/* These describe the longest stretch that was blocked. */
	uint64_t from, to;
	model_id kernel, user;
	bool began_unseen;
	struct chain waker;		/* with a count of 0 if there was none */
	struct link *next;		/* or NULL */
};

struct link {
	uint64_t tid;			/* as in struct sched_event */
	model_id task;
	uint64_t from, to;
	VECTOR(struct stretch) stretches;	/* the longest first; they add up to the whole */
};

struct why {
	struct analysis analysis;
	uint64_t thread;		/* whose stall it must be, or 0 */
	struct bound at;		/* a time that it must span; or all zeroes */
	bool is_of_sleep;		/* even if there are pairs */
	struct latency latency;		/* only its presets and its least time */

	char *name;			/* of the pair; NULL for a sleep */
	const char *noun;
	bool is_open;			/* it had not ended when the trace did */
	size_t recording;
	struct link stall;
	struct sched sched;
	uint64_t events, lost;
};

extern const struct analysis_ops why_analysis;

static inline struct why *why_of(const struct analysis *analysis)
{
	return container_of(analysis, struct why, analysis);
}

/* Each of these reads the trace once. The first fills in @why->stall, but for its stretches. */
void why_find_stall(struct why *why);
void why_fill_link(struct why *why, struct link *link);

#endif
