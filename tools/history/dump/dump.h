/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel in a memory dump, by the addresses that it used. Any value may be wrong, and any
 * list may be a circle. So reads are rationed: past a few times the dump's size they all fail.
 */
#ifndef HISTORY_DUMP_DUMP_H
#define HISTORY_DUMP_DUMP_H

#include "abi/dump.h"
#include "tools/history/dump/memory.h"

#define DUMP_PAGE	4096
#define DUMP_CACHED	64

struct dump {
	struct memory memory;
	struct sr_anchor anchor;
	uint64_t ration;		/* bytes that may still be read */
	struct dump_page {
		uint64_t address;	/* its last byte's, or 0 */
		uint8_t bytes[DUMP_PAGE];
	} cache[DUMP_CACHED];
};

/* Dies unless @path is a dump with a history in it. */
struct dump *dump_open(const char *path);
void dump_close(struct dump *dump);

/* Returns how many bytes it got before the first that is missing. The others are zeroes. */
size_t dump_read(struct dump *dump, uint64_t address, void *to, size_t size);
size_t dump_read_physical(struct dump *dump, uint64_t address, void *to, size_t size);
/* These give 0, or an empty text, for what is missing. */
uint64_t dump_word(struct dump *dump, uint64_t address);
void dump_text(struct dump *dump, uint64_t address, char *to, size_t size);
/* The address of the history at @index, or 0 if the anchor has none there. */
uint64_t dump_history(struct dump *dump, uint32_t index);

static inline uint64_t member_at(const struct dump *dump, uint64_t structure, enum sr_member member)
{
	return structure + dump->anchor.offsets[member];
}

static inline uint64_t member64(struct dump *dump, uint64_t structure, enum sr_member member)
{
	return dump_word(dump, member_at(dump, structure, member));
}

static inline uint32_t member32(struct dump *dump, uint64_t structure, enum sr_member member)
{
	uint32_t value;

	dump_read(dump, member_at(dump, structure, member), &value, sizeof(value));
	return value;
}

#endif
