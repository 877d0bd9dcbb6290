// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cache.h>
#include <linux/log2.h>

#include "session/totals.h"

/* A slot's number has its writer's above these bits, and one more, so that it is never 0. */
#define SR_SLOT_BITS	16
#define SR_NEXT_SIZE	L1_CACHE_ALIGN(sizeof(struct sr_tally) + SR_KEY_BYTES_MAX)

/* Fewer than a third are ever used. */
static u32 sr_totals_slots(size_t room)
{
	return roundup_pow_of_two(3 * room / sizeof(struct sr_tally));
}

/* Returns the memory for @room bytes of totals; a whole number of cache lines. */
size_t sr_totals_size(size_t room)
{
	return room ? SR_NEXT_SIZE + L1_CACHE_ALIGN(room + sr_totals_slots(room) * sizeof(u16)) : 0;
}

/* Returns how much of @zeroed it has taken. @room is a multiple of 8, and below 512 KiB. */
size_t sr_totals_init(struct sr_totals *totals, void *zeroed, size_t room)
{
	if (!room)
		return 0;
	*totals = (struct sr_totals) {
		.next = zeroed,
		.arena = zeroed + SR_NEXT_SIZE,
		.slots = zeroed + SR_NEXT_SIZE + room,
		.mask = sr_totals_slots(room) - 1,
		.room = room / sizeof(u64),
	};
	totals->next->total = (struct sr_total) {
		.record.units = sizeof(struct sr_total) / SR_RECORD_UNIT,
		.record.type = SR_RECORD_TOTAL,
		.count = 1,
	};
	return sr_totals_size(room);
}

static u32 sr_tally_words(const struct sr_tally *tally)
{
	return sizeof(*tally) / sizeof(u64) + sr_tally_field_words(tally);
}

#define sr_for_each_tally(tally, totals)					\
	for (struct sr_tally *tally = (void *)(totals)->arena;			\
	     (u64 *)tally < (totals)->arena + (totals)->used;			\
	     tally = (void *)((u64 *)tally + sr_tally_words(tally)))

static u16 *sr_slot_of(const struct sr_totals *totals, const struct sr_tally *tally)
{
	return totals->slots + (tally->total.slot & totals->mask);
}

/*
 * Finds a slot for @totals->next, whose ids are of @generation, and empties the table if that is
 * what it takes. It stays without one if that fails.
 */
void sr_totals_reserve(struct sr_totals *totals, struct sr_writer *writer, u32 generation, u64 time)
{
	struct sr_tally *next = totals->next;
	const u16 *slot = sr_totals_find(totals, sr_tally_field_words(next));

	/* A history counts a message of several chunks as one event. */
	if (sr_tally_words(next) > min_t(u32, totals->room, sr_ring_payload(writer->ring) / 8))
		return;
	if (!slot || *slot || totals->generation != generation ||
	    totals->used + sr_tally_words(next) > totals->room) {
		if (sr_totals_flush(totals, writer, time) != SR_WRITE_DONE)
			return;
		totals->generation = generation;
		slot = sr_totals_find(totals, sr_tally_field_words(next));
	}
	next->total.slot = (writer->id + 1) << SR_SLOT_BITS | (slot - totals->slots);
}

/* Opens a total for the rest of the key of @totals->next, if that has a slot. It has been sent. */
void sr_totals_commit(struct sr_totals *totals, u64 time)
{
	struct sr_tally *tally = (void *)(totals->arena + totals->used);
	const struct sr_tally *next = totals->next;

	if (!next->total.slot)
		return;
	memcpy(totals->arena + totals->used, next, sr_tally_words(next) * sizeof(u64));
	tally->total.record.flags = SR_TOTAL_REST;
	tally->total.count = 0;
	tally->total.sum = 0;
	tally->total.since = time;
	*sr_slot_of(totals, tally) = totals->used + 1;
	/* A memory dump reads all that is used. */
	barrier();
	totals->used += sr_tally_words(tally);
}

static void sr_totals_empty(struct sr_totals *totals)
{
	sr_for_each_tally(tally, totals)
		*sr_slot_of(totals, tally) = 0;
	totals->used = 0;
}

/* Empties the table into the ring. If that fails, the totals that have not left stay. */
enum sr_write_result sr_totals_flush(struct sr_totals *totals, struct sr_writer *writer, u64 time)
{
	WRITE_ONCE(totals->is_due, false);
	sr_for_each_tally(tally, totals) {
		const struct sr_part message = {
			tally, sizeof(tally->total) + tally->event.record.units * SR_RECORD_UNIT
		};
		enum sr_write_result result;

		if (!tally->total.count)
			continue;
		tally->event.time = time;
		result = sr_writer_write(writer, SR_TAG(totals->generation, time), &message, 1);
		if (result == SR_WRITE_DONE) {
			/* The writer has counted one message, and the counters are of events. */
			writer->results[SR_WRITE_DONE] += tally->total.count - 1;
			tally->total.count = 0;
			tally->total.sum = 0;
		}
		/* While it has a time, a memory dump looks for it in the ring too. */
		barrier();
		tally->event.time = 0;
		if (result != SR_WRITE_DONE)
			return result;
	}
	sr_totals_empty(totals);
	return SR_WRITE_DONE;
}

/* Empties the table, and counts its events as lost. */
void sr_totals_drop(struct sr_totals *totals, struct sr_writer *writer, enum sr_write_result cause)
{
	sr_for_each_tally(tally, totals)
		sr_writer_drop_many(writer, cause, tally->total.count);
	sr_totals_empty(totals);
}
