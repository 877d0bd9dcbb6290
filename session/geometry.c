// SPDX-License-Identifier: GPL-2.0-only
#include <linux/log2.h>
#include <linux/sizes.h>

#include "session/cpu.h"
#include "session/geometry.h"

#define SR_CPU_BUDGET_MIN	SZ_1M
#define SR_CPU_BUDGET_MAX	SZ_8M
#define SR_MACHINE_BUDGET_MIN	SZ_256M
#define SR_MEMORY_PER_BUDGET	256
/* The tables are never smaller than this budget makes them, since each miss costs a walk. */
#define SR_TABLES_BUDGET_MIN	SZ_4M
#define SR_CHUNKS_PREFERRED	256
#define SR_HISTORY_RING		SZ_1M	/* it is drained at once, unless interrupts are off */
#define SR_HISTORY_WAKE_MAX	24U
#define SR_HISTORY_RULES_MAX	SZ_64M
#define SR_MAPS_SLOTS_PER_CPU	8192	/* room for about 2,000 processes */
#define SR_MAPS_SLOTS_MAX	65536

/* Returns the flags without those for user stacks, if there are to be none. */
u32 sr_config_flags(const struct sr_config *config)
{
	if (config->flags & SR_CONFIG_USER_STACKS)
		return config->flags;
	return config->flags & ~SR_CONFIG_BEYOND_FP;
}

static bool sr_is_within(u64 value, u64 least, u64 most)
{
	return !value || (value >= least && value <= most);
}

/*
 * What waits in the rings is stored late, under an old epoch, and so shortens
 * the history when the floor rises. Keep it to a sixteenth of the limit.
 */
static void sr_geometry_for_history(struct sr_geometry *geometry, u64 size, u64 limit, u32 cpus)
{
	geometry->chunk_size = max_t(u64, limit < SZ_1M ? SZ_1K : SZ_4K, size / SR_CHUNKS_MAX);
	geometry->chunks = size / geometry->chunk_size;
	geometry->wake_at = clamp_t(u64, limit / 16 / cpus / geometry->chunk_size, 2,
				    min(geometry->chunks / 4, SR_HISTORY_WAKE_MAX));
	/*
	 * The stage holds all the chunks that a wakeup finds, the one being written, and one more.
	 */
	geometry->stage_size = clamp_t(u64, limit / 16 / geometry->chunk_size,
				       1, geometry->wake_at + 2) *
			       (sizeof(struct sr_entry) + geometry->chunk_size);
}

static size_t sr_cpu_budget(u32 cpus, u64 memory)
{
	u64 total = max_t(u64, memory / SR_MEMORY_PER_BUDGET, SR_MACHINE_BUDGET_MIN);

	return rounddown_pow_of_two(clamp_t(u64, total / cpus, SR_CPU_BUDGET_MIN,
					    SR_CPU_BUDGET_MAX));
}

/* @memory is the machine's, in bytes. */
int sr_geometry_init(struct sr_geometry *geometry, const struct sr_config *config, u32 cpus,
		     u64 memory)
{
	size_t budget = sr_cpu_budget(cpus, memory);
	u64 size = config->history ? min_t(u64, budget / 2, SR_HISTORY_RING) : budget / 2;

	if (!sr_is_within(config->ring_size, SR_RING_SIZE_MIN, SR_RING_SIZE_MAX) ||
	    !sr_is_within(config->max_depth, 1, SR_DEPTH_MAX) ||
	    !sr_is_within(config->history, SR_HISTORY_MIN, SR_HISTORY_MAX) ||
	    !sr_is_within(config->interval, SR_INTERVAL_MIN, SR_INTERVAL_DEFAULT) ||
	    !sr_is_within(config->max_age, SR_AGE_MIN, SR_AGE_MAX))
		return -ERANGE;

	geometry->flags = sr_config_flags(config);
	/* With no rules, every event brings a copy of several KiB. */
	if ((geometry->flags & SR_CONFIG_BEYOND_FP) == SR_CONFIG_USER_COPIES && !config->history)
		size *= 8;
	size = roundup_pow_of_two(config->ring_size ?: size);
	geometry->chunk_size = clamp_t(u64, size / SR_CHUNKS_PREFERRED, SZ_4K, SR_CHUNK_SIZE_MAX);
	geometry->chunks = size / geometry->chunk_size;
	geometry->wake_at = geometry->chunks / 4;
	geometry->stage_size = 0;
	if (config->history)
		sr_geometry_for_history(geometry, size, config->history, cpus);
	geometry->depth = config->max_depth ?: SR_DEPTH_DEFAULT;
	geometry->budget = budget;
	geometry->cpus = cpus;
	geometry->maps_slots = min_t(u32, rounddown_pow_of_two(cpus) * SR_MAPS_SLOTS_PER_CPU,
				     SR_MAPS_SLOTS_MAX);
	/* A history has no copies to learn from, and so is given the rules of whole files. */
	geometry->rules_memory = clamp_t(u64, config->history, SR_RULES_MEMORY,
					 SR_HISTORY_RULES_MAX);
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
	static const u8 shares[SR_LEVELS] = { 56, 4, 1, 1 };

	return max_t(size_t, geometry->budget, SR_TABLES_BUDGET_MIN) / 256 * shares[level];
}

/* The bytes of a level's totals. They leave all at once, so the ring must have room to spare. */
size_t sr_geometry_totals_room(const struct sr_geometry *geometry, u32 level)
{
	if (!(geometry->flags & SR_CONFIG_AGGREGATE))
		return 0;
	return min_t(size_t, sr_geometry_table_size(geometry, level) / 8,
		     (size_t)geometry->chunks * geometry->chunk_size / 4);
}

size_t sr_geometry_private_size(const struct sr_geometry *geometry)
{
	size_t size = sizeof(struct sr_cpu);

	if (geometry->flags & SR_CONFIG_USER_RULES)
		size += sr_replayer_size();
	if (geometry->flags & SR_CONFIG_USER_COPIES)
		size += SR_COPY_ROOM;
	for (u32 level = 0; level < SR_LEVELS; level++) {
		size_t table = sr_geometry_table_size(geometry, level);

		size += sr_context_size(geometry->depth, table) +
			sr_totals_size(sr_geometry_totals_room(geometry, level));
		if (geometry->flags & SR_CONFIG_USER_RULES)
			size += sr_python_size(geometry->depth, table);
	}
	return PAGE_ALIGN(size);
}

size_t sr_geometry_cpu_size(const struct sr_geometry *geometry)
{
	size_t size = sr_geometry_map_size(geometry) + sr_geometry_private_size(geometry) +
		      PAGE_ALIGN(geometry->stage_size);

	if (geometry->flags & SR_CONFIG_USER_RULES)
		size += sr_maps_size(geometry->maps_slots) / geometry->cpus;
	return size;
}
