// SPDX-License-Identifier: GPL-2.0-only
#include <kunit/test.h>

#include "context/context.h"

#define SLOTS 64
#define WORDS 256

static int make_table(struct kunit *test)
{
	struct sr_intern *table = kunit_kzalloc(test, sizeof(*table), GFP_KERNEL);
	void *memory = kunit_kzalloc(test, sr_intern_size(SLOTS, WORDS), GFP_KERNEL);

	if (!table || !memory)
		return -ENOMEM;
	sr_intern_init(table, memory, SLOTS, WORDS);
	test->priv = table;
	return 0;
}

/* The stack { 1, 2, @outermost }, under a hash of the test's choosing. */
static u32 intern(struct kunit *test, u64 outermost, u64 hash)
{
	const u64 frames[] = { 1, 2, outermost };

	return sr_intern(test->priv, SR_RECORD_KERNEL_STACK, 0, frames, ARRAY_SIZE(frames), hash);
}

static void a_stack_is_defined_once(struct kunit *test)
{
	struct sr_intern *table = test->priv;
	u32 id = intern(test, 3, 7);
	const struct sr_definition *definition = sr_intern_pending(table);

	KUNIT_EXPECT_EQ(test, sr_intern_pending_size(table), 32);
	KUNIT_EXPECT_EQ(test, definition->record.units * SR_RECORD_UNIT, 32);
	KUNIT_EXPECT_EQ(test, definition->record.type, SR_RECORD_KERNEL_STACK);
	KUNIT_EXPECT_EQ(test, definition->id, id);
	KUNIT_EXPECT_EQ(test, ((const u64 *)definition)[3], 3);

	sr_intern_commit(table);
	KUNIT_EXPECT_EQ(test, intern(test, 3, 7), id);
	KUNIT_EXPECT_EQ(test, sr_intern_pending_size(table), 0);
	KUNIT_EXPECT_EQ(test, table->stacks_defined, 1);
}

static void colliding_stacks_keep_their_own_ids(struct kunit *test)
{
	u32 ids[SR_INTERN_PROBES];

	for (int i = 0; i < SR_INTERN_PROBES; i++) {
		ids[i] = intern(test, i, 7);
		KUNIT_EXPECT_NE(test, ids[i], 0);
		for (int j = 0; j < i; j++)
			KUNIT_EXPECT_NE(test, ids[i], ids[j]);
	}
	sr_intern_commit(test->priv);
	for (int i = 0; i < SR_INTERN_PROBES; i++)
		KUNIT_EXPECT_EQ(test, intern(test, i, 7), ids[i]);
	KUNIT_EXPECT_EQ_MSG(test, intern(test, 99, 7), 0, "the probes have a bound");
}

static void length_type_and_flags_all_tell_stacks_apart(struct kunit *test)
{
	const u64 frames[] = { 1, 2, 3 }, other[] = { 9, 2, 3 };
	struct sr_intern *table = test->priv;

	intern(test, 3, 7);
	sr_intern(table, SR_RECORD_KERNEL_STACK, 0, other, 3, 7);
	sr_intern(table, SR_RECORD_KERNEL_STACK, 0, frames, 2, 7);
	sr_intern(table, SR_RECORD_USER_STACK, 0, frames, 3, 7);
	sr_intern(table, SR_RECORD_KERNEL_STACK, SR_STACK_TRUNCATED, frames, 3, 7);
	KUNIT_EXPECT_EQ(test, table->entries, 5);
}

static void a_dropped_definition_is_sent_again(struct kunit *test)
{
	struct sr_intern *table = test->priv;
	u32 kept = intern(test, 3, 7);

	sr_intern_commit(table);
	intern(test, 4, 7);
	intern(test, 5, 7);
	sr_intern_abort(table);

	KUNIT_EXPECT_EQ(test, intern(test, 3, 7), kept);
	KUNIT_EXPECT_EQ(test, sr_intern_pending_size(table), 0);
	intern(test, 4, 7);
	KUNIT_EXPECT_EQ(test, sr_intern_pending_size(table), 32);
	KUNIT_EXPECT_EQ(test, table->entries, 2);
}

