/* SPDX-License-Identifier: GPL-2.0-only */
/* Where uprobes can go in a function: its instructions, its true entry and its returns. */
#ifndef UNWIND_FUNCTION_BODY_H
#define UNWIND_FUNCTION_BODY_H

#include "tools/symbols/symtab.h"

/* All places are offsets in the file. */
struct returns {
	VECTOR(uint64_t) places;
	char *obstacle;			/* why those may not be all, as a clause; or NULL */
};

/*
 * Finds the returns of the function that begins at @entry. The caller frees the places and the
 * obstacle.
 */
struct returns function_returns(struct symtab *file, uint64_t entry);
/* The first place that each call of that function passes once, and where it has no frame yet. */
uint64_t function_entry(struct symtab *file, uint64_t entry);
/* Returns @place, unless that is known to lie inside an instruction, and then where that begins. */
uint64_t instruction_start(struct symtab *file, uint64_t place);
/* Returns @place, unless that is known to lie inside a function, and then where that begins. */
uint64_t function_start(struct symtab *file, uint64_t place);

#endif
