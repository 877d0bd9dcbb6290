// SPDX-License-Identifier: GPL-2.0-only
#include "tools/symbols/maps.h"

const struct mapping *maps_find(const struct maps *space, uint64_t address)
{
	size_t after = vector_upper_bound(&space->mappings, start, address);

	return after && address < space->mappings.at[after - 1].end ?
	       &space->mappings.at[after - 1] : NULL;
}

void maps_map(struct maps *space, struct mapping new)
{
	size_t first = vector_upper_bound(&space->mappings, end, new.start);
	size_t last = vector_upper_bound(&space->mappings, start, new.end - 1);
	struct mapping pieces[3], *at;
	size_t count = 0;

	vector_reserve(&space->mappings, 2);
	at = space->mappings.at;
	if (first < last && at[first].start < new.start) {
		pieces[count] = at[first];
		pieces[count++].end = new.start;
	}
	pieces[count++] = new;
	if (first < last && at[last - 1].end > new.end) {
		pieces[count] = at[last - 1];
		pieces[count].offset += new.end - pieces[count].start;
		pieces[count++].start = new.end;
	}
	memmove(at + first + count, at + last, (space->mappings.count - last) * sizeof(*at));
	memcpy(at + first, pieces, count * sizeof(*at));
	space->mappings.count += count - (last - first);
}

bool maps_conflicts(const struct maps *space, const struct mapping *new)
{
	for (size_t i = vector_upper_bound(&space->mappings, end, new->start);
	     i < space->mappings.count && space->mappings.at[i].start < new->end; i++) {
		const struct mapping *old = &space->mappings.at[i];

		if (old->dso != new->dso ||
		    (new->dso && old->start - old->offset != new->start - new->offset))
			return true;
	}
	return false;
}
