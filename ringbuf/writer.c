// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The writer's way to a new chunk: reserve a position, claim its chunk, fill
 * it, publish. The reader may overtake it at every step, and then the writer
 * starts over at a later position, from its own copy of the bytes.
 */
#include "ringbuf/writer.h"

void sr_writer_init(struct sr_writer *writer, struct sr_ring *ring, u32 id)
{
	*writer = (struct sr_writer) { .ring = ring, .id = id };
	ring->writer[id] = writer;
}

/* Asks for one wakeup per read position: until that moves, the reader is on its way. */
static void sr_writer_call_reader(struct sr_writer *writer, u64 positions)
{
	u32 read = sr_read_position(positions);

	if (sr_get(&writer->ring->woken_at) == read)
		return;
	sr_set(&writer->ring->woken_at, read);
	writer->wake = true;
}

/* Asks for a wakeup however little there is. With nothing, the read position would not move. */
void sr_writer_hurry(struct sr_writer *writer)
{
	u64 positions = sr_get(&writer->ring->header->positions);

	if (sr_occupancy(positions))
		sr_writer_call_reader(writer, positions);
}

/* Says whether no chunk is free, and then asks for a wakeup as a write that failed would. */
bool sr_writer_finds_ring_full(struct sr_writer *writer)
{
	struct sr_ring *ring = writer->ring;
	u64 positions = sr_get(&ring->header->positions);

	if (sr_occupancy(positions) != ring->count || sr_get(&ring->error))
		return false;
	sr_writer_call_reader(writer, positions);
	return true;
}

static void sr_writer_stop(struct sr_writer *writer, enum sr_ring_error error)
{
	sr_ring_stop(writer->ring, error);
	writer->wake = true;
}

/* Hands back a chunk that the reader took while it was open. @found lost us the swap. */
static void sr_writer_acknowledge(struct sr_writer *writer, u32 found)
{
	u32 taken = sr_with_state(writer->word, SR_CHUNK_REWRITE);

	writer->room = 0;
	writer->rewrites++;
	/* Releases our wasted stores, through the swap in sr_reader_take(), to the next claimer. */
	if (found != taken ||
	    sr_swap(&writer->chunk->state, taken,
		    sr_with_state(taken, SR_CHUNK_ACKNOWLEDGED)) != taken)
		sr_writer_stop(writer, SR_RING_BAD_STATE);
}

/*
 * Publishes the first @size bytes of a chunk that is open. Fails if the reader took it without
 * them.
 */
static bool sr_writer_publish(struct sr_writer *writer, u32 size)
{
	u32 open = sr_with_state(writer->word, SR_CHUNK_WRITING);
	/* Releases the bytes to the load of the word in sr_reader_take(). */
	u32 found = sr_swap(&writer->chunk->state, open, writer->word + size);

	if (found != open) {
		sr_writer_acknowledge(writer, found);
		return false;
	}
	writer->word += size;
	writer->room -= size;
	return true;
}

/* By a writer that we have interrupted, and that does not know yet that the reader has freed it. */
static bool sr_is_appended_to(const struct sr_ring *ring, const struct sr_chunk *chunk)
{
	for (u32 id = 0; id < ring->writers; id++) {
		if (ring->writer[id] && sr_get(&ring->writer[id]->is_appending) &&
		    ring->writer[id]->chunk == chunk)
			return true;
	}
	return false;
}

/* Makes one attempt at the chunk of a reserved position, and leaves it open. */
static bool sr_writer_claim(struct sr_writer *writer, u32 position, u32 flags)
{
	struct sr_ring *ring = writer->ring;
	struct sr_chunk *chunk = sr_ring_chunk(ring, position);
	u32 word = writer->id << SR_CHUNK_WRITER_SHIFT | SR_CHUNK_FORMAT_RECORDS | flags;
	u32 free = sr_ring_free_word(ring, position);
	u32 found;

	if (sr_is_appended_to(ring, chunk))
		return false;
	/* Pairs with the swap to FREE in sr_reader_take(): its copy is over. */
	found = sr_swap(&chunk->state, free, word | SR_CHUNK_WRITING);
	if (found != free) {
		if ((found & SR_CHUNK_STATE) > SR_CHUNK_ACKNOWLEDGED)
			sr_writer_stop(writer, SR_RING_BAD_STATE);
		return false;
	}
	writer->chunk = chunk;
	writer->word = word | SR_CHUNK_COMPLETE;

	/* After 65,536 laps the wrap count matches again, at a place that is out of order. */
	if (sr_write_position(sr_get(&ring->header->positions)) - position > ring->count) {
		sr_writer_publish(writer, 0);
		return false;
	}
	return true;
}

