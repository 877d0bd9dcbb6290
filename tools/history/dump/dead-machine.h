/* SPDX-License-Identifier: GPL-2.0-only */
/* One history in a memory dump, as a machine that the recorder can read events from. */
#ifndef HISTORY_DUMP_DEAD_MACHINE_H
#define HISTORY_DUMP_DEAD_MACHINE_H

#include "tools/history/dump/kallsyms.h"
#include "tools/history/dump/tasks.h"
#include "tools/kernel/machine.h"

/* A history notes this of each of its sources. */
struct noted_source {
	struct sr_source_info info;
	char *layout;			/* or NULL */
};

struct dead_machine {
	struct machine machine;
	struct dump *dump;
	uint64_t history;		/* its address */
	char name[SR_NAME_SIZE];
	VECTOR(struct noted_source) sources;
	char *notes;			/* of the session, or NULL */
	struct dead_symbols symbols;
	struct dead_tasks tasks;
};

/* @name may be NULL if the dump has only one history. Dies if that cannot be read. */
void dead_machine_open(struct dead_machine *dead, const char *path, const char *name);

#endif
