/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A ring's writer. Each is used by one context at a time, but the writers of a
 * ring, which share a CPU, may interrupt one another anywhere. Everything here may be called from
 * any context, NMIs included: nothing waits, and every loop has a bound.
 */
#ifndef SR_RINGBUF_WRITER_H
#define SR_RINGBUF_WRITER_H

#include "ringbuf/ring.h"

/* Reservations for one fragment, before its message is dropped. */
#define SR_WRITE_ATTEMPTS 16

enum sr_write_result {
	SR_WRITE_DONE,
	SR_WRITE_FULL,
	SR_WRITE_OVERSIZE,
	SR_WRITE_STOPPED,
	SR_WRITE_RESULTS
};

/*
 * Written by its own context alone. Others may read the counters. The usual message needs only the
 * first cache line.
 */
struct sr_writer {
	struct sr_chunk *chunk;	/* cached; meaningless while @room is 0 */
	u64 tag;		/* of @chunk */
	u32 word;		/* @chunk's state as last published */
	u32 room;		/* bytes left in @chunk */
	u32 epoch;		/* see sr_writer_set_epoch() */
	bool is_appending;	/* to @chunk; the writers that interrupt it read this */
	bool wake;		/* the owner clears this, and wakes the reader */
	u8 id;
	u64 bytes;
	u64 results[SR_WRITE_RESULTS];
	struct sr_ring *ring;
	u64 lost;
	u64 rewrites;
};

/* A piece of a message, in private memory that stays put during the write. */
struct sr_part {
	const void *data;
	u32 size;
};

void sr_writer_init(struct sr_writer *writer, struct sr_ring *ring, u32 id);
enum sr_write_result sr_writer_write(struct sr_writer *writer, u64 tag,
				     const struct sr_part *parts, u32 count);
void sr_writer_drop_many(struct sr_writer *writer, enum sr_write_result cause, u64 count);
void sr_writer_hurry(struct sr_writer *writer);
bool sr_writer_finds_ring_full(struct sr_writer *writer);
void sr_ring_drop(struct sr_ring *ring);

/* Says whether any message would get SR_WRITE_FULL, so that the caller need not make one. */
static inline bool sr_writer_is_full(struct sr_writer *writer)
{
	return unlikely(!writer->room) && sr_writer_finds_ring_full(writer);
}

static inline void sr_writer_drop(struct sr_writer *writer, enum sr_write_result cause)
{
	sr_writer_drop_many(writer, cause, 1);
}

/* Later messages go into chunks that are tagged with @epoch. */
static inline void sr_writer_set_epoch(struct sr_writer *writer, u32 epoch)
{
	writer->epoch = epoch;
	writer->room = 0;
}

static __always_inline void sr_writer_set_appending(struct sr_writer *writer, bool is_appending)
{
	sr_barrier();
	sr_set(&writer->is_appending, is_appending);
	sr_barrier();
}

/*
 * Points *@to at the place for @size more bytes in the cached chunk. That stays Complete, so the
 * reader may free it at any moment. But only a writer that interrupts us could then claim it, and
 * none does until sr_writer_extend().
 */
static __always_inline bool sr_writer_reopen(struct sr_writer *writer, u64 tag, u32 size, u8 **to)
{
	if (unlikely(size > writer->room || tag != writer->tag))
		return false;
	sr_writer_set_appending(writer, true);
	/* Only we write our id, so a match means that it is still ours. */
	if (unlikely(sr_get(&writer->chunk->state) != writer->word)) {
		sr_writer_set_appending(writer, false);
		writer->room = 0;
		return false;
	}
	*to = writer->chunk->data + (writer->word & SR_CHUNK_BYTES);
	return true;
}

/* Publishes those bytes. Fails if the reader took the chunk without them. */
static __always_inline bool sr_writer_extend(struct sr_writer *writer, u32 size)
{
	u32 word = writer->word;
	/* Releases the bytes to the load of the word in sr_reader_take(). */
	bool is_ours = sr_swap(&writer->chunk->state, word, word + size) == word;

	sr_writer_set_appending(writer, false);
	if (unlikely(!is_ours)) {
		writer->room = 0;
		writer->rewrites++;
		return false;
	}
	writer->word = word + size;
	writer->room -= size;
	return true;
}

/* Most are a few words, where a call to memcpy() costs more than two copies that overlap. */
static __always_inline void sr_copy_body(u8 *to, const u8 *from, size_t size)
{
	if (likely(size - 32 <= 32)) {
		__builtin_memcpy(to, from, 32);
		__builtin_memcpy(to + size - 32, from + size - 32, 32);
	} else if (size - 16 < 16) {
		__builtin_memcpy(to, from, 16);
		__builtin_memcpy(to + size - 16, from + size - 16, 16);
	} else if (size) {
		memcpy(to, from, size);
	}
}

/*
 * Ends a message whose head the caller has put at @to, after sr_writer_reopen(). If this fails,
 * nothing was counted.
 */
static __always_inline bool sr_writer_append_body(struct sr_writer *writer, u8 *to, u32 head_size,
						  const void *body, u32 body_size)
{
	sr_copy_body(to + head_size, body, body_size);
	if (unlikely(!sr_writer_extend(writer, head_size + body_size)))
		return false;
	writer->results[SR_WRITE_DONE]++;
	writer->bytes += head_size + body_size;
	return true;
}

/*
 * The usual case of sr_writer_write(), inline: a message of two parts that fits the cached chunk.
 */
static __always_inline bool sr_writer_append(struct sr_writer *writer, u64 tag, const void *head,
					     u32 head_size, const void *body, u32 body_size)
{
	u8 *to;

	if (unlikely(!sr_writer_reopen(writer, tag, head_size + body_size, &to)))
		return false;
	memcpy(to, head, head_size);
	return sr_writer_append_body(writer, to, head_size, body, body_size);
}

#endif
