// SPDX-License-Identifier: GPL-2.0-only
#include "kunit/ring-fixture.h"

/* The transitions. */

static void zeroed_memory_is_an_empty_ring(struct kunit *test)
{
	EXPECT_LOG("");
	KUNIT_EXPECT_NULL(test, memchr_inv(f.memory, 0, sizeof(f.memory)));
}

static void expect_claimed(void)
{
	EXPECT_STATE(0, SR_CHUNK_WRITING | 2 << SR_CHUNK_WRITER_SHIFT);
}

static void a_writer_claims_and_publishes_and_the_reader_frees(struct kunit *test)
{
	before_swap(PUBLISH, expect_claimed);
	write_as(2, 'a', SMALL);
	EXPECT_STATE(0, SR_CHUNK_COMPLETE | 2 << SR_CHUNK_WRITER_SHIFT | SMALL);
	EXPECT_LOG("a");
	EXPECT_STATE(0, SR_CHUNK_FREE | 1);
	KUNIT_EXPECT_EQ(test, f.ring.header->positions, 1ULL << 32 | 1);
}

static void expect_reopened(void)
{
	EXPECT_STATE(0, SR_CHUNK_COMPLETE | SMALL);
	KUNIT_EXPECT_TRUE(f.test, f.writers[0].is_appending);
}

static void a_writer_reopens_its_cached_chunk(struct kunit *test)
{
	u8 message[SMALL];

	write_as(0, 'a', SMALL);
	before_swap(PUBLISH_APPEND, expect_reopened);
	compose(message, 'b', SMALL);
	KUNIT_EXPECT_TRUE(test, sr_writer_append(&f.writers[0], 0, message, 3, message + 3, 5));
	EXPECT_STATE(0, SR_CHUNK_COMPLETE | 2 * SMALL);
	KUNIT_EXPECT_FALSE_MSG(test, sr_writer_append(&f.writers[0], 1, message, SMALL, NULL, 0),
			       "another tag needs another chunk");
	EXPECT_LOG("ab");
}

static void a_taken_chunk_is_skipped_until_acknowledged_and_then_reclaimed(struct kunit *test)
{
	f.ring.header->positions = 1;
	KUNIT_ASSERT_TRUE(test, sr_writer_claim(&f.writers[0], 0, 0));
	EXPECT_LOG("");
	EXPECT_STATE(0, SR_CHUNK_REWRITE);

	for (int lap = 1; lap <= 2; lap++) {
		for (int i = 0; i < CHUNKS; i++) {
			write_as(1, 'b', PAYLOAD);
			drain();
		}
		if (lap == 2)
			break;
		EXPECT_STATE(0, SR_CHUNK_REWRITE);
		KUNIT_EXPECT_FALSE(test, sr_writer_publish(&f.writers[0], SMALL));
		EXPECT_STATE(0, SR_CHUNK_ACKNOWLEDGED);
	}
	EXPECT_STATE(0, SR_CHUNK_FREE | 3);
	KUNIT_EXPECT_EQ(test, f.reader.skipped, 3);
	EXPECT_LOG("bbbbbbbbbbbbbbbb");
}

/* The four races, each in both orders. */

static void skip_beats_claim(struct kunit *test)
{
	before_swap(CLAIM, drain);
	write_as(0, 'a', SMALL);
	EXPECT_STATE(0, SR_CHUNK_FREE | 1);
	EXPECT_STATE(1, SR_CHUNK_COMPLETE | SMALL);
	EXPECT_LOG("a");
	KUNIT_EXPECT_EQ(test, f.reader.skipped, 1);
}

static void claim_and_publish(void)
{
	KUNIT_EXPECT_TRUE(f.test, sr_writer_claim(&f.writers[0], 0, 0));
	compose(f.writers[0].chunk->data, 'a', SMALL);
	KUNIT_EXPECT_TRUE(f.test, sr_writer_publish(&f.writers[0], SMALL));
}

static void claim_beats_skip(struct kunit *test)
{
	f.ring.header->positions = 1;
	before_swap(READER_SWAP, claim_and_publish);
	drain();
	EXPECT_LOG("a");
	KUNIT_EXPECT_EQ(test, f.reader.skipped, 0);
}

static void take_beats_publish(struct kunit *test)
{
	write_as(0, 'a', SMALL);
	before_swap(PUBLISH_APPEND, drain);
	write_as(0, 'b', SMALL);
	KUNIT_EXPECT_STREQ(test, f.log, "a");
	EXPECT_STATE(0, SR_CHUNK_FREE | 1);
	EXPECT_LOG("ab");
	KUNIT_EXPECT_EQ(test, f.writers[0].rewrites, 1);
}

static void publish(void)
{
	KUNIT_EXPECT_TRUE(f.test, sr_writer_extend(&f.writers[0], SMALL));
}

