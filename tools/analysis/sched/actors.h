/* SPDX-License-Identifier: GPL-2.0-only */
/* Who fired an event: a thread, or a handler; and then who had set that handler off, and so on. */
#ifndef ANALYSIS_SCHED_ACTORS_H
#define ANALYSIS_SCHED_ACTORS_H

#include "tools/analysis/sched/sched.h"

#define ACTORS_MAX 6

enum handler { IN_THREAD, IN_INTERRUPT, IN_SOFTIRQ, IN_TIMER, IN_WORK };

extern const char *const handler_names[];

struct actor {
	uint64_t time;
	uint64_t tid;			/* as in struct sched_event; 0 in an interrupt */
	model_id task, kernel, user;
	model_id name;			/* of its handler, or 0 */
	enum handler handler;
	uint32_t cpu;
};

/* Each actor's handler was raised, started or queued by the next. */
struct chain {
	size_t count;
	struct actor at[ACTORS_MAX];
};

/* Set @fields, and leave the rest zero. */
struct actors {
	struct fields *fields;
	/* This maps a timer, work item or softirq to the struct chain that set it off. */
	struct map pending;
	/* This maps a CPU and a kind, or a worker, to the struct handling under way. */
	struct map handlers;
	struct map timer_stacks, cross_call_stacks;	/* 1 for no, 2 for yes */
};

/* Call this for every event, in order. */
void actors_feed(struct actors *actors, const struct sched_event *event);
void actors_of(struct actors *actors, const struct sched_event *event, struct chain *chain);
/* Leaves it ready for use again, as after a gap. */
void actors_forget(struct actors *actors);

#endif
