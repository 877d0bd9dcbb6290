/* SPDX-License-Identifier: GPL-2.0-only */
/* Numbers things from 0, as they are first met, for formats that refer to their tables so. */
#ifndef OUTPUT_EXPORT_NUMBERING_H
#define OUTPUT_EXPORT_NUMBERING_H

#include "tools/util/map.h"

/* All zeroes has none. */
struct numbering {
	struct map numbers;
	VECTOR(uint64_t) entries;
};

static inline uint64_t number_of(struct numbering *numbering, uint64_t entry)
{
	uint64_t *number = map_at(&numbering->numbers, entry);

	if (!*number)
		*number = 1 + vector_push(&numbering->entries, entry);
	return *number - 1;
}

/*
 * The entries of @tree are nodes: each has its parent's number plus one in its upper half, and the
 * number of its step among @names in the lower. Returns the node at the end of @count @steps.
 */
static inline uint64_t node_of(struct numbering *tree, struct numbering *names,
			       const uint64_t *steps, size_t count)
{
	uint64_t node = -1;

	for (size_t i = 0; i < count; i++)
		node = number_of(tree, (node + 1) << 32 | number_of(names, steps[i]));
	return node;
}

static inline void numbering_free(struct numbering *numbering)
{
	free(numbering->entries.at);
	map_clear(&numbering->numbers);
}

#endif
