/* SPDX-License-Identifier: GPL-2.0-only */
/* Names for generated code, from the /tmp/perf-PID.map that its process writes. */
#ifndef SYMBOLS_JIT_H
#define SYMBOLS_JIT_H

#include "tools/symbols/maps.h"

/* Set @pid, and leave the rest zero. */
struct jit {
	uint32_t pid;
	bool wanted;			/* a frame was seen in anonymous memory */
	FILE *file;
	uint64_t looked_at;
	struct maps functions;
	VECTOR(char *) names;
};

/* Now and then, reads what the map has gained. Returns a number that changes if it has. */
uint64_t jit_refresh(struct jit *jit);
/* The function at @address, and how far @into it that is; or NULL. */
const char *jit_find(struct jit *jit, uint64_t address, uint64_t *into);
/* Leaves it ready for use again. */
void jit_free(struct jit *jit);

#endif
