/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A thread that is hung fires no event. So the recorder takes the stacks of the chosen threads that
 * are asleep as it starts, and gives each an ASLEEP_EVENT.
 */
#ifndef RECORD_SLEEPERS_H
#define RECORD_SLEEPERS_H

#include "tools/record/source.h"

/* The fields of an ASLEEP_EVENT; source.c has their layout. */
struct asleep {
	int32_t tid;
	uint32_t state;
	int32_t syscall;
};

struct sleeper {
	struct sr_sleeper state;
	struct stackring_task task;
	struct asleep fields;
	char *kernel;			/* its stack as /proc has it, or NULL */
	void *bytes;			/* of its user stack */
	size_t size;
	void *python;			/* see struct sr_sleeper */
	uint32_t python_size, python_id;
};

/* The owner sets the first two, and leaves the rest zero. */
struct sleepers {
	bool only_uninterruptible;
	bool without_syscalls;
	uint64_t time;
	size_t copied;			/* bytes of all their user stacks */
	VECTOR(struct sleeper) list;
};

/* Before the session starts: takes the threads of @pid, or for 0 those of every process. */
void sleepers_take(struct sleepers *sleepers, struct stackring *session, int pid);
/* After it has started: keeps those that have slept on since, and so were asleep at @time. */
void sleepers_confirm(struct sleepers *sleepers, struct stackring *session, uint64_t time);
/* @process is the sleeper's, or NULL. */
struct sample sleeper_sample(const struct sleepers *sleepers, struct sleeper *sleeper,
			     struct resolver *resolver, struct process *process);
void sleepers_free(struct sleepers *sleepers);

#endif