/* Copies @size bytes of the message, from @offset on. */
static void sr_gather(u8 *to, const struct sr_part *part, u32 offset, u32 size)
{
	for (; size; part++) {
		u32 skip = min(offset, part->size);
		u32 take = min(size, part->size - skip);

		if (take)
			memcpy(to, (const u8 *)part->data + skip, take);
		to += take;
		size -= take;
		offset -= skip;
	}
}

/* Publishes @size bytes of the message, from @offset on, in a chunk of their own. */
static enum sr_write_result sr_writer_fragment(struct sr_writer *writer, u64 tag, u32 flags,
					       const struct sr_part *parts, u32 offset, u32 size)
{
	struct sr_ring *ring = writer->ring;

	writer->room = 0;
	for (u32 attempt = 0; attempt < SR_WRITE_ATTEMPTS && !sr_get(&ring->error); attempt++) {
		/* Pairs with sr_reader_end(): the chunks behind the read position are free. */
		u64 positions = sr_load(&ring->header->positions);
		u32 position = sr_write_position(positions);
		u64 reserved = positions - position + (u32)(position + 1);

		if (sr_occupancy(positions) > ring->count) {
			sr_writer_stop(writer, SR_RING_BAD_POSITIONS);
			break;
		}
		if (sr_occupancy(positions) == ring->count) {
			sr_writer_call_reader(writer, positions);
			break;
		}
		/* Pairs with the load in sr_reader_begin(). */
		if (sr_swap(&ring->header->positions, positions, reserved) != positions)
			continue;
		if (sr_ring_wants_reader(ring, reserved))
			sr_writer_call_reader(writer, reserved);
		if (!sr_writer_claim(writer, position, flags)) {
			sr_writer_call_reader(writer, reserved);
			continue;
		}

		writer->chunk->epoch = writer->epoch;
		writer->chunk->tag = tag;
		writer->chunk->lost = writer->lost;
		writer->tag = tag;
		writer->room = sr_ring_payload(ring);
		sr_gather(writer->chunk->data, parts, offset, size);
		if (sr_writer_publish(writer, size))
			return SR_WRITE_DONE;
	}
	return sr_get(&ring->error) ? SR_WRITE_STOPPED : SR_WRITE_FULL;
}

/*
 * A message is split only if no chunk could hold it, and then it has its chunks
 * to itself. So the ring needs no framing.
 */
static enum sr_write_result sr_writer_spill(struct sr_writer *writer, u64 tag,
					    const struct sr_part *parts, u32 size)
{
	u32 payload = sr_ring_payload(writer->ring);
	enum sr_write_result result = SR_WRITE_DONE;

	if (size > sr_ring_max_message(writer->ring))
		return SR_WRITE_OVERSIZE;
	for (u32 offset = 0; offset < size && result == SR_WRITE_DONE; offset += payload) {
		u32 left = size - offset;
		u32 flags = (offset ? SR_CHUNK_TAIL : 0) | (left > payload ? SR_CHUNK_HEAD : 0);

		result = sr_writer_fragment(writer, tag, flags, parts, offset, min(left, payload));
	}
	if (size > payload)
		writer->room = 0;
	return result;
}

/**
 * sr_writer_write() - publishes a message whole, or not at all
 * @writer: the caller's own
 * @tag: messages with different tags never share a chunk
 * @parts: the message, of at least one byte
 * @count: of @parts
 *
 * Return: SR_WRITE_DONE, or why not. The caller then tries again later, or
 * calls sr_writer_drop(). Either way, it looks at @writer->wake.
 */
enum sr_write_result sr_writer_write(struct sr_writer *writer, u64 tag,
				     const struct sr_part *parts, u32 count)
{
	enum sr_write_result result = SR_WRITE_DONE;
	u8 *to = NULL;
	u32 size = 0;

	for (u32 i = 0; i < count; i++)
		size += parts[i].size;

	if (sr_writer_reopen(writer, tag, size, &to))
		sr_gather(to, parts, 0, size);
	if (!to || !sr_writer_extend(writer, size))
		result = sr_writer_spill(writer, tag, parts, size);

	if (result == SR_WRITE_DONE) {
		writer->results[SR_WRITE_DONE]++;
		writer->bytes += size;
	}
	return result;
}

/* Counts messages as lost. The next starts a chunk, whose header places the gap. */
void sr_writer_drop_many(struct sr_writer *writer, enum sr_write_result cause, u64 count)
{
	writer->room = 0;
	writer->results[cause] += count;
	writer->lost += count;
	/* Pairs with sr_reader_lost(): what we published before the gap is visible. */
	sr_store(&writer->ring->header->lost[writer->id], writer->lost);
}

/* Counts a message for which no writer was free. Calls may interrupt one another. */
void sr_ring_drop(struct sr_ring *ring)
{
	/* Pairs with sr_reader_lost(). */
	sr_add(&ring->header->lost[ring->writers], 1);
}
