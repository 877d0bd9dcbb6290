/* SPDX-License-Identifier: GPL-2.0-only */
/* The events of --timeline, read from their fields; and who is on each CPU. */
#ifndef ANALYSIS_SCHED_SCHED_H
#define ANALYSIS_SCHED_SCHED_H

#include "tools/trace/fields/fields.h"

/* With what each has in @subject. */
enum sched_kind {
	IS_OTHER,
	IS_SWITCH,			/* the thread that leaves */
	IS_ASLEEP,			/* that which was so as the recording began */
	IS_THROTTLE,	/* nothing; a cgroup of the running thread is out of quota */
	IS_WAKING,			/* that which is woken */
	IS_MIGRATION,
	IS_NEW_TASK,
	IS_IRQ_ENTRY,			/* its number */
	IS_IRQ_EXIT,
	IS_SOFTIRQ_RAISE,		/* its vector */
	IS_SOFTIRQ_ENTRY,
	IS_SOFTIRQ_EXIT,
	IS_TIMER_START,			/* its address */
	IS_TIMER_EXPIRY,
	IS_WORK_QUEUED,
	IS_WORK_START,
	IS_WORK_END,
};

enum thread_state {
	STATE_UNKNOWN,
	STATE_RUNNING,
	STATE_RUNNABLE,
	STATE_THROTTLED,		/* runnable, but its cgroup has used up its quota */
	STATE_BLOCKED,
	STATE_UNBORN,
};

extern const char *const thread_state_names[];

struct sched_event {
	const struct sample *sample;
	enum sched_kind kind;
	uint64_t tid;	/* the running thread, as fields have it; 0 if it is idle, or not known */
	uint64_t subject;
	/* This is prev_state, a CPU, clone_flags, an interrupt's result or a handler's function. */
	uint64_t detail;
	uint64_t priority;
	uint64_t next, next_priority;	/* of a switch */
	struct field_value name, next_name;
};

/* Set @fields, and leave the rest zero. */
struct sched {
	struct fields *fields;
	struct map layouts;		/* by format */
	struct map running;		/* by CPU: a thread, plus one */
	struct map initial_tids;	/* where they differ from the trace's own */
	/* The recorder was in a pid namespace, so tasks have other ids than in fields, or none. */
	bool is_namespaced;
	bool lacks_switches;		/* one has not begun where the last left off */
};

/* Call this for every event, in order. */
void sched_read(struct sched *sched, const struct sample *sample, struct sched_event *event);
/* The id that fields have for @task, as far as is known. */
uint64_t sched_tid(const struct sched *sched, model_id task);
/* The state of the thread that leaves in a switch. Its last IS_THROTTLE was at @throttled_at. */
enum thread_state sched_state_after(const struct sched_event *event, uint64_t throttled_at);
/* Call this after a gap, and before reading the trace again. */
void sched_forget(struct sched *sched);
void sched_free(struct sched *sched);

#endif
