/* SPDX-License-Identifier: GPL-2.0-only */
/* What the processes in a dump had mapped at the end, for those that no journal tells of. */
#ifndef HISTORY_DUMP_TASKS_H
#define HISTORY_DUMP_TASKS_H

#include "tools/history/dump/dump.h"
#include "tools/process/process.h"

struct dead_task {
	uint32_t pid;
	uint64_t since;			/* its mappings were taken to hold from then on */
	char comm[16];
};

/* All zeroes has none. */
struct dead_tasks {
	VECTOR(struct dead_task) tasks;
	struct map by_pid;		/* 1 + an index into those */
	struct map files;		/* by the address of an inode */
};

/*
 * Adds to @changes the mappings that @known lacks, each from its process's last change on, but not
 * before @since.
 */
void dead_tasks_add(struct dead_tasks *tasks, struct dump *dump, const struct processes *known,
		    uint64_t since, struct dsos *dsos, struct changes *changes);
/*
 * A dump does not say when a process last called exec, but before that it most likely had another
 * name.
 */
bool dead_tasks_fit(const struct dead_tasks *tasks, const struct stackring_event *event);
void dead_tasks_free(struct dead_tasks *tasks);

#endif
