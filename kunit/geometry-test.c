// SPDX-License-Identifier: GPL-2.0-only
#include <kunit/test.h>
#include <linux/sizes.h>

#include "session/geometry.h"

static void a_default_session_keeps_to_its_memory_limits(struct kunit *test)
{
	const struct sr_config config = { .flags = SR_CONFIG_USER_STACKS | SR_CONFIG_BEYOND_FP };
	struct sr_geometry geometry;

	for (u32 cpus = 1; cpus <= 1024; cpus++) {
		KUNIT_ASSERT_EQ(test, sr_geometry_init(&geometry, &config, cpus), 0);
		KUNIT_ASSERT_LE(test, sr_geometry_cpu_size(&geometry), SZ_8M);
		KUNIT_ASSERT_LE_MSG(test, cpus * sr_geometry_cpu_size(&geometry), SZ_256M, "%u",
				    cpus);
	}
}

static void every_ring_size_gives_a_legal_ring(struct kunit *test)
{
	struct sr_geometry geometry;

	for (u64 size = SR_RING_SIZE_MIN; size <= SR_RING_SIZE_MAX; size += size / 3) {
		const struct sr_config config = { .ring_size = size };

		KUNIT_ASSERT_EQ(test, sr_geometry_init(&geometry, &config, 2), 0);
		KUNIT_EXPECT_EQ(test, (u64)geometry.chunks * geometry.chunk_size,
				roundup_pow_of_two(size));
		KUNIT_EXPECT_GE(test, geometry.chunks, SR_CHUNKS_MIN);
		KUNIT_EXPECT_LE(test, geometry.chunks, SR_CHUNKS_MAX);
		KUNIT_EXPECT_LE(test, geometry.chunk_size, SR_CHUNK_SIZE_MAX);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_default_session_keeps_to_its_memory_limits),
	KUNIT_CASE(every_ring_size_gives_a_legal_ring),
	{ }
};

static struct kunit_suite suite = { .name = "geometry", .test_cases = cases };
kunit_test_suite(suite);
