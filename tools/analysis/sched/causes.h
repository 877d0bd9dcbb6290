/* SPDX-License-Identifier: GPL-2.0-only */
/* Who fired an event: a thread, or a handler; and then who had set that handler off, and so on. */
#ifndef ANALYSIS_SCHED_CAUSES_H
#define ANALYSIS_SCHED_CAUSES_H

#include "tools/analysis/sched/sched.h"

#define ACTORS_MAX 6

enum handler { IN_THREAD, IN_INTERRUPT, IN_SOFTIRQ, IN_TIMER, IN_WORK };

struct actor {
	uint64_t time;
	uint64_t tid;			/* as in struct sched_event; 0 in an interrupt */
	model_id task, kernel, user;
	model_id name;			/* of its handler, or 0 */
	enum handler handler;
	uint32_t cpu;
};

/* Each actor's handler was raised, started or queued by the next. */
struct cause {
	size_t count;
	struct actor at[ACTORS_MAX];
};

/* Set @fields, and leave the rest zero. */
struct causes {
	struct fields *fields;
	/* This maps a timer, work item or softirq to the struct cause that set it off. */
	struct map pending;
	/* This maps a CPU and a kind, or a worker, to the struct handling under way. */
	struct map handlers;
	struct map timer_stacks;	/* 1 for no, 2 for yes */
};

/* Call this for every event, in order. */
void causes_feed(struct causes *causes, const struct sched_event *event);
void causes_of(struct causes *causes, const struct sched_event *event, struct cause *cause);
/* Leaves it ready for use again, as after a gap. */
void causes_forget(struct causes *causes);

#endif