static void an_id_goes_stale_with_its_generation(struct kunit *test)
{
	/* The second round crosses the counter's rollover, back to the first one's number. */
	static const u32 generations[] = { 1, U32_MAX };
	struct sr_intern *table = test->priv;

	for (int i = 0; i < ARRAY_SIZE(generations); i++) {
		table->generation = 1;
		intern(test, 3, 7);
		sr_intern_commit(table);
		table->generation = generations[i];
		sr_intern_restart(table);
		KUNIT_EXPECT_NE(test, table->generation, generations[i]);
		intern(test, 3, 7);
		KUNIT_EXPECT_EQ(test, sr_intern_pending_size(table), 32);
	}
}

static void a_full_table_says_so(struct kunit *test)
{
	static const u64 deep[WORDS / 2];
	struct sr_intern *table = test->priv;
	u32 count = 0;

	while (intern(test, count, count))
		count++;
	KUNIT_EXPECT_EQ(test, count, SLOTS / 2);

	sr_intern_restart(table);
	KUNIT_EXPECT_NE(test, sr_intern(table, SR_RECORD_USER_STACK, 0, deep, WORDS / 2, 1), 0);
	KUNIT_EXPECT_EQ(test, sr_intern(table, SR_RECORD_USER_STACK, 1, deep, WORDS / 2, 1), 0);
}

static void an_event_never_mixes_generations(struct kunit *test)
{
	struct sr_context *context = kunit_kzalloc(test, sizeof(*context), GFP_KERNEL);
	void *memory = kunit_kzalloc(test, sr_context_size(SR_DEPTH_MAX, 0), GFP_KERNEL);
	struct sr_event event;

	KUNIT_ASSERT_TRUE(test, context && memory);
	sr_context_init(context, memory, SR_DEPTH_MAX, 0);
	context->kernel.stack.count = SR_DEPTH_MAX;
	context->user.count = SR_DEPTH_MAX;
	while (sr_context_try_intern(context, &event, NULL)) {
		sr_intern_commit(&context->table);
		context->user.frames[0]++;
	}
	sr_context_restart(context);
	KUNIT_EXPECT_TRUE(test, sr_context_try_intern(context, &event, NULL));

	KUNIT_EXPECT_EQ(test, context->table.generation, 2);
	KUNIT_EXPECT_TRUE(test, event.task && event.kernel && event.user);
	KUNIT_EXPECT_EQ(test, sr_intern_pending_size(&context->table),
			3 * sizeof(struct sr_definition) + sizeof(struct sr_task) +
			2 * SR_DEPTH_MAX * sizeof(u64));
}

static void a_recalled_user_stack_survives_a_new_generation(struct kunit *test)
{
	struct sr_context *context = kunit_kzalloc(test, sizeof(*context), GFP_KERNEL);
	struct sr_event event = { };
	struct sr_cursor cursor;
	u64 generation;

	sr_context_init(context, kunit_kzalloc(test, sr_context_size(8, 0), GFP_KERNEL), 8, 0);
	cursor = sr_stack_open(&context->user);
	sr_cursor_push(&cursor, 0x1234);
	sr_stack_close(&context->user, cursor, SR_STACK_EXACT);
	KUNIT_ASSERT_TRUE(test, sr_context_try_intern(context, &event, NULL));
	sr_intern_commit(&context->table);

	/* As the stack cache leaves it: an id, and no frames. */
	context->user.count = 0;
	context->user.frames[0] = 0;
	generation = context->walk.cache.generation;
	sr_context_reintern(context, &event, NULL);
	KUNIT_EXPECT_EQ(test, context->table.slots[event.user - 1].generation,
			context->table.generation);
	KUNIT_EXPECT_EQ(test, context->table.arena[context->table.used - 1], 0x1234);
	KUNIT_EXPECT_NE(test, context->walk.cache.generation, generation);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_stack_is_defined_once),
	KUNIT_CASE(colliding_stacks_keep_their_own_ids),
	KUNIT_CASE(length_type_and_flags_all_tell_stacks_apart),
	KUNIT_CASE(a_dropped_definition_is_sent_again),
	KUNIT_CASE(an_id_goes_stale_with_its_generation),
	KUNIT_CASE(a_full_table_says_so),
	KUNIT_CASE(an_event_never_mixes_generations),
	KUNIT_CASE(a_recalled_user_stack_survives_a_new_generation),
	{ }
};

static struct kunit_suite suite = { .name = "intern", .init = make_table, .test_cases = cases };
kunit_test_suite(suite);
