/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * One side's private view of a ring. The other side can write anything into
 * the shared memory, so no size, offset or index is ever taken from there
 * without a mask or a check.
 */
#ifndef SR_RINGBUF_RING_H
#define SR_RINGBUF_RING_H

#include "abi/ring.h"
#include "ringbuf/compat.h"

struct sr_ring {
	struct sr_ring_header *header;
	u8 *chunks;
	u32 count;		/* of chunks; a power of two */
	u32 chunk_size;
	u32 writers;
	u32 wake_at;		/* occupancy; at least 2, or every message would get a chunk */
	u32 error;		/* written by whoever on this side stops the ring */
	u32 woken_at;		/* written by writers: the read position at the last wakeup */
	/* Only the writers' side has these. */
	const struct sr_writer *writer[(SR_CHUNK_WRITER >> SR_CHUNK_WRITER_SHIFT) + 1];
};

static inline void sr_ring_init(struct sr_ring *ring, void *memory, u32 header_size,
				u32 count, u32 chunk_size, u32 writers)
{
	*ring = (struct sr_ring) {
		.header = memory,
		.chunks = (u8 *)memory + header_size,
		.count = count,
		.chunk_size = chunk_size,
		.writers = writers,
		.wake_at = count / 4,
		.woken_at = ~0U,
	};
}

static inline u32 sr_write_position(u64 positions)
{
	return (u32)positions;
}

static inline u32 sr_read_position(u64 positions)
{
	return positions >> 32;
}

/* Positions reserved and not yet read, holes included. */
static inline u32 sr_occupancy(u64 positions)
{
	return sr_write_position(positions) - sr_read_position(positions);
}

static inline bool sr_ring_wants_reader(const struct sr_ring *ring, u64 positions)
{
	return sr_occupancy(positions) >= ring->wake_at;
}

/* poll() calls this. The writers wake the reader only once, so it must then drain the ring. */
static inline bool sr_ring_awaits_reader(const struct sr_ring *ring)
{
	u64 positions = sr_get(&ring->header->positions);

	/* A stopped ring stays as full as it is, and must not keep the reader up. */
	if (sr_get(&ring->error) || sr_get(&ring->header->error))
		return false;
	return sr_ring_wants_reader(ring, positions) ||
	       (sr_occupancy(positions) && sr_get(&ring->woken_at) == sr_read_position(positions));
}

static inline struct sr_chunk *sr_ring_chunk(const struct sr_ring *ring, u32 position)
{
	return (void *)(ring->chunks + (size_t)(position & (ring->count - 1)) * ring->chunk_size);
}

/* The word that lets the holder of @position, and nobody else, claim its chunk. */
static inline u32 sr_ring_free_word(const struct sr_ring *ring, u32 position)
{
	return SR_CHUNK_FREE | (position >> __builtin_ctz(ring->count) & SR_CHUNK_WRAP);
}

static inline u32 sr_ring_payload(const struct sr_ring *ring)
{
	return ring->chunk_size - sizeof(struct sr_chunk);
}

/* A longer message could not count on finding room, even beside a quick reader. */
static inline u32 sr_ring_max_message(const struct sr_ring *ring)
{
	return min((u64)sr_ring_payload(ring) * (ring->count / 2), (u64)SR_MESSAGE_MAX);
}

static inline u32 sr_with_state(u32 word, u32 state)
{
	return (word & ~SR_CHUNK_STATE) | state;
}

static inline u32 sr_word_writer(u32 word)
{
	return (word & SR_CHUNK_WRITER) >> SR_CHUNK_WRITER_SHIFT;
}

/* Stops this side for good, and tells the other. Any context. */
static inline void sr_ring_stop(struct sr_ring *ring, enum sr_ring_error error)
{
	sr_set(&ring->error, error);
	sr_set(&ring->header->error, error);
}

#endif
