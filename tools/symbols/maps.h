/* SPDX-License-Identifier: GPL-2.0-only */
/* Ranges of addresses, and the code in each. */
#ifndef SYMBOLS_MAPS_H
#define SYMBOLS_MAPS_H

#include "tools/util/util.h"

struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t offset;		/* of @start, in the file */
	struct dso *dso;		/* NULL for anonymous memory */
};

struct maps {
	VECTOR(struct mapping) mappings;	/* sorted, and not overlapping */
};

const struct mapping *maps_find(const struct maps *space, uint64_t address);
/* The new mapping, which is not empty, replaces whatever it overlaps. */
void maps_map(struct maps *space, struct mapping new);
/* Would @new give some address other code than it has? */
bool maps_conflicts(const struct maps *space, const struct mapping *new);

static inline bool mapping_has(const struct mapping *mapping, uint64_t address)
{
	return address - mapping->start < mapping->end - mapping->start;
}

#endif
