// SPDX-License-Identifier: GPL-2.0-only
#include <kunit/test.h>

static unsigned long fake_time;
static bool out_of_memory, short_of_memory;
static void (*on_clock)(void);

static u64 read_clock(void)
{
	if (on_clock)
		on_clock();
	return fake_time;
}

#define sr_store_clock()	read_clock()
#define sr_store_may_grow()	(!short_of_memory)
#define sr_store_new_block()	(out_of_memory ? NULL : (void *)get_zeroed_page(GFP_KERNEL))
#include "history/store.c"

#define LIMIT	(40 * SR_BLOCK)
#define BURST	(2 * SR_BLOCK)
#define AGE	8000
#define PIECE	1000

static struct sr_store store;
static struct sr_store_view view;
static struct sr_push claim;

static int make_store(struct kunit *test)
{
	memset(&store, 0, sizeof(store));
	sr_push_init(&claim);
	fake_time = 1;
	out_of_memory = false;
	short_of_memory = false;
	on_clock = NULL;
	return sr_store_init(&store, LIMIT, AGE, BURST);
}

static void destroy_store(struct kunit *test)
{
	sr_store_destroy(&store);
}

/* One record, each of whose words is its own index. */
static bool push_tagged(u32 tag)
{
	u64 words[PIECE / sizeof(u64)];
	bool pushed;

	for (int i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = store.head + i * sizeof(u64);
	local_irq_disable();
	pushed = sr_store_push(&store, &claim, words, PIECE, tag, 1);
	sr_store_commit(&claim);
	local_irq_enable();
	flush_work(&store.refill);
	sr_store_view(&store, 0, &view);
	return pushed;
}

/* Returns how many got in. */
static int push(int count)
{
	int pushed = 0;

	while (count--)
		pushed += push_tagged(store.epoch);
	return pushed;
}

static int peek(struct kunit *test, u64 index)
{
	u64 words[PIECE / sizeof(u64)];
	struct iov_iter to;
	int err;

	iov_iter_kvec(&to, READ, &(struct kvec) { words, PIECE }, 1, PIECE);
	err = sr_store_peek(&store, index, PIECE, &to);
	for (int i = 0; !err && i < ARRAY_SIZE(words); i++)
		KUNIT_ASSERT_EQ(test, words[i], index + i * sizeof(u64));
	return err;
}

static void expect_whole(struct kunit *test)
{
	sr_store_view(&store, 0, &view);
	for (u64 index = view.first; index < view.end; index += PIECE)
		KUNIT_ASSERT_EQ(test, peek(test, index), 0);
	KUNIT_EXPECT_EQ(test, view.pushed - view.recycled - view.failed - view.cleared,
			(view.end - view.first) / PIECE);
}

static void memory_grows_with_use_up_to_the_limit(struct kunit *test)
{
	push(1);
	KUNIT_EXPECT_EQ(test, view.memory, BURST + SR_BLOCK);
	KUNIT_EXPECT_EQ(test, push(LIMIT / PIECE - 1), LIMIT / PIECE - 1);
	KUNIT_EXPECT_EQ(test, view.memory, LIMIT);
	KUNIT_EXPECT_EQ(test, view.recycled, 0);
	expect_whole(test);
}

static void the_oldest_is_recycled_and_three_quarters_stay(struct kunit *test)
{
	push(LIMIT / PIECE);
	for (int i = 0; i < 5 * LIMIT / PIECE; i++) {
		KUNIT_ASSERT_EQ(test, push(1), 1);
		KUNIT_ASSERT_EQ(test, view.memory, LIMIT);
		KUNIT_ASSERT_GE(test, view.end - view.first, LIMIT * 3 / 4);
	}
	expect_whole(test);
}

static void a_stale_or_future_index_fails_cleanly(struct kunit *test)
{
	push(2 * LIMIT / PIECE);
	KUNIT_EXPECT_EQ(test, peek(test, 0), -ESTALE);
	KUNIT_EXPECT_EQ(test, peek(test, store.tail - 8), -ESTALE);
	KUNIT_EXPECT_EQ(test, peek(test, store.tail), 0);
	KUNIT_EXPECT_EQ(test, peek(test, view.end - 8), -EINVAL);
	KUNIT_EXPECT_EQ(test, peek(test, U64_MAX - 8), -EINVAL);
}

static void a_push_in_flight_is_neither_read_nor_recycled(struct kunit *test)
{
	struct sr_push slow;

	sr_push_init(&slow);
	KUNIT_ASSERT_EQ(test, sr_reserve(&store, &slow, PIECE, 0, 1), 0);
	push(LIMIT / PIECE - 1);
	KUNIT_EXPECT_EQ(test, view.end, 0);
	KUNIT_EXPECT_EQ(test, peek(test, PIECE), -EINVAL);
	KUNIT_EXPECT_EQ(test, sr_make_room(&store, SR_BLOCK, store.epoch), -EAGAIN);
	KUNIT_EXPECT_EQ(test, sr_store_skip_unfinished(&store, 0), PIECE);
	sr_store_commit(&slow);
	KUNIT_EXPECT_EQ(test, peek(test, PIECE), 0);
}

static void clear_frees_memory_and_indexes_still_grow(struct kunit *test)
{
	push(100);
	sr_store_clear(&store);
	sr_store_view(&store, 0, &view);
	KUNIT_EXPECT_LE(test, view.memory, BURST + SR_BLOCK);
	KUNIT_EXPECT_EQ(test, view.cleared, 100);
	KUNIT_EXPECT_EQ(test, peek(test, 99 * PIECE), -ESTALE);
	push(1);
	KUNIT_EXPECT_EQ(test, view.first, 100 * PIECE);
	expect_whole(test);
}

static void without_memory_it_recycles_and_later_grows_again(struct kunit *test)
{
	out_of_memory = true;
	KUNIT_EXPECT_EQ(test, push(100), 100);
	KUNIT_EXPECT_EQ(test, view.memory, BURST);
	KUNIT_EXPECT_GT(test, view.recycled, 90);
	out_of_memory = false;
	push(2 * LIMIT / PIECE);
	KUNIT_EXPECT_EQ(test, view.memory, LIMIT);
	expect_whole(test);
}

static void with_nothing_to_recycle_a_push_fails_and_is_counted(struct kunit *test)
{
	out_of_memory = true;
	while (store.spares)
		free_page((unsigned long)sr_take_spare(&store));
	KUNIT_EXPECT_EQ(test, push(3), 0);
	KUNIT_EXPECT_EQ(test, view.failed, 3);
	KUNIT_EXPECT_GT_MSG(test, view.epoch, 0, "writers must send their stacks again");

	sr_store_destroy(&store);
	memset(&store, 0, sizeof(store));
	KUNIT_EXPECT_EQ(test, sr_store_init(&store, LIMIT, 0, BURST), -ENOMEM);
}

static void the_age_limit_raises_the_floor_and_frees_blocks(struct kunit *test)
{
	for (; fake_time < 4 * AGE; fake_time += AGE / 16) {
		push(2);
		sr_store_expire(&store);
	}
	sr_store_view(&store, 0, &view);
	KUNIT_EXPECT_EQ(test, view.since, fake_time - AGE);
	KUNIT_EXPECT_TRUE(test, view.end - view.first >= 32 * PIECE &&
			  view.end - view.first <= 40 * PIECE);
	expect_whole(test);

	for (int i = 0; i < 2; i++, fake_time += 2 * AGE)
		sr_store_expire(&store);
	sr_store_view(&store, 0, &view);
	KUNIT_EXPECT_EQ(test, view.first, view.end);
	KUNIT_EXPECT_LE(test, view.memory, BURST + SR_BLOCK);
}

static void a_freeze_lets_in_only_what_came_before_it(struct kunit *test)
{
	u32 before;
	u64 first;

	push(2 * LIMIT / PIECE);
	before = store.epoch;
	sr_store_freeze(&store, true);
	for (int i = 0; i < 10; i++)
		KUNIT_EXPECT_TRUE(test, push_tagged(before));
	first = view.first;
	KUNIT_EXPECT_LE(test, push(100), SR_BLOCK / PIECE);
	fake_time += 10 * AGE;
	sr_store_expire(&store);
	sr_store_view(&store, 0, &view);
	KUNIT_EXPECT_EQ(test, view.first, first);

	sr_store_freeze(&store, false);
	KUNIT_EXPECT_EQ(test, push(100), 100);
}

static void a_late_push_never_evicts_an_early_freeze(struct kunit *test)
{
	push(2);
	sr_store_freeze(&store, true);
	push(2 * LIMIT / PIECE);
	for (int i = 0; i < 10; i++)
		push_tagged(0);
	KUNIT_EXPECT_EQ(test, view.first, 0);
	KUNIT_EXPECT_EQ(test, view.recycled, 0);
}

static u32 epoch_at_clock;

static void note_epoch(void)
{
	epoch_at_clock = store.epoch;
	fake_time += 10;
}

/* The first epoch rule is the writer's: see the ring's suite. */
static void an_epoch_is_published_before_its_time_is_read(struct kunit *test)
{
	on_clock = note_epoch;
	sr_store_freeze(&store, true);
	KUNIT_EXPECT_EQ(test, epoch_at_clock, 1);
	KUNIT_EXPECT_EQ(test, sr_epoch(&store, 1)->time, fake_time);
}

static void the_floor_stays_above_every_recycled_tag(struct kunit *test)
{
	u32 *tags = kunit_kcalloc(test, 1000, sizeof(*tags), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, tags);
	/* Across the rollover, and with every third push from a CPU that is epochs behind. */
	store.epoch = -20;
	store.floor = -20;
	for (int i = 0; i < 1000; i++) {
		out_of_memory = i < 100;
		tags[i] = i % 3 || i < 50 ? store.epoch : tags[i - 50];
		push_tagged(tags[i]);
		for (int gone = 0; gone * PIECE < store.tail; gone++)
			KUNIT_ASSERT_TRUE(test, SR_EPOCH_BEFORE(tags[gone], view.floor));
		KUNIT_ASSERT_FALSE_MSG(test, SR_EPOCH_BEFORE(view.epoch, view.floor),
				       "the current epoch was recycled");
	}
}

static void a_view_starts_at_the_floors_index_and_time(struct kunit *test)
{
	static u64 started[SR_EPOCHS] = { 1 };

	store.max_age = 0;
	for (int i = 0; i < 3 * LIMIT / PIECE; i++) {
		u32 epoch = store.epoch;

		fake_time++;
		push(1);
		if (store.epoch != epoch)
			started[store.epoch] = fake_time;
		KUNIT_ASSERT_EQ(test, view.since, started[view.floor]);
		KUNIT_ASSERT_EQ(test, view.first, (view.since - 1) * PIECE);
	}
	KUNIT_EXPECT_GT(test, view.floor, 10);
}

static void a_view_can_start_at_a_time(struct kunit *test)
{
	store.max_age = 0;
	for (int i = 0; i < 2 * LIMIT / PIECE; i++) {
		fake_time++;
		push(1);
	}
	sr_store_view(&store, fake_time - 50, &view);
	KUNIT_EXPECT_LE(test, view.since, fake_time - 50);
	KUNIT_EXPECT_GT(test, sr_epoch(&store, view.floor + 1)->time, fake_time - 50);
	KUNIT_EXPECT_EQ(test, view.before, view.first / PIECE);
}

static void fill_a_large_store(struct kunit *test)
{
	sr_store_destroy(&store);
	memset(&store, 0, sizeof(store));
	sr_push_init(&claim);
	KUNIT_ASSERT_EQ(test, sr_store_init(&store, 3 * SR_STORE_KEPT, 0, BURST), 0);
	push(2 * SR_STORE_KEPT / PIECE);
}

static void memory_is_given_back_but_for_the_newest(struct kunit *test)
{
	size_t surplus, memory;

	fill_a_large_store(test);
	memory = view.memory;
	surplus = sr_store_surplus(&store);
	KUNIT_EXPECT_GT(test, surplus, SR_STORE_KEPT / SR_BLOCK / 2);
	KUNIT_EXPECT_EQ(test, sr_store_give_back(&store, 1), 1);
	KUNIT_EXPECT_EQ(test, sr_store_give_back(&store, SIZE_MAX), surplus - 1);
	KUNIT_EXPECT_EQ(test, sr_store_surplus(&store), 0);
	expect_whole(test);
	KUNIT_EXPECT_GE(test, view.end - view.first, SR_STORE_KEPT);
	KUNIT_EXPECT_EQ(test, view.given_back, surplus * SR_BLOCK);
	KUNIT_EXPECT_EQ(test, view.memory, memory - view.given_back);
	KUNIT_EXPECT_EQ(test, view.short_time, fake_time);
}

static void in_a_shortage_it_grows_only_to_what_it_may_keep(struct kunit *test)
{
	short_of_memory = true;
	fill_a_large_store(test);
	KUNIT_EXPECT_EQ(test, view.memory, SR_STORE_KEPT);
	KUNIT_EXPECT_EQ(test, view.short_time, fake_time);
	sr_store_clear(&store);
	KUNIT_EXPECT_EQ(test, push(SR_STORE_KEPT / PIECE), SR_STORE_KEPT / PIECE);
	KUNIT_EXPECT_EQ(test, view.memory, SR_STORE_KEPT);
}

static void a_shortage_spares_what_a_freeze_was_for(struct kunit *test)
{
	u64 frozen_at, memory;

	fill_a_large_store(test);
	sr_store_give_back(&store, 1);
	sr_store_freeze(&store, true);
	sr_store_view(&store, 0, &view);
	frozen_at = view.end;
	memory = view.memory;
	push(2 * SR_STORE_KEPT / PIECE);
	KUNIT_EXPECT_EQ(test, view.memory, memory);
	sr_store_give_back(&store, SIZE_MAX);
	expect_whole(test);
	KUNIT_EXPECT_LE(test, view.first, frozen_at - SR_STORE_KEPT);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(memory_grows_with_use_up_to_the_limit),
	KUNIT_CASE(the_oldest_is_recycled_and_three_quarters_stay),
	KUNIT_CASE(a_stale_or_future_index_fails_cleanly),
	KUNIT_CASE(a_push_in_flight_is_neither_read_nor_recycled),
	KUNIT_CASE(clear_frees_memory_and_indexes_still_grow),
	KUNIT_CASE(without_memory_it_recycles_and_later_grows_again),
	KUNIT_CASE(with_nothing_to_recycle_a_push_fails_and_is_counted),
	KUNIT_CASE(the_age_limit_raises_the_floor_and_frees_blocks),
	KUNIT_CASE(a_freeze_lets_in_only_what_came_before_it),
	KUNIT_CASE(a_late_push_never_evicts_an_early_freeze),
	KUNIT_CASE(an_epoch_is_published_before_its_time_is_read),
	KUNIT_CASE(the_floor_stays_above_every_recycled_tag),
	KUNIT_CASE(a_view_starts_at_the_floors_index_and_time),
	KUNIT_CASE(a_view_can_start_at_a_time),
	KUNIT_CASE(memory_is_given_back_but_for_the_newest),
	KUNIT_CASE(in_a_shortage_it_grows_only_to_what_it_may_keep),
	KUNIT_CASE(a_shortage_spares_what_a_freeze_was_for),
	{ }
};

static struct kunit_suite suite = {
	.name = "store",
	.init = make_store,
	.exit = destroy_store,
	.test_cases = cases,
};

kunit_test_suite(suite);
