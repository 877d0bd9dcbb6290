// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The reader's side of the chunk protocol: copy what is published, then swap
 * the word. If the swap wins, the copy is exactly what the writer will not
 * send again.
 */
#include "ringbuf/reader.h"

void sr_reader_init(struct sr_reader *reader, struct sr_ring *ring)
{
	u32 position = sr_read_position(sr_get(&ring->header->positions));

	*reader = (struct sr_reader) {
		.ring = ring,
		.position = position,
		.published = position,
		.end = position,
	};
}

void sr_reader_begin(struct sr_reader *reader)
{
	struct sr_ring *ring = reader->ring;
	/* Pairs with the swap in sr_writer_fragment(): chunks are looked at only after it. */
	u64 positions = sr_load(&ring->header->positions);

	reader->passes++;
	if (sr_read_position(positions) != reader->published ||
	    sr_occupancy(positions) > ring->count)
		sr_ring_stop(ring, SR_RING_BAD_POSITIONS);
	else
		reader->end = sr_write_position(positions);
}

static bool sr_word_is_readable(const struct sr_ring *ring, u32 word)
{
	return (word & (SR_CHUNK_FORMAT | SR_CHUNK_RESERVED)) == SR_CHUNK_FORMAT_RECORDS &&
	       (word & SR_CHUNK_BYTES) <= sr_ring_payload(ring) &&
	       sr_word_writer(word) < ring->writers;
}

/*
 * Deals with one position. Returns the word under which it took the chunk's data,
 * which is in @copy if that word is readable, or 0 if there was none to take.
 */
static u32 sr_reader_take(struct sr_reader *reader, u32 position, struct sr_chunk *copy)
{
	struct sr_ring *ring = reader->ring;
	struct sr_chunk *chunk = sr_ring_chunk(ring, position);
	u32 free = sr_ring_free_word(ring, position + ring->count);
	/* This load, and a lost swap below, pair with sr_writer_publish(). */
	u32 word = sr_load(&chunk->state);
	u32 copied = sizeof(chunk->state);

	/* A writer wins twice per message at most, and each message uses up room. */
	for (u32 tries = 2 * ring->chunk_size; tries; tries--) {
		u32 state = word & SR_CHUNK_STATE;
		bool data = state == SR_CHUNK_WRITING || state == SR_CHUNK_COMPLETE;
		u32 size = data ? word & SR_CHUNK_BYTES : 0;
		u32 end = sizeof(*chunk) + size;
		u32 next, found;

		if (state == SR_CHUNK_REWRITE)
			return 0;
		if (!data && state != SR_CHUNK_ACKNOWLEDGED &&
		    word != sr_ring_free_word(ring, position))
			break;

		/* Copying only what is new lets us catch up with a busy writer. */
		if (size && end > copied && sr_word_is_readable(ring, word)) {
			memcpy((u8 *)copy + copied, (u8 *)chunk + copied, end - copied);
			copied = end;
		}
		/* From the swap on the data is nowhere else, and a memory dump finds it by this. */
		sr_store(&copy->state, size ? word : 0);
		next = state == SR_CHUNK_WRITING ? sr_with_state(word, SR_CHUNK_REWRITE) : free;
		/* Ends our copy before the swap in sr_writer_claim() reuses the chunk. */
		found = sr_swap(&chunk->state, word, next);
		if (found == word)
			return size ? word : 0;
		word = found;
	}
	sr_ring_stop(ring, SR_RING_BAD_STATE);
	return 0;
}

/**
 * sr_reader_next() - takes the next chunk that has data
 * @reader: in a pass
 * @copy: room for one chunk. Its state word says who wrote how much.
 *
 * Return: false at the end of the pass, or if the ring has stopped.
 */
bool sr_reader_next(struct sr_reader *reader, struct sr_chunk *copy)
{
	while (reader->position != reader->end && !sr_get(&reader->ring->error)) {
		u32 word = sr_reader_take(reader, reader->position++, copy);

		if (!word) {
			reader->skipped++;
		} else if (!sr_word_is_readable(reader->ring, word)) {
			reader->malformed++;
		} else {
			reader->chunks++;
			return true;
		}
	}
	return false;
}

/* Gives the positions read back to the writers. A pass may be ended early. */
void sr_reader_end(struct sr_reader *reader)
{
	u32 read = reader->position - reader->published;

	/*
	 * The read position is the upper half, so it wraps without a carry and
	 * needs no retry. Pairs with the load in sr_writer_fragment().
	 */
	if (read)
		sr_add(&reader->ring->header->positions, (u64)read << 32);
	reader->published = reader->position;
}
