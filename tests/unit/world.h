/* SPDX-License-Identifier: GPL-2.0-only */
/* A made-up machine, which leaves its events and the truth about them. */
#ifndef TESTS_WORLD_H
#define TESTS_WORLD_H

#include "abi/record.h"
#include "tools/util/util.h"

#define CPUS		3
#define FUNCTIONS	3

enum type {
	SYS_ENTER, SYS_EXIT, EXIT, EXEC, SWITCH, WAKING, WAKEUP, WAKEUP_NEW, KMALLOC, KFREE,
	CALL, RETURN = CALL + FUNCTIONS, TYPES = RETURN + FUNCTIONS
};

struct event {
	uint64_t time;
	uint32_t cpu, context;
	enum type type;
	uint32_t pid, tid;
	uint32_t life;			/* tells the threads that have had one id apart */
	uint32_t fact;			/* the index of the one that it begins, or 0 */
	struct {
		uint64_t numbers[3];
		char next_comm[16];
	} fields;
};

/* Each has a stack of its own, and so a row of its own in a report. */
struct fact {
	enum { NONE, SYSCALL, FUNCTION, SLEEP, WAIT, ALLOCATION } kind;
	uint32_t cpu, life;
	uint64_t began;
	uint64_t weight;		/* nanoseconds or bytes; 0 if no report may show it */
	uint64_t inner;			/* nanoseconds of the calls inside it */
};

struct world {
	VECTOR(struct event) events;
	VECTOR(struct fact) facts;
	uint64_t now;
	/* So that a test can tell that these have happened. */
	uint32_t migrations, execs_from_threads, reused_ids;
};

/* It takes its chances from random(). */
void world_run(struct world *world, uint32_t steps);

#endif
