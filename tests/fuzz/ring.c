// SPDX-License-Identifier: GPL-2.0-only
/* A ring's memory, through the reader, the joining of chunks and the decoder. */
#include "ringbuf/reader.h"
#include "ringbuf/stream.h"
#include "tests/fuzz/fuzz.h"
#include "tools/lib/stackring.h"

#define WRITERS		4
#define CHUNK_SIZE	256
#define HEADER_SIZE	128

static volatile uint8_t sink;

static void touch(const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		sink = ((const uint8_t *)bytes)[i];
}

static void decode(struct stackring_decoder *decoder, uint32_t writer, const struct sr_run *run)
{
	/* Just as long, so that the sanitizer sees any read past the end. */
	void *exact = xmemdup(run->data, run->size, run->size);
	struct stackring_batch batch = { exact, run->size, run->tag, run->lost, .writer = writer };
	struct stackring_batch again = batch;
	const struct stackring_event *event;
	struct stackring_copy copy;

	while (stackring_next_copy(&again, &copy))
		touch(copy.bytes, copy.size);
	for (int result; (result = stackring_decode(decoder, &batch, &event));) {
		if (result < 0 || event->lost)
			continue;
		touch(event->fields, event->fields_size);
		touch(event->task->comm, strlen(event->task->comm));
		if (event->kernel)
			touch(event->kernel->frames, event->kernel->count * sizeof(uint64_t));
		if (event->user)
			touch(event->user->frames, event->user->count * sizeof(uint64_t));
		if (event->copy)
			touch(event->copy->bytes, event->copy->size);
	}
	free(exact);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static uint8_t buffers[WRITERS][SR_STREAM_BUFFER];
	uint8_t *memory = xcalloc(1, HEADER_SIZE + SR_CHUNKS_MIN * CHUNK_SIZE);
	struct sr_chunk *copy = xmalloc(CHUNK_SIZE);
	struct sr_stream streams[WRITERS] = { 0 };
	struct stackring_decoder *decoder;
	struct sr_reader reader;
	struct sr_ring ring;
	struct sr_run run;

	sr_ring_init(&ring, memory, HEADER_SIZE, SR_CHUNKS_MIN, CHUNK_SIZE, WRITERS);
	sr_reader_init(&reader, &ring);
	assert(!stackring_decoder_new(&decoder, 1, WRITERS));
	/* The positions, and then each chunk as a length and that many bytes. */
	ring.header->positions = take(&data, &size, 8);
	for (uint32_t position = 0; size && position < SR_CHUNKS_MIN; position++) {
		for (size_t i = 0, length = take(&data, &size, 1); i < length; i++)
			((uint8_t *)sr_ring_chunk(&ring, position))[i] = take(&data, &size, 1);
	}

	for (sr_reader_begin(&reader); sr_reader_next(&reader, copy);) {
		uint32_t writer = sr_word_writer(copy->state);

		streams[writer].buffer = buffers[writer];
		if (sr_stream_feed(&streams[writer], copy, &run))
			decode(decoder, writer, &run);
	}
	sr_reader_end(&reader);
	stackring_decoder_free(decoder);
	free(memory);
	free(copy);
	return 0;
}
