// SPDX-License-Identifier: GPL-2.0-only
#include "tools/trace/map.h"

/* Open addressing. A removed entry keeps its place until the next rehash. */
static struct map_entry *find(const struct map *map, uint64_t key)
{
	for (size_t index = (key ^ key >> 32) * 0x9e3779b97f4a7c15ULL >> 32;; index++) {
		struct map_entry *entry = &map->entries[index & (map->capacity - 1)];

		if (!entry->taken || entry->key == key)
			return entry;
	}
}

static void rehash(struct map *map)
{
	struct map old = *map;
	size_t live = 0;

	map_for_each(entry, &old)
		live++;
	*map = (struct map) { .capacity = 16, .used = live };
	while (map->capacity < 3 * live)
		map->capacity *= 2;
	map->entries = xcalloc(map->capacity, sizeof(*map->entries));
	map_for_each(entry, &old)
		*find(map, entry->key) = *entry;
	free(old.entries);
}

uint64_t map_get(const struct map *map, uint64_t key)
{
	return map->entries ? find(map, key)->value : 0;
}

uint64_t *map_at(struct map *map, uint64_t key)
{
	struct map_entry *entry;

	if (3 * map->used >= 2 * map->capacity)
		rehash(map);
	entry = find(map, key);
	map->used += !entry->taken;
	entry->taken = true;
	entry->key = key;
	return &entry->value;
}

void map_clear(struct map *map)
{
	free(map->entries);
	*map = (struct map) { 0 };
}