static void publish_beats_take(struct kunit *test)
{
	write_as(0, 'a', SMALL);
	compose(reopen_for_small(), 'b', SMALL);
	before_swap(READER_SWAP, publish);
	drain();
	EXPECT_STATE(0, SR_CHUNK_FREE | 1);
	EXPECT_LOG("ab");
}

static void consume_beats_reopen(struct kunit *test)
{
	write_as(0, 'a', SMALL);
	drain();
	write_as(0, 'b', SMALL);
	EXPECT_STATE(0, SR_CHUNK_FREE | 1);
	EXPECT_LOG("ab");
	KUNIT_EXPECT_EQ(test, f.writers[0].rewrites, 0);
}

static void reopen(void)
{
	KUNIT_EXPECT_NOT_NULL(f.test, reopen_for_small());
}

static void no_writer_claims_a_chunk_under_an_append(struct kunit *test)
{
	write_as(0, 'a', SMALL);
	before_swap(READER_SWAP, reopen);
	drain();
	/* The chunk is free, but a writer that interrupts the append passes over it. */
	for (int i = 0; i < CHUNKS; i++) {
		write_as(1, 'b', PAYLOAD);
		KUNIT_EXPECT_EQ(test, *state_at(0) & SR_CHUNK_STATE, SR_CHUNK_FREE);
		drain();
	}
	KUNIT_EXPECT_FALSE(test, sr_writer_extend(&f.writers[0], SMALL));
	EXPECT_LOG("abbbbbbbb");
}

static void position_update_beats_reserve(struct kunit *test)
{
	write_as(0, 'a', PAYLOAD);
	before_swap(RESERVE, drain);
	write_as(0, 'b', SMALL);
	KUNIT_EXPECT_EQ(test, f.ring.header->positions, 1ULL << 32 | 2);
	EXPECT_LOG("ab");
}

static void reserve_beats_position_update(struct kunit *test)
{
	write_as(0, 'a', PAYLOAD);
	sr_reader_begin(&f.reader);
	read_pass();
	write_as(0, 'b', SMALL);
	sr_reader_end(&f.reader);
	KUNIT_EXPECT_EQ(test, f.ring.header->positions, 1ULL << 32 | 2);
	EXPECT_LOG("ab");
}

/* Rollover. */

static void write_across(struct kunit *test, u32 edge)
{
	jump_to(edge - CHUNKS / 2);
	for (int i = 0; i <= CHUNKS; i++)
		write_as(0, 'a' + i, PAYLOAD);
	EXPECT_LOG("abcdefgh");
	write_as(0, 'j', PAYLOAD);
	EXPECT_LOG("abcdefgh(1)j");
	EXPECT_STATE(edge - 1, SR_CHUNK_FREE | 0);
	EXPECT_STATE(edge, SR_CHUNK_FREE | 1);
	KUNIT_EXPECT_EQ(test, f.ring.header->positions, (u64)(edge + 5) << 32 | (edge + 5));
}

static void positions_roll_over_at_32_bits(struct kunit *test)
{
	write_across(test, 0);
}

static void wrap_counts_roll_over_at_16_bits(struct kunit *test)
{
	write_across(test, CHUNKS << 16);
}

static void go_round_65536_times(void)
{
	jump_to(CHUNKS << 16);
}

static void a_claim_that_is_65536_laps_late_carries_no_data(struct kunit *test)
{
	before_swap(CLAIM, go_round_65536_times);
	write_as(0, 'a', SMALL);
	EXPECT_STATE(0, SR_CHUNK_COMPLETE | 0);
	EXPECT_LOG("a");
}

/* Nesting. */

static int nest_at, nested;

static void interrupt(void)
{
	int writer = ++nested;

	if (writer < WRITERS - 1)
		before_swap(nest_at, interrupt);
	write_as(writer, 'a' + writer, SMALL);
}

static void writers_may_interrupt_one_another_at_every_swap(struct kunit *test)
{
	for (nest_at = RESERVE; nest_at <= PUBLISH; nest_at++) {
		reset(test);
		nested = -1;
		interrupt();
		EXPECT_LOG(nest_at == RESERVE ? "dcba" : "abcd");
	}
}

/* Long messages. */

static void a_long_message_spans_chunks(struct kunit *test)
{
	write_as(0, 'a', SMALL);
	write_as(0, 'b', 2 * PAYLOAD + SMALL);
	write_as(0, 'c', SMALL);
	EXPECT_STATE(1, SR_CHUNK_COMPLETE | SR_CHUNK_HEAD | PAYLOAD);
	EXPECT_STATE(2, SR_CHUNK_COMPLETE | SR_CHUNK_HEAD | SR_CHUNK_TAIL | PAYLOAD);
	EXPECT_STATE(3, SR_CHUNK_COMPLETE | SR_CHUNK_TAIL | SMALL);
	EXPECT_LOG("abc");
}

