/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Searches all of a file's code for what refers to an address. Disassembling it all would take
 * minutes for a large file, so these look for opcodes at every byte. They miss nothing, but may
 * find bytes that only look like an instruction.
 */
#ifndef UNWIND_REFERENCES_H
#define UNWIND_REFERENCES_H

#include "tools/symbols/symtab.h"

struct jump {
	uint64_t from, to;
};

struct jumps {
	VECTOR(struct jump) list;
};

/* Returns the direct jumps and calls to the addresses from @start up to @end. */
struct jumps find_jumps_into(const struct symtab *file, int machine, uint64_t start, uint64_t end);
/* Returns the first address above @address that x86-64 code takes with LEA, or UINT64_MAX. */
uint64_t next_address_taken(const struct symtab *file, uint64_t address);

#endif
