// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kernel.h>

#include "context/intern.h"

size_t sr_intern_size(u32 slots, u32 words)
{
	return slots * sizeof(struct sr_intern_slot) + words * sizeof(u64);
}

/* @slots is a power of two. An empty table must have room for any one event. */
void sr_intern_init(struct sr_intern *table, void *zeroed, u32 slots, u32 words)
{
	*table = (struct sr_intern) {
		.slots = zeroed,
		.arena = zeroed + sr_intern_size(slots, 0),
		.generation = 1,
		.mask = slots - 1,
		.words = words,
	};
}

/* Returns the record's length in words, with its header. */
static u32 sr_record_words(struct sr_record head)
{
	return head.units / (sizeof(u64) / SR_RECORD_UNIT);
}

static u32 sr_intern_add(struct sr_intern *table, struct sr_definition head, const u64 *words,
			 u32 index)
{
	struct sr_definition *entry = (void *)(table->arena + table->used);
	u32 size = sr_record_words(head.record);

	if (size > table->words - table->used || table->entries > table->mask / 2)
		return 0;

	head.id = index + 1;
	*entry = head;
	memcpy(table->arena + table->used + 1, words, (size - 1) * sizeof(u64));
	table->slots[index] = (struct sr_intern_slot) {
		.generation = table->generation, .offset = table->used
	};
	table->used += size;
	table->entries++;
	return entry->id;
}

/* The rest of sr_intern(). Growing steps keep runs of full slots from joining up. */
u32 sr_intern_probe(struct sr_intern *table, struct sr_definition head, const u64 *words,
		    u32 index)
{
	u32 count = sr_definition_words(&head);

	for (u32 step = 1; step <= SR_INTERN_PROBES; step++) {
		struct sr_intern_slot slot = table->slots[index];

		if (slot.generation != table->generation)
			return sr_intern_add(table, head, words, index);
		if (sr_intern_entry(table, index + 1)->python == head.python &&
		    sr_intern_matches(table, slot, head.record, words, count))
			return index + 1;
		index = (index + step) & table->mask;
	}
	return 0;
}

#define sr_for_each_pending(entry, table)					\
	for (entry = sr_intern_pending(table);					\
	     (const u64 *)entry < (table)->arena + (table)->used;		\
	     entry += sr_record_words(entry->record))

/* The pending definitions were published. */
void sr_intern_commit(struct sr_intern *table)
{
	const struct sr_definition *entry;

	sr_for_each_pending(entry, table)
		table->stacks_defined += entry->record.type == SR_RECORD_KERNEL_STACK ||
					 entry->record.type == SR_RECORD_USER_STACK;
	table->committed = table->used;
}

/* They were not. Being the newest, they lie in no other entry's probe sequence. */
void sr_intern_abort(struct sr_intern *table)
{
	const struct sr_definition *entry;

	sr_for_each_pending(entry, table) {
		table->slots[entry->id - 1].generation = 0;
		table->entries--;
	}
	table->used = table->committed;
}

/* Forgets every id. */
void sr_intern_restart(struct sr_intern *table)
{
	if (unlikely(!++table->generation)) {
		memset(table->slots, 0, sr_intern_size(table->mask + 1, 0));
		table->generation = 1;
	}
	table->committed = 0;
	table->used = 0;
	table->entries = 0;
	table->restarts++;
}
