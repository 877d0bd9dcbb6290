// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "tools/symbols/jit.h"

#define ENTRIES_MAX	(1U << 22)
#define NAMES_MAX	(1U << 29)
#define FILE_MAX	(1U << 30)
#define STEPS_MAX	(1U << 14)	/* along the chains, for one address */
#define LINE_MAX_BYTES	4096
#define SIZES		7	/* of stretches: 256 bytes, 4 KiB, and so on to 4 GiB */
#define TICK_MAX	(10 * NS_PER_MS)

static uint64_t chain_of(uint64_t address, uint32_t size)
{
	return address >> (8 + 4 * size) << 3 | size;
}

/* In the smallest stretches that are as large as it is, and so in two chains at most. */
static void link_entry(struct jit_map *map, struct jit_entry *entry)
{
	uint32_t size = 0, number = entry - map->entries.at + 1;
	uint64_t first, last, *head;

	while ((uint64_t)entry->size >> (8 + 4 * size))
		size++;
	map->sizes |= 1U << size;
	first = chain_of(entry->start, size);
	last = chain_of(entry->start + entry->size - 1, size);
	for (int end = 0; end <= (first != last); end++) {
		head = map_at(&map->chains, end ? last : first);
		entry->older[end] = *head;
		*head = number;
	}
}

static const struct jit_entry *entry_of(const struct jit_map *map, uint64_t number)
{
	return number ? &map->entries.at[number - 1] : NULL;
}

/* Each step is taken from @steps, and the loop ends when none are left. */
#define for_each_entry_at(entry, map, address, steps) \
	for (uint32_t __size = 0; __size < SIZES; __size++) \
		for (const struct jit_entry *entry = (map)->sizes >> __size & 1 ? \
			entry_of(map, map_get(&(map)->chains, chain_of(address, __size))) : NULL; \
		     entry && (steps) && (steps)--; \
		     entry = entry_of(map, entry->older[chain_of(entry->start, __size) != \
							chain_of(address, __size)])) \
			if ((address) - entry->start < entry->size)

/* A map that is written anew repeats most of itself. */
static bool is_known(const struct jit_map *map, const struct jit_entry *new, const char *name)
{
	const struct jit_entry *newest = NULL;
	uint32_t steps = 256;

	for_each_entry_at(entry, map, new->start, steps) {
		newest = entry > newest ? entry : newest;
		break;
	}
	return steps && newest && newest->start == new->start && newest->size == new->size &&
	       !strcmp(map->names.at + newest->name, name);
}

static bool is_full(const struct jit_map *map)
{
	return map->entries.count >= ENTRIES_MAX || map->names.count >= NAMES_MAX ||
	       map->offset >= FILE_MAX;
}

/* START SIZE NAME, in hexadecimal. */
static void add_entry(struct jit_map *map, char *line, bool is_rewritten)
{
	struct jit_entry entry = { .reading = map->readings.count, .name = map->names.count };
	char *after_start, *name;
	uint64_t size;

	entry.start = strtoull(line, &after_start, 16);
	size = strtoull(after_start, &name, 16);
	name += strspn(name, " \t");
	name[strcspn(name, "\r")] = '\0';
	entry.size = size;
	if (!*name || size > UINT32_MAX || entry.start + size <= entry.start || is_full(map) ||
	    (is_rewritten && is_known(map, &entry, name)))
		return;
	strcpy(vector_reserve(&map->names, strlen(name) + 1), name);
	map->names.count += strlen(name) + 1;
	vector_push(&map->entries, entry);
	link_entry(map, &map->entries.at[map->entries.count - 1]);
}

static void read_lines(struct jit_map *map, int fd, uint64_t end, bool is_final)
{
	char text[16 * LINE_MAX_BYTES + 1], *line, *next;
	bool is_rewritten = !map->offset && map->entries.count;
	ssize_t size;

	/* Anything past @end was written after the file's time was read. */
	while (map->offset < end && !is_full(map)) {
		size = pread(fd, text, end - map->offset < sizeof(text) ? end - map->offset :
			     sizeof(text) - 1, map->offset);
		if (size <= 0)
			return;
		text[size] = '\0';
		for (line = text; (next = memchr(line, '\n', text + size - line));
		     line = next + 1) {
			*next = '\0';
			line[strnlen(line, LINE_MAX_BYTES)] = '\0';
			add_entry(map, line, is_rewritten);
		}
		/* The rest of the last line may yet come. */
		if (line == text && !is_final && size < (ssize_t)sizeof(text) - 1)
			return;
		if (line == text)
			add_entry(map, line, is_rewritten);
		map->offset += line == text ? size : line - text;
	}
}

