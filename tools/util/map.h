/* SPDX-License-Identifier: GPL-2.0-only */
/* A hash table from 64-bit keys to 64-bit values, where 0 stands for "none". */
#ifndef UTIL_MAP_H
#define UTIL_MAP_H

#include "tools/util/util.h"

struct map_entry {
	uint64_t key;
	uint64_t value;
};

/* All zeroes is an empty map. */
struct map {
	struct map_entry *entries;
	/* A key of 0 marks a free entry, so that key has one more entry, past these. */
	size_t capacity;
	size_t used;
	bool has_zero;
};

/* Open addressing. A removed entry keeps its place until the next rehash. */
static inline struct map_entry *map_find(const struct map *map, uint64_t key)
{
	if (!key)
		return &map->entries[map->capacity];
	for (size_t index = (key ^ key >> 32) * 0x9e3779b97f4a7c15ULL >> 32;; index++) {
		struct map_entry *entry = &map->entries[index & (map->capacity - 1)];

		if (entry->key == key || !entry->key)
			return entry;
	}
}

static inline uint64_t map_get(const struct map *map, uint64_t key)
{
	return map->entries ? map_find(map, key)->value : 0;
}

/* The place of @key's value, until the map next changes. Store 0 there to remove it. */
uint64_t *map_at(struct map *map, uint64_t key);
/* The value as @size bytes of memory, which are zeroed at first. The caller frees them. */
void *map_state(struct map *map, uint64_t key, size_t size);
void map_clear(struct map *map);
/* Frees each value, and clears the map. */
void map_free_states(struct map *map);

#define map_for_each(entry, map)						\
	for (struct map_entry *entry = (map)->entries;				\
	     entry && entry <= (map)->entries + (map)->capacity; entry++)	\
		if (entry->value)

#endif
