/* SPDX-License-Identifier: GPL-2.0-only */
/* What each process had mapped, replayed in step with the events that need to know. */
#ifndef PROCESS_PROCESS_H
#define PROCESS_PROCESS_H

#include "tools/process/change.h"

struct process {
	uint64_t version;	/* a hash of how @now came about, and so the same after a fork */
	struct maps now;
	struct maps before_exec;
	uint64_t changed_at;
	uint64_t gone_at;		/* when it was found to have no thread left, or 0 */
	uint32_t inherited;
	bool exited;
	bool generates_code;
};

/* All zeroes is a set with no processes. */
struct processes {
	struct map by_pid;
	struct changes waiting;		/* in time order, from @applied on */
	size_t applied;
	uint64_t reaped_at;
	uint64_t freed;			/* processes, for those who keep pointers to them */
	struct changes *reaped;		/* if the owner sets it, gets a CHANGE_GONE for each */
	size_t mappings_max;		/* if the owner sets it, a process with more is forgotten */
	size_t inherited;		/* mappings that its processes got by a fork */
	bool notes_replaced;		/* the owner's choice */
	struct map replaced;		/* the pids that have put other code where they had some */
};

/* Changes may be queued in any order, so long as it is before their time comes. */
void processes_queue(struct processes *processes, const struct changes *changes);
/* Applies the changes up to @time. */
void processes_advance(struct processes *processes, uint64_t time);
/*
 * Advances to @time. Now and then it also frees what only earlier times needed, and then returns
 * true.
 */
bool processes_expire(struct processes *processes, uint64_t time);
/* Would @change, if it were applied now, put other code where there is some? */
bool processes_would_replace(const struct processes *processes, const struct change *change);
/*
 * Moves each of @changes from @first on to no earlier than all else that is known of its process.
 */
void processes_put_last(const struct processes *processes, struct changes *changes, size_t first);
/* Calls dso_keep() for every file that is mapped, or waits to be. */
void processes_keep_dsos(const struct processes *processes);
void processes_free(struct processes *processes);

static inline struct process *processes_find(const struct processes *processes, uint32_t pid)
{
	return (struct process *)map_get(&processes->by_pid, pid);
}

#endif
