/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A level's totals, in a session that adds events up; see abi/total.h. Whoever holds the level may
 * use them, in any context.
 *
 * Each is kept as the message that will send it. A table that is full is emptied into the ring. If
 * that is full too, the totals stay, and only the event that needed the room is lost.
 */
#ifndef SR_SESSION_TOTALS_H
#define SR_SESSION_TOTALS_H

#include <linux/hash.h>

#include "abi/ioctl.h"
#include "ringbuf/writer.h"

#define SR_TOTALS_PROBES 8

struct sr_session;

/* Its *key* is all from @event on, with a time of 0, and padded with zeroes to whole words. */
struct sr_tally {
	struct sr_total total;
	union {
		struct sr_event event;
		u64 head[2];
	};
	u64 fields[];
};

struct sr_totals {
	struct sr_tally *next;	/* the event under way, as a total of one */
	u64 *arena;
	u16 *slots;		/* offsets into that in words, plus one; or 0 */
	u32 mask;
	u32 used, room;		/* words of the arena */
	u32 generation;		/* of the ids in it */
	bool is_due;		/* the timer found the level in use */
} __aligned(64);

size_t sr_totals_size(size_t room);
size_t sr_totals_init(struct sr_totals *totals, void *zeroed, size_t room);
void sr_totals_reserve(struct sr_totals *totals, struct sr_writer *writer, u32 generation,
		       u64 time);
void sr_totals_commit(struct sr_totals *totals, u64 time);
enum sr_write_result sr_totals_flush(struct sr_totals *totals, struct sr_writer *writer, u64 time);
void sr_totals_drop(struct sr_totals *totals, struct sr_writer *writer, enum sr_write_result cause);

static __always_inline u32 sr_tally_field_words(const struct sr_tally *tally)
{
	return (tally->event.record.units * SR_RECORD_UNIT - sizeof(tally->event) + 7) / 8;
}

/*
 * Returns the slot that has the key of @totals->next, or else a free one for it, or else NULL.
 * @words are those of its fields.
 */
static __always_inline u16 *sr_totals_find(const struct sr_totals *totals, u32 words)
{
	const struct sr_tally *next = totals->next;
	u64 hash = next->head[0] + next->head[1];
	u32 index, i;

	for (i = 0; i < words; i++)
		hash = hash * GOLDEN_RATIO_64 + next->fields[i];
	index = hash_64(hash, 16);
	for (u32 step = 1; step <= SR_TOTALS_PROBES; index += step++) {
		u16 *slot = totals->slots + (index & totals->mask);
		const struct sr_tally *tally = (const void *)(totals->arena + *slot - 1);

		if (unlikely(!*slot))
			return slot;
		/* The head has the size, so the loop stays inside the entry. */
		if (unlikely(tally->head[0] != next->head[0] || tally->head[1] != next->head[1]))
			continue;
		for (i = 0; i < words && tally->fields[i] == next->fields[i]; i++)
			;
		if (likely(i == words))
			return slot;
	}
	return NULL;
}

/* Adds one event to the total that has that key. Fails if there is none. */
static __always_inline bool sr_totals_add(struct sr_totals *totals, u32 words, u64 weight)
{
	const u16 *slot = sr_totals_find(totals, words);
	struct sr_total *total;

	if (unlikely(!slot || !*slot))
		return false;
	total = (struct sr_total *)(totals->arena + *slot - 1);
	total->count++;
	if (weight)
		total->sum = min_t(u64, total->sum + weight, S64_MAX);
	return true;
}

/* These are in flush.c, and may sleep. They do nothing in a session that adds nothing up. */
void sr_flushing_init(struct sr_session *session, const struct sr_config *config);
void sr_flushing_start(struct sr_session *session);
void sr_flushing_end(struct sr_session *session);
bool sr_session_flush(struct sr_session *session);
void sr_session_flush_stopped(struct sr_session *session);

#endif