static void a_long_message_survives_the_reader_at_every_swap(struct kunit *test)
{
	for (int swap = 1; swap <= 3 * PUBLISH; swap++) {
		reset(test);
		before_swap(swap, drain);
		write_as(0, 'a', 2 * PAYLOAD + SMALL);
		EXPECT_LOG("a");
		KUNIT_EXPECT_EQ(test, f.writers[0].rewrites, swap % PUBLISH == 0);
	}
}

static void a_head_without_its_tail_is_discarded(struct kunit *test)
{
	for (int i = 0; i < CHUNKS - 1; i++)
		write_as(0, 'a', PAYLOAD);
	KUNIT_EXPECT_EQ(test, write_as(0, 'b', PAYLOAD + SMALL), SR_WRITE_FULL);
	drain();
	write_as(0, 'c', PAYLOAD + SMALL);
	EXPECT_LOG("aaaaaaa(1)c");
	KUNIT_EXPECT_EQ(test, f.streams[0].malformed, 0);
}

static void every_chunk_of_a_message_has_the_epoch_in_which_it_began(struct kunit *test)
{
	write_as(0, 'a', SMALL);
	sr_writer_set_epoch(&f.writers[0], 7);
	write_as(0, 'b', SMALL);
	write_as(0, 'c', PAYLOAD + SMALL);
	for (int i = 0; i < 4; i++)
		KUNIT_EXPECT_EQ(test, sr_ring_chunk(&f.ring, i)->epoch, i ? 7 : 0);
	EXPECT_LOG("abc");
}

/* Loss and wakeups. */

static void a_gap_falls_between_the_right_messages(struct kunit *test)
{
	write_as(0, 'a', SMALL);
	KUNIT_EXPECT_EQ(test, write_as(0, 'b', sr_ring_max_message(&f.ring) + 1),
			SR_WRITE_OVERSIZE);
	write_as(0, 'c', SMALL);
	write_as(0, 'd', sr_ring_max_message(&f.ring) + 1);
	EXPECT_LOG("a(1)c");
	KUNIT_EXPECT_EQ(test, sr_stream_gap(&f.streams[0], sr_reader_lost(&f.reader, 0)), 1);
	write_as(0, 'e', SMALL);
	EXPECT_LOG("a(1)ce");
}

static void overtake_always(void)
{
	drain();
	before_swap(1, overtake_always);
}

static void a_writer_that_always_loses_gives_up(struct kunit *test)
{
	before_swap(1, overtake_always);
	KUNIT_EXPECT_EQ(test, write_as(0, 'a', SMALL), SR_WRITE_FULL);
	KUNIT_EXPECT_EQ(test, sr_reader_lost(&f.reader, 0), 1);
	KUNIT_EXPECT_LE(test, sr_write_position(f.ring.header->positions), SR_WRITE_ATTEMPTS);
}

static void the_reader_is_woken_once_at_a_quarter_full(struct kunit *test)
{
	for (int round = 0; round < 2; round++) {
		for (int used = 1; used <= CHUNKS + 2; used++) {
			f.writers[0].wake = false;
			write_as(0, 'a', PAYLOAD);
			KUNIT_EXPECT_EQ(test, f.writers[0].wake, used == CHUNKS / 4);
		}
		drain();
	}
}

static void hurrying_an_empty_ring_uses_up_no_wakeup(struct kunit *test)
{
	write_as(0, 'a', SMALL);
	drain();
	sr_writer_hurry(&f.writers[0]);
	KUNIT_EXPECT_FALSE(test, f.writers[0].wake);
	write_as(0, 'b', SMALL);
	sr_writer_hurry(&f.writers[0]);
	KUNIT_EXPECT_TRUE(test, f.writers[0].wake);
}

static void a_failed_claim_wakes_the_reader(struct kunit *test)
{
	/* Large enough that the hole and the message leave it under a quarter full. */
	sr_ring_init(&f.ring, f.memory, 128, 2 * CHUNKS, CHUNK_SIZE / 2, WRITERS);
	f.readers_view = f.ring;
	*state_at(0) = SR_CHUNK_ACKNOWLEDGED;
	write_as(0, 'a', SMALL);
	KUNIT_EXPECT_TRUE(test, f.writers[0].wake);
	KUNIT_EXPECT_TRUE(test, sr_ring_awaits_reader(&f.ring));
	EXPECT_LOG("a");
	KUNIT_EXPECT_FALSE(test, sr_ring_awaits_reader(&f.ring));
}

/* Bad memory. */

