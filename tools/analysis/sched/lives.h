/* SPDX-License-Identifier: GPL-2.0-only */
/* Every thread's states through a whole recording. Its size follows the switches. */
#ifndef ANALYSIS_SCHED_LIVES_H
#define ANALYSIS_SCHED_LIVES_H

#include "tools/analysis/sched/actors.h"

/* It lasts until the next begins. */
struct span {
	uint64_t from;
	enum thread_state state;
	uint32_t first_actor, actors;	/* the chain that ended a sleep, or made the thread */
	model_id task;			/* or 0 */
	model_id kernel, user;		/* where it sleeps */
};

/* A sample by time. */
struct tick {
	uint64_t time;
	model_id task, kernel, user, cause;
};

struct life {
	VECTOR(struct span) spans;
	VECTOR(struct tick) ticks;
	struct map slept;		/* nanoseconds, by both stacks */
	model_id task;			/* as it was last seen */
	struct life *parent;		/* or NULL */
	uint64_t seen_at, chosen_at;	/* its first event, and the first that was wanted; or 0 */
	uint64_t ended_at;		/* or 0 */
	uint64_t throttled_at;
	bool was_woken_early;
};

/* Set @sched.fields and @handlers.fields, and leave the rest zero. */
struct lives {
	struct sched sched;
	struct actors handlers;
	struct map by_tid;		/* as in struct sched_event */
	VECTOR(struct actor) actors;
	model_id timer;			/* the format of a sample by time, once one has come */
};

/* Takes every event and gap of one recording, in order. */
void lives_feed(struct lives *lives, const struct sample *sample, bool follows_gap);
/* Returns the span that the nanosecond before @time is in, or NULL. @life may be NULL. */
const struct span *life_span(const struct life *life, uint64_t time);
/* How long @life has slept, in all, with the stacks of @span. */
uint64_t life_slept(const struct life *life, const struct span *span);
uint64_t life_length(const struct life *life);
void lives_free(struct lives *lives);

static inline struct life *lives_find(const struct lives *lives, uint64_t tid)
{
	return (struct life *)map_get(&lives->by_tid, tid);
}

#endif
