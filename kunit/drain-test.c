// SPDX-License-Identifier: GPL-2.0-only
#include <kunit/test.h>

#include "history/drain.h"

static u32 count_events(struct kunit *test, const struct sr_record *records, size_t size)
{
	struct sr_chunk *chunk = kunit_kzalloc(test, sizeof(*chunk) + size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, chunk);
	chunk->state = SR_CHUNK_COMPLETE | size;
	memcpy(chunk->data, records, size);
	return sr_count_events(chunk);
}

static void a_record_of_no_size_ends_the_count_of_a_chunk(struct kunit *test)
{
	struct sr_record records[] = {
		{ 1, SR_RECORD_EVENT }, { 1, SR_RECORD_TASK }, { 1, SR_RECORD_EVENT },
	};

	KUNIT_EXPECT_EQ(test, count_events(test, records, sizeof(records)), 2);
	records[1].units = 0;
	KUNIT_EXPECT_EQ(test, count_events(test, records, sizeof(records)), 1);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_record_of_no_size_ends_the_count_of_a_chunk),
	{ }
};

static struct kunit_suite suite = { .name = "drain", .test_cases = cases };

kunit_test_suite(suite);
