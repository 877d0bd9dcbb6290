// SPDX-License-Identifier: GPL-2.0-only
#include <linux/log2.h>
#include <linux/sizes.h>

#include "session/cpu.h"
#include "session/geometry.h"

#define SR_CPU_BUDGET		SZ_8M
#define SR_MACHINE_BUDGET	SZ_256M
#define SR_CHUNKS_PREFERRED	256

int sr_geometry_init(struct sr_geometry *geometry, const struct sr_config *config, u32 cpus)
{
	size_t budget = rounddown_pow_of_two(clamp_t(size_t, SR_MACHINE_BUDGET / cpus,
						     2 * SR_RING_SIZE_MIN, SR_CPU_BUDGET));
	u64 size = config->ring_size ?: budget / 2;

	if (size < SR_RING_SIZE_MIN || size > SR_RING_SIZE_MAX || config->max_depth > SR_DEPTH_MAX)
		return -ERANGE;

	size = roundup_pow_of_two(size);
	geometry->chunk_size = clamp_t(u64, size / SR_CHUNKS_PREFERRED, SZ_4K, SR_CHUNK_SIZE_MAX);
	geometry->chunks = size / geometry->chunk_size;
	geometry->depth = config->max_depth ?: SR_DEPTH_DEFAULT;
	geometry->budget = budget;
	return 0;
}

/* A page for the header, then the chunks. */
size_t sr_geometry_map_size(const struct sr_geometry *geometry)
{
	return PAGE_SIZE + (size_t)geometry->chunks * geometry->chunk_size;
}

/* Even interrupts use the first level, unless they strike during another event. */
size_t sr_geometry_table_size(const struct sr_geometry *geometry, u32 level)
{
	return geometry->budget / (level ? 64 : 4);
}

size_t sr_geometry_private_size(const struct sr_geometry *geometry)
{
	size_t size = sizeof(struct sr_cpu);

	for (u32 level = 0; level < SR_LEVELS; level++)
		size += sr_context_size(geometry->depth, sr_geometry_table_size(geometry, level));
	return PAGE_ALIGN(size);
}

size_t sr_geometry_cpu_size(const struct sr_geometry *geometry)
{
	return sr_geometry_map_size(geometry) + sr_geometry_private_size(geometry);
}
