/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gives ids to one writer's stacks and tasks. A table belongs to one nesting
 * level, so it needs no lock, and all of it may be called from any context.
 *
 * Entries are kept as the records that define them, back to back. Those added
 * since the last commit are therefore the bytes that must go out ahead of the
 * event, and if it is dropped they are taken back.
 */
#ifndef SR_CONTEXT_INTERN_H
#define SR_CONTEXT_INTERN_H

#include <linux/hash.h>
#include <linux/string.h>
#include <linux/types.h>

#include "abi/record.h"

#define SR_INTERN_SLOTS_MAX	32768	/* an id is a slot's index plus one */
#define SR_INTERN_PROBES	16

struct sr_intern_slot {
	u32 generation;		/* any but the table's means empty */
	u32 offset;		/* into the arena, in words */
};

struct sr_intern {
	struct sr_intern_slot *slots;
	u64 *arena;
	u32 generation;
	u32 mask;
	u32 committed;		/* words of the arena that the reader has */
	u32 used;
	u32 words;
	u32 entries;
	u64 stacks_defined;
	u64 restarts;
};

size_t sr_intern_size(u32 slots, u32 words);
void sr_intern_init(struct sr_intern *table, void *zeroed, u32 slots, u32 words);
u32 sr_intern_probe(struct sr_intern *table, struct sr_definition head, const u64 *words,
		    u32 index);
void sr_intern_commit(struct sr_intern *table);
void sr_intern_abort(struct sr_intern *table);
void sr_intern_restart(struct sr_intern *table);

static __always_inline bool sr_intern_matches(const struct sr_intern *table,
					      struct sr_intern_slot slot, struct sr_record head,
					      const u64 *words, size_t count)
{
	const u64 *entry = table->arena + slot.offset;

	/* The head has the size, so the loop stays inside the entry. */
	if (__builtin_memcmp(entry, &head, sizeof(head)))
		return false;
	for (entry++; count >= 4; count -= 4, entry += 4, words += 4) {
		if ((entry[0] ^ words[0]) | (entry[1] ^ words[1]) |
		    (entry[2] ^ words[2]) | (entry[3] ^ words[3]))
			return false;
	}
	while (count--) {
		if (entry[count] != words[count])
			return false;
	}
	return true;
}

static __always_inline struct sr_record sr_definition_head(u8 type, u8 flags, u32 count)
{
	return (struct sr_record) {
		.units = (count + 1) * (sizeof(u64) / SR_RECORD_UNIT), .type = type, .flags = flags
	};
}

/*
 * Returns the id of @count words, and adds them if they are new.
 * Returns 0 if the table is full: restart it, and look all of the event up again.
 */
static __always_inline u32 sr_intern(struct sr_intern *table, u8 type, u8 flags,
				     const u64 *words, u32 count, u64 hash)
{
	const struct sr_record head = sr_definition_head(type, flags, count);
	u32 index = hash_64(hash, 16) & table->mask;
	struct sr_intern_slot slot = table->slots[index];

	if (likely(slot.generation == table->generation &&
		   sr_intern_matches(table, slot, head, words, count)))
		return index + 1;
	return sr_intern_probe(table, (struct sr_definition) { .record = head }, words, index);
}

static inline bool sr_intern_has_room(const struct sr_intern *table, u32 entries, u32 words)
{
	return words <= table->words - table->used && table->entries + entries <= table->mask / 2;
}

/* The definition of @id, which is of this generation. Its words follow it. */
static inline const struct sr_definition *sr_intern_entry(const struct sr_intern *table, u32 id)
{
	return (const struct sr_definition *)(table->arena + table->slots[id - 1].offset);
}

static inline u32 sr_definition_words(const struct sr_definition *entry)
{
	return entry->record.units * SR_RECORD_UNIT / sizeof(u64) - 1;
}

/* The definitions that the reader has not had yet. */
static inline const void *sr_intern_pending(const struct sr_intern *table)
{
	return table->arena + table->committed;
}

static inline bool sr_intern_has_pending(const struct sr_intern *table)
{
	return table->used != table->committed;
}

static inline u32 sr_intern_pending_size(const struct sr_intern *table)
{
	return (table->used - table->committed) * sizeof(u64);
}

#endif
