/* SPDX-License-Identifier: GPL-2.0-only */
/* A ring in ordinary memory, with both of its sides, for the host's programs. */
#ifndef TESTS_UNIT_RING_H
#define TESTS_UNIT_RING_H

#include <stdlib.h>
#include <time.h>

#include "ringbuf/reader.h"
#include "ringbuf/stream.h"
#include "ringbuf/writer.h"

#define WRITERS 4
#define HEADER_SIZE 4096

struct host_ring {
	struct sr_ring writers_view;
	struct sr_writer writers[WRITERS];

	struct sr_ring readers_view __attribute__((aligned(128)));
	struct sr_reader reader;
	struct sr_stream streams[WRITERS];
	struct sr_chunk *copy;
};

/* Starts at @position, as if that many chunks had been through. */
static inline void host_ring_init(struct host_ring *ring, u32 count, u32 chunk_size, u32 position)
{
	size_t size = HEADER_SIZE + (size_t)count * chunk_size;
	void *memory = memset(aligned_alloc(64, size), 0, size);

	memset(ring, 0, sizeof(*ring));
	sr_ring_init(&ring->writers_view, memory, HEADER_SIZE, count, chunk_size, WRITERS);
	ring->readers_view = ring->writers_view;
	ring->readers_view.header->positions = (u64)position << 32 | position;
	for (u32 i = 0; i < count; i++)
		sr_ring_chunk(&ring->readers_view, position + i)->state =
			sr_ring_free_word(&ring->readers_view, position + i);

	sr_reader_init(&ring->reader, &ring->readers_view);
	ring->copy = malloc(chunk_size);
	for (u32 i = 0; i < WRITERS; i++) {
		sr_writer_init(&ring->writers[i], &ring->writers_view, i);
		ring->streams[i].buffer = malloc(SR_STREAM_BUFFER);
	}
}

static inline void host_ring_drain(struct host_ring *ring,
				   void (*deliver)(u32 writer, const struct sr_run *run))
{
	struct sr_run run;

	sr_reader_begin(&ring->reader);
	while (sr_reader_next(&ring->reader, ring->copy)) {
		u32 writer = sr_word_writer(ring->copy->state);

		if (sr_stream_feed(&ring->streams[writer], ring->copy, &run))
			deliver(writer, &run);
	}
	sr_reader_end(&ring->reader);
}

static inline void host_ring_free(struct host_ring *ring)
{
	for (u32 i = 0; i < WRITERS; i++)
		free(ring->streams[i].buffer);
	free(ring->copy);
	free(ring->readers_view.header);
}

/* The tool's own header has this too. */
#ifndef NS_PER_S
static inline u64 now_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}
#endif

#endif
