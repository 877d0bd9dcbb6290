// SPDX-License-Identifier: GPL-2.0-only
#include "tools/util/map.h"

static void rehash(struct map *map)
{
	struct map old = *map;
	size_t live = 0;

	map_for_each(entry, &old)
		live++;
	*map = (struct map) { .capacity = 16, .used = live, .has_zero = map_get(&old, 0) };
	/* A small one grows fourfold, since its memory matters less than the work. */
	while (map->capacity < (live < 16384 ? 5 : 3) * live)
		map->capacity *= 2;
	map->entries = xcalloc(map->capacity + 1, sizeof(*map->entries));
	map_for_each(entry, &old)
		*map_find(map, entry->key) = *entry;
	free(old.entries);
}

uint64_t *map_at(struct map *map, uint64_t key)
{
	struct map_entry *entry;

	if (3 * map->used >= 2 * map->capacity)
		rehash(map);
	entry = map_find(map, key);
	map->used += key ? !entry->key : !map->has_zero;
	map->has_zero |= !key;
	entry->key = key;
	return &entry->value;
}

void map_clear(struct map *map)
{
	free(map->entries);
	*map = (struct map) { 0 };
}

void *map_state(struct map *map, uint64_t key, size_t size)
{
	uint64_t state = map_get(map, key);

	return (void *)(state ?: (*map_at(map, key) = (uintptr_t)xcalloc(1, size)));
}

void map_free_states(struct map *map)
{
	map_for_each(entry, map)
		free((void *)entry->value);
	map_clear(map);
}
