/* SPDX-License-Identifier: GPL-2.0-only */
/* A hash table from 64-bit keys to 64-bit values, where 0 stands for "none". */
#ifndef TRACE_MAP_H
#define TRACE_MAP_H

#include "tools/trace/util.h"

struct map_entry {
	uint64_t key;
	uint64_t value;
	bool taken;
};

/* All zeroes is an empty map. */
struct map {
	struct map_entry *entries;
	size_t capacity;
	size_t used;
};

uint64_t map_get(const struct map *map, uint64_t key);
/* The place of @key's value, until the map next changes. Store 0 there to remove it. */
uint64_t *map_at(struct map *map, uint64_t key);
void map_clear(struct map *map);

#define map_for_each(entry, map)						\
	for (struct map_entry *entry = (map)->entries;				\
	     entry && entry < (map)->entries + (map)->capacity; entry++)	\
		if (entry->value)

#endif