static void read_tail(const struct jit_map *map, int fd, char *tail)
{
	size_t size = map->offset < sizeof(map->tail) ? map->offset : sizeof(map->tail);

	if (pread(fd, memset(tail, 0, sizeof(map->tail)), size, map->offset - size) < 0)
		*tail = '\0';
}

bool jit_map_has_news(const struct jit_map *map, const struct stat *file)
{
	if (!map->file.st_nlink)
		return monotonic_time_of(file->st_mtim) + TICK_MAX >= map->born;
	return file->st_ino != map->file.st_ino || file->st_size != map->file.st_size ||
	       memcmp(&file->st_mtim, &map->file.st_mtim, sizeof(file->st_mtim));
}

void jit_map_read(struct jit_map *map, int fd, uint64_t now, bool is_final)
{
	struct jit_reading reading = { .from = map->looked_at };
	size_t before = map->entries.count;
	char tail[sizeof(map->tail)];
	struct stat file;

	map->looked_at = now;
	if (fd < 0 || map->overflowed || fstat(fd, &file))
		return;
	read_tail(map, fd, tail);
	if (file.st_ino != map->file.st_ino || memcmp(tail, map->tail, sizeof(tail)) ||
	    (file.st_size <= map->file.st_size && jit_map_has_news(map, &file)))
		map->offset = 0;
	map->file = file;
	read_lines(map, fd, file.st_size, is_final);
	read_tail(map, fd, map->tail);
	if (is_full(map))
		map->overflowed = reading.from + 1;
	if (map->entries.count == before)
		return;

	reading.until = monotonic_time_of(file.st_mtim);
	reading.until = reading.until < reading.from ? reading.from : MIN(reading.until, now);
	/* The file's time is that of its last line. */
	if (map->entries.count == before + 1)
		reading.from = reading.until;
	vector_push(&map->readings, reading);
}

static bool are_alike(const struct jit_map *map, const struct jit_entry *a,
		      const struct jit_entry *b)
{
	return !strcmp(map->names.at + a->name, map->names.at + b->name);
}

/*
 * The last to be written before @time. If none was, the first afterwards, since a map may come long
 * after its code.
 */
const struct jit_entry *jit_map_find(const struct jit_map *map, uint64_t address, uint64_t time,
				     bool *in_doubt)
{
	uint32_t written = vector_upper_bound(&map->readings, until, time);
	const struct jit_entry *last = NULL, *next = NULL;
	uint32_t steps = STEPS_MAX;

	for_each_entry_at(entry, map, address, steps) {
		if (entry->reading < written) {
			last = entry > last ? entry : last;
			break;
		}
		next = !next || entry < next ? entry : next;
	}
	*in_doubt = false;
	if (next && (!last || map->readings.at[next->reading].from < time)) {
		last = last ?: next;
		for_each_entry_at(entry, map, address, steps) {
			if (entry->reading < written)
				break;
			*in_doubt |= entry->reading == next->reading &&
				     !are_alike(map, entry, last);
		}
	}
	*in_doubt |= !steps || (map->overflowed && time >= map->overflowed);
	return *in_doubt ? NULL : last;
}

uint64_t jit_map_version(const struct jit_map *map, uint64_t time)
{
	if (map->overflowed && time >= map->overflowed)
		return UINT64_MAX;
	return (uint64_t)map->entries.count << 32 |
	       (vector_upper_bound(&map->readings, until, time) +
		vector_upper_bound(&map->readings, from, time - 1));
}

void jit_map_free(struct jit_map *map)
{
	free(map->entries.at);
	free(map->readings.at);
	free(map->names.at);
	map_clear(&map->chains);
}
