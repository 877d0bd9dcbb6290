/* SPDX-License-Identifier: GPL-2.0-only */
/* What an allocation's kernel stack says of whose it is. */
#ifndef ANALYSIS_MEMORY_OWNER_H
#define ANALYSIS_MEMORY_OWNER_H

#include "tools/analysis/memory/memory.h"

/*
 * Sets @change's owner, and whether it is another allocator's. @verdicts is a cache, which begins
 * empty. Only a page that @is_movable can be a process's.
 */
void find_owner(struct map *verdicts, struct model *model, struct memory_change *change,
		bool is_movable);

#endif
