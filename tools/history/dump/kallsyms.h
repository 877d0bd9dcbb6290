/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The names of a dead kernel's addresses: its own, its modules', and those of modules that had
 * gone.
 */
#ifndef HISTORY_DUMP_KALLSYMS_H
#define HISTORY_DUMP_KALLSYMS_H

#include "tools/history/dump/dump.h"

struct dead_symbol {
	uint64_t start;
	uint64_t until;			/* UINT64_MAX if it was there to the end */
	uint32_t length;
	uint32_t name, module;		/* in @names; the kernel's module is empty */
};

struct dead_symbols {
	VECTOR(struct dead_symbol) symbols;
	VECTOR(char) names;
	uint64_t forgotten_until;
};

/* Warns of what it cannot read. */
void dead_symbols_load(struct dead_symbols *table, struct dump *dump);
/* Works as SR_IOC_SYMBOL does. */
bool dead_symbols_find(const struct dead_symbols *table, struct sr_symbol *symbol);
void dead_symbols_free(struct dead_symbols *table);

#endif
