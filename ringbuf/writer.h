/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A ring's writer. Each is used by one context at a time, but the writers of a
 * ring may interrupt one another anywhere. Everything here may be called from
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

/* Written by its own context alone. Others may read the counters. */
struct sr_writer {
	struct sr_chunk *chunk;	/* cached; meaningless while @room is 0 */
	u64 tag;		/* of @chunk */
	u32 word;		/* @chunk's state as last published */
	u32 room;		/* bytes left in @chunk */
	u64 bytes;
	u64 results[SR_WRITE_RESULTS];
	u32 epoch;		/* see sr_writer_set_epoch() */
	bool wake;		/* the owner clears this, and wakes the reader */
	u32 id;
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
void sr_writer_drop(struct sr_writer *writer, enum sr_write_result cause);
void sr_writer_hurry(struct sr_writer *writer);
void sr_ring_drop(struct sr_ring *ring);
void sr_writer_acknowledge(struct sr_writer *writer, u32 found);

/* Later messages go into chunks that are tagged with @epoch. */
static inline void sr_writer_set_epoch(struct sr_writer *writer, u32 epoch)
{
	writer->epoch = epoch;
	writer->room = 0;
}

/* Takes the cached chunk back for @size more bytes, and points *@to at their place. */
static __always_inline bool sr_writer_reopen(struct sr_writer *writer, u64 tag, u32 size, u8 **to)
{
	struct sr_chunk *chunk = writer->chunk;
	u32 word = writer->word;

	if (unlikely(size > writer->room || tag != writer->tag))
		return false;
	/* Races with the swap in sr_reader_take(). Only we write our id, so a match means it is ours. */
	if (unlikely(sr_swap(&chunk->state, word,
			     word - SR_CHUNK_COMPLETE + SR_CHUNK_WRITING) != word)) {
		writer->room = 0;
		return false;
	}
	*to = chunk->data + (word & SR_CHUNK_BYTES);
	return true;
}

/* Publishes @size more bytes. Fails if the reader took the chunk without them. */
static __always_inline bool sr_writer_publish(struct sr_writer *writer, u32 size)
{
	u32 open = writer->word - SR_CHUNK_COMPLETE + SR_CHUNK_WRITING;
	u32 word = writer->word + size;
	/* Releases the bytes to the load of the word in sr_reader_take(). */
	u32 found = sr_swap(&writer->chunk->state, open, word);

	if (unlikely(found != open)) {
		sr_writer_acknowledge(writer, found);
		return false;
	}
	writer->word = word;
	writer->room -= size;
	return true;
}

/* Most are a few words, where a call to memcpy() costs more than two copies that overlap. */
static __always_inline void sr_copy_body(u8 *to, const u8 *from, size_t size)
{
	if (size - 32 <= 32) {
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
 * The usual case of sr_writer_write(), inline: a message of two parts that fits
 * the cached chunk. If this fails, nothing was written or counted.
 */
static __always_inline bool sr_writer_append(struct sr_writer *writer, u64 tag,
					     const void *head, u32 head_size,
					     const void *body, u32 body_size)
{
	u32 size = head_size + body_size;
	u8 *to;

	if (unlikely(!sr_writer_reopen(writer, tag, size, &to)))
		return false;
	memcpy(to, head, head_size);
	sr_copy_body(to + head_size, body, body_size);
	if (unlikely(!sr_writer_publish(writer, size)))
		return false;
	writer->results[SR_WRITE_DONE]++;
	writer->bytes += size;
	return true;
}

#endif