static void malformed_chunks_are_counted_and_skipped(struct kunit *test)
{
	static const u32 damage[] = {
		SR_CHUNK_BYTES, SR_CHUNK_FORMAT, SR_CHUNK_WRITER, SR_CHUNK_RESERVED, SR_CHUNK_TAIL
	};

	for (int i = 0; i < ARRAY_SIZE(damage); i++) {
		write_as(0, 'x', PAYLOAD);
		*state_at(i) |= damage[i];
	}
	write_as(0, 'a', SMALL);
	EXPECT_LOG("a");
	KUNIT_EXPECT_EQ(test, f.reader.malformed + f.streams[0].malformed, ARRAY_SIZE(damage));
	KUNIT_EXPECT_EQ(test, f.ring.header->error, SR_RING_OK);
}

static void scribble_on_state(void)
{
	*state_at(0) = SR_CHUNK_STATE;
}

static void an_impossible_word_stops_the_writers(struct kunit *test)
{
	for (int swap = CLAIM; swap <= PUBLISH; swap++) {
		reset(test);
		before_swap(swap, scribble_on_state);
		KUNIT_EXPECT_EQ(test, write_as(0, 'a', SMALL), SR_WRITE_STOPPED);
		KUNIT_EXPECT_EQ(test, f.ring.header->error, SR_RING_BAD_STATE);
		memset(f.memory, 0, sizeof(f.memory));
		KUNIT_EXPECT_EQ_MSG(test, write_as(1, 'b', SMALL), SR_WRITE_STOPPED, "for good");
	}
}

static void an_impossible_word_stops_the_reader(struct kunit *test)
{
	static const u32 words[] = { SR_CHUNK_STATE, SR_CHUNK_FREE | 5 };

	for (int i = 0; i < ARRAY_SIZE(words); i++) {
		reset(test);
		write_as(0, 'a', PAYLOAD);
		write_as(0, 'b', PAYLOAD);
		write_as(0, 'c', PAYLOAD);
		*state_at(1) = words[i];
		EXPECT_LOG("a");
		KUNIT_EXPECT_EQ(test, f.readers_view.error, SR_RING_BAD_STATE);
	}
}

static void impossible_positions_stop_both_sides(struct kunit *test)
{
	f.ring.header->positions = CHUNKS + 1;
	KUNIT_EXPECT_EQ(test, write_as(0, 'a', SMALL), SR_WRITE_STOPPED);
	EXPECT_LOG("");
	KUNIT_EXPECT_EQ(test, f.ring.error, SR_RING_BAD_POSITIONS);
	KUNIT_EXPECT_EQ(test, f.readers_view.error, SR_RING_BAD_POSITIONS);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(zeroed_memory_is_an_empty_ring),
	KUNIT_CASE(a_writer_claims_and_publishes_and_the_reader_frees),
	KUNIT_CASE(a_writer_reopens_its_cached_chunk),
	KUNIT_CASE(a_taken_chunk_is_skipped_until_acknowledged_and_then_reclaimed),
	KUNIT_CASE(skip_beats_claim),
	KUNIT_CASE(claim_beats_skip),
	KUNIT_CASE(take_beats_publish),
	KUNIT_CASE(publish_beats_take),
	KUNIT_CASE(consume_beats_reopen),
	KUNIT_CASE(no_writer_claims_a_chunk_under_an_append),
	KUNIT_CASE(position_update_beats_reserve),
	KUNIT_CASE(reserve_beats_position_update),
	KUNIT_CASE(positions_roll_over_at_32_bits),
	KUNIT_CASE(wrap_counts_roll_over_at_16_bits),
	KUNIT_CASE(a_claim_that_is_65536_laps_late_carries_no_data),
	KUNIT_CASE(writers_may_interrupt_one_another_at_every_swap),
	KUNIT_CASE(a_long_message_spans_chunks),
	KUNIT_CASE(a_long_message_survives_the_reader_at_every_swap),
	KUNIT_CASE(a_head_without_its_tail_is_discarded),
	KUNIT_CASE(every_chunk_of_a_message_has_the_epoch_in_which_it_began),
	KUNIT_CASE(a_gap_falls_between_the_right_messages),
	KUNIT_CASE(a_writer_that_always_loses_gives_up),
	KUNIT_CASE(the_reader_is_woken_once_at_a_quarter_full),
	KUNIT_CASE(hurrying_an_empty_ring_uses_up_no_wakeup),
	KUNIT_CASE(a_failed_claim_wakes_the_reader),
	KUNIT_CASE(malformed_chunks_are_counted_and_skipped),
	KUNIT_CASE(an_impossible_word_stops_the_writers),
	KUNIT_CASE(an_impossible_word_stops_the_reader),
	KUNIT_CASE(impossible_positions_stop_both_sides),
	{ }
};

static struct kunit_suite suite = { .name = "ring", .init = reset, .test_cases = cases };
kunit_test_suite(suite);
