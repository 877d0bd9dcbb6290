/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Names for generated code, from the perf-PID.map that its process writes.
 *
 * Addresses are used again, and the map has no times. So it is read as it grows, and
 * each reading notes between which two moments its entries were written.
 */
#ifndef SYMBOLS_JIT_H
#define SYMBOLS_JIT_H

#include "tools/util/map.h"

struct jit_entry {
	uint64_t start;
	uint32_t size;
	uint32_t reading;
	uint64_t name;			/* in the names */
	uint32_t older[2];	/* 1 + the next in the chains of its first byte and of its last */
	uint8_t prologue;		/* the owner's */
};

struct jit_reading {
	uint64_t from, until;
};

/* Set @born, and leave the rest zero. */
struct jit_map {
	uint64_t born;			/* when the process began */
	VECTOR(struct jit_entry) entries;
	VECTOR(struct jit_reading) readings;
	VECTOR(char) names;
	struct map chains;	/* by an aligned stretch of addresses, of one of several sizes */
	uint32_t sizes;			/* a bit for each that is in use */

	uint64_t overflowed;		/* from when on entries may be missing, or 0 */
	uint64_t looked_at;
	struct stat file;		/* as it then was */
	uint64_t offset;		/* that has been read */
	char tail[64];			/* the bytes before that */
};

/* Returns whether @file has changed since it was read, and is not an earlier process's. */
bool jit_map_has_news(const struct jit_map *map, const struct stat *file);
/*
 * Reads what is new in @fd; or with -1, notes that nothing was at @now. If it @is_final, its last
 * line has ended.
 */
void jit_map_read(struct jit_map *map, int fd, uint64_t now, bool is_final);
/*
 * The entry for @address at @time; or NULL, and then *@in_doubt says if there are several that it
 * could be.
 */
const struct jit_entry *jit_map_find(const struct jit_map *map, uint64_t address, uint64_t time,
				     bool *in_doubt);
/* A number that stays the same for as long as every answer does. */
uint64_t jit_map_version(const struct jit_map *map, uint64_t time);
void jit_map_free(struct jit_map *map);

#endif
