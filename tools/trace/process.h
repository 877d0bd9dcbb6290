/* SPDX-License-Identifier: GPL-2.0-only */
/* What each process had mapped, replayed in step with the events that need to know. */
#ifndef TRACE_PROCESS_H
#define TRACE_PROCESS_H

#include "tools/trace/binary.h"
#include "tools/trace/jit.h"

enum change_type {
	CHANGE_MAP,
	CHANGE_FORK,
	CHANGE_EXEC,
	CHANGE_EXIT,
};

struct change {
	uint64_t time;
	uint64_t sequence;
	enum change_type type;
	uint32_t pid;
	uint32_t parent;		/* for a fork */
	struct mapping mapping;
};

struct process {
	uint64_t version;		/* of its mappings; no two states share one */
	struct address_space now;
	struct address_space before_exec;
	struct jit jit;
	bool exited;
};

struct processes {
	struct binaries binaries;
	struct map by_pid;
	uint64_t versions;
	VECTOR(struct change) changes;	/* yet to be applied, from @applied on */
	size_t applied;
	uint64_t queued;
	bool unsorted;
	uint64_t reaped_at;
	uint64_t reaped_version;	/* what was there at that time is old enough to go */
};

/* Changes may be queued in any order, so long as it is before their time comes. */
void processes_queue(struct processes *processes, struct change change);
/* Queues @change as a new mapping of the file so described. */
void processes_queue_map(struct processes *processes, struct change change, const char *path,
			 uint64_t device, uint64_t inode);
/* Queues what /proc says of @pid, or of every process for 0. */
void processes_scan(struct processes *processes, uint32_t pid);
/* Applies the changes up to @time. */
void processes_advance(struct processes *processes, uint64_t time);
/* The same, and lets go of the files that only the time before needed. */
void processes_forget(struct processes *processes, uint64_t time);
/* Puts in @space what @pid will have mapped at @time, and applies nothing. */
void processes_foresee(struct processes *processes, uint32_t pid, uint64_t time,
		       struct address_space *space);
struct process *processes_find(const struct processes *processes, uint32_t pid);
void processes_free(struct processes *processes);

#endif
