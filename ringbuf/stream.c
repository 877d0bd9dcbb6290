// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "ringbuf/stream.h"

/* Returns how many of a writer's @lost messages, counted from its start, are news. */
u64 sr_stream_gap(struct sr_stream *stream, u64 lost)
{
	u64 gap = lost > stream->lost ? lost - stream->lost : 0;

	stream->lost += gap;
	return gap;
}

/**
 * sr_stream_feed() - takes a writer's next chunk
 * @stream: that writer's
 * @chunk: as sr_reader_next() copied it
 * @run: valid until @chunk changes or the next call
 *
 * Return: whether the chunk completed any message, and so filled @run.
 */
bool sr_stream_feed(struct sr_stream *stream, const struct sr_chunk *chunk, struct sr_run *run)
{
	bool head = chunk->state & SR_CHUNK_HEAD, tail = chunk->state & SR_CHUNK_TAIL;
	/* A head with no tail after it was dropped, and its writer has counted that. */
	u32 held = tail ? stream->held : 0;

	stream->held = 0;
	run->data = chunk->data;
	run->size = chunk->state & SR_CHUNK_BYTES;
	if (tail && (!held || run->size > SR_STREAM_BUFFER - held)) {
		stream->malformed++;
		return false;
	}
	if (head || tail) {
		memcpy(stream->buffer + held, run->data, run->size);
		run->data = stream->buffer;
		run->size += held;
	}
	if (head) {
		stream->held = run->size;
		return false;
	}
	run->tag = chunk->tag;
	run->lost = sr_stream_gap(stream, chunk->lost);
	return true;
}
