/* SPDX-License-Identifier: GPL-2.0-only */
/* Moves one CPU's chunks into a history's store. */
#ifndef SR_HISTORY_DRAIN_H
#define SR_HISTORY_DRAIN_H

#include <linux/hrtimer.h>

#include "history/history.h"
#include "ringbuf/reader.h"
#include "session/cpu.h"

/* This records what has become of one writer's chunks. */
struct sr_trail {
	u64 lost;			/* of its counter, as far as we have seen it */
	u64 untold;			/* losses that no entry has told of yet */
	bool broken;	/* a push failed, so the rest of @epoch may lack its stacks */
	u32 epoch;
};

/* A drain reads one ring. */
struct sr_drain {
	struct sr_cpu *cpu;
	const struct sr_ring_header *header;	/* for a dump */
	struct hrtimer rest;
	u64 run_ns;			/* written by its CPU: the time of its wakeups in a row */

	raw_spinlock_t lock;		/* for all below */
	struct sr_reader reader;
	struct sr_trail trails[SR_LEVELS + 1];
	u64 ns;

	/*
	 * Entries gather on the stage, so that the store's lock is taken once for many. Those from
	 * @first to @end are of one epoch, and not stored yet. The next chunk is taken to @end.
	 */
	u8 *stage;
	u32 first, end;
	u32 events;			/* in those */
	struct sr_push push;
};

static inline struct sr_entry *sr_staged(const struct sr_drain *drain, u32 at)
{
	return (struct sr_entry *)(drain->stage + at);
}

static inline struct sr_chunk *sr_staged_chunk(const struct sr_drain *drain, u32 at)
{
	return (struct sr_chunk *)(sr_staged(drain, at) + 1);
}

/* The events that end in @chunk. The last chunk of a long message holds nothing else. */
static inline u32 sr_count_events(const struct sr_chunk *chunk)
{
	size_t left = chunk->state & SR_CHUNK_BYTES, size;
	const u8 *at = chunk->data;
	u32 events = 0;

	if (chunk->state & (SR_CHUNK_HEAD | SR_CHUNK_TAIL))
		return !(chunk->state & SR_CHUNK_HEAD);
	/* Only our own writers touch a history's rings, but the machine under test may scribble. */
	for (; (size = sr_record_size(at, left)); at += size, left -= size) {
		u8 type = ((const struct sr_record *)at)->type;
		u64 count;

		if (likely(type == SR_RECORD_EVENT)) {
			events++;
		} else if (type == SR_RECORD_TOTAL && size >= sizeof(struct sr_total)) {
			memcpy(&count, at + offsetof(struct sr_total, count), sizeof(count));
			events += count - 1;
		}
	}
	return events;
}

static inline struct sr_drain *sr_drain_of(const struct sr_cpu *cpu)
{
	return cpu->session->history->drains[cpu->index];
}

int sr_drain_create(struct sr_cpu *cpu);
void sr_drain_destroy(struct sr_drain *drain);
void sr_drain_run(struct sr_cpu *cpu);
void sr_drain_flush(struct sr_drain *drain);
void sr_drain_forget_gaps(struct sr_drain *drain);
void sr_drain_stats(const struct sr_cpu *cpu, u64 stats[SR_STATS]);

#endif
