/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A small ring with both of its sides, numbered messages, and a way to run one
 * side just before a chosen swap of the other.
 */
#ifndef SR_KUNIT_RING_FIXTURE_H
#define SR_KUNIT_RING_FIXTURE_H

#include <kunit/test.h>

static void (*race_action)(void);
static int race_countdown;

static void run_race(void)
{
	if (race_countdown && !--race_countdown)
		race_action();
}

#define sr_before_swap() run_race()
#include "ringbuf/reader.c"
#include "ringbuf/stream.c"
#include "ringbuf/writer.c"

#define CHUNKS		8
#define CHUNK_SIZE	128
#define PAYLOAD		(CHUNK_SIZE - (u32)sizeof(struct sr_chunk))
#define WRITERS		4
#define SMALL		8

/* The swaps of a write, as before_swap() counts them. */
enum { RESERVE = 1, CLAIM, PUBLISH };
enum { PUBLISH_APPEND = 1 };
enum { READER_SWAP = 1 };

static struct fixture {
	struct kunit *test;
	u64 memory[(128 + CHUNKS * CHUNK_SIZE) / sizeof(u64)];
	struct sr_ring ring, readers_view;
	struct sr_writer writers[WRITERS];
	struct sr_reader reader;
	struct sr_stream streams[WRITERS];
	u8 buffers[WRITERS][CHUNKS * CHUNK_SIZE];
	u64 copy[CHUNK_SIZE / sizeof(u64)];
	char log[256];		/* each message's name, and each gap's size, as delivered */
} f;

static void before_swap(int swap, void (*action)(void))
{
	race_countdown = swap;
	race_action = action;
}

static u8 *reopen_for_small(void)
{
	u8 *to;

	return sr_writer_reopen(&f.writers[0], 0, SMALL, &to) ? to : NULL;
}

static u32 *state_at(u32 position)
{
	return &sr_ring_chunk(&f.ring, position)->state;
}

/* As if @position chunks had been through the ring. */
static void jump_to(u32 position)
{
	f.ring.header->positions = (u64)position << 32 | position;
	for (u32 i = 0; i < CHUNKS; i++)
		*state_at(position + i) = sr_ring_free_word(&f.ring, position + i);
	sr_reader_init(&f.reader, &f.readers_view);
}

static int reset(struct kunit *test)
{
	memset(&f, 0, sizeof(f));
	f.test = test;
	race_countdown = 0;
	sr_ring_init(&f.ring, f.memory, 128, CHUNKS, CHUNK_SIZE, WRITERS);
	f.readers_view = f.ring;
	sr_reader_init(&f.reader, &f.readers_view);
	for (int i = 0; i < WRITERS; i++) {
		sr_writer_init(&f.writers[i], &f.ring, i);
		f.streams[i].buffer = f.buffers[i];
	}
	return 0;
}

/* A message is its size, and then its name counting up. */
static void compose(u8 *message, char name, u16 size)
{
	memcpy(message, &size, sizeof(size));
	for (u32 i = sizeof(size); i < size; i++)
		message[i] = name + i - sizeof(size);
}

static enum sr_write_result write_as(int writer, char name, u16 size)
{
	u8 message[CHUNKS * CHUNK_SIZE / 2];
	const struct sr_part parts[] = { { message, 3 }, { }, { message + 3, size - 3 } };
	enum sr_write_result result;

	compose(message, name, size);
	result = sr_writer_write(&f.writers[writer], 0, parts, ARRAY_SIZE(parts));
	if (result != SR_WRITE_DONE)
		sr_writer_drop(&f.writers[writer], result);
	return result;
}

static void log_run(const struct sr_run *run)
{
	u8 intact[CHUNKS * CHUNK_SIZE / 2];
	char *end = f.log + strlen(f.log);
	u16 size;

	if (run->lost)
		end += sprintf(end, "(%llu)", run->lost);
	for (u32 at = 0; at < run->size; at += size) {
		memcpy(&size, run->data + at, sizeof(size));
		KUNIT_ASSERT_TRUE(f.test, size >= SMALL && size <= run->size - at);
		compose(intact, run->data[at + 2], size);
		KUNIT_EXPECT_MEMEQ(f.test, run->data + at, intact, size);
		*end++ = run->data[at + 2];
	}
	*end = '\0';
}

static void read_pass(void)
{
	struct sr_chunk *copy = (void *)f.copy;
	struct sr_run run;

	while (sr_reader_next(&f.reader, copy)) {
		if (sr_stream_feed(&f.streams[sr_word_writer(copy->state)], copy, &run))
			log_run(&run);
	}
}

static void drain(void)
{
	sr_reader_begin(&f.reader);
	read_pass();
	sr_reader_end(&f.reader);
}

/* Drains, and checks all that has arrived so far, and that no race is still waiting. */
#define EXPECT_LOG(expected) do {				\
	KUNIT_EXPECT_EQ(test, race_countdown, 0);		\
	drain();						\
	KUNIT_EXPECT_STREQ(test, f.log, expected);		\
} while (0)

#define EXPECT_STATE(position, word) KUNIT_EXPECT_EQ(f.test, *state_at(position), word)

#endif
