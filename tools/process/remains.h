/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a history's helper keeps of a file that nobody runs any more, so that it can close the
 * file and still name its frames. Files with the same contents share theirs.
 */
#ifndef PROCESS_REMAINS_H
#define PROCESS_REMAINS_H

#include "tools/symbols/symtab.h"
#include "tools/util/map.h"

#define REMAINS_MAX (64U << 20)

/* All zeroes holds none. */
struct remains {
	struct map by_key;
	size_t size;
};

/* Returns its key, or 0 if it cannot be kept. Those that were last kept longest ago make room. */
uint64_t remains_keep(struct remains *remains, struct image *image, const char *build_id);
/* Lets go of those that were last kept before @time. */
void remains_forget(struct remains *remains, uint64_t time);
/* The file again, with zeroes for what was left out. It lasts as long as @remains. */
bool remains_open(struct remains *remains, uint64_t key, struct image *image);
void remains_free(struct remains *remains);

#endif
