// SPDX-License-Identifier: GPL-2.0-only
#include <linux/align.h>
#include <linux/cache.h>
#include <linux/log2.h>
#include <linux/sizes.h>

#include "context/user/stack-cache.h"

static u32 sr_stack_cache_slots(size_t table_bytes)
{
	return roundup_pow_of_two(table_bytes / SZ_1K ?: 1);
}

static u32 sr_checks_per_walk(u32 depth)
{
	return 3 * (depth + 1) + 1;
}

/* It keeps in proportion to the level's intern table. */
size_t sr_stack_cache_size(u32 depth, size_t table_bytes)
{
	return L1_CACHE_ALIGN(sr_stack_cache_slots(table_bytes) *
			      sizeof(struct sr_stack_cache_slot) + table_bytes / 8 +
			      sr_checks_per_walk(depth) * sizeof(struct sr_check));
}

void sr_stack_cache_init(struct sr_stack_cache *cache, void *zeroed, u32 depth, size_t table_bytes)
{
	*cache = (struct sr_stack_cache) {
		.slots = zeroed,
		.mask = sr_stack_cache_slots(table_bytes) - 1,
		.id_wanted = &cache->unwanted,
	};
	cache->checks = (struct sr_check *)(cache->slots + cache->mask + 1);
	cache->last_start = cache->checks + table_bytes / 8 / sizeof(struct sr_check);
	sr_stack_cache_forget(cache);
}

/* The walk began with these registers, and noted at least one check, up to @end. */
struct sr_stack_cache_slot *sr_stack_cache_keep(struct sr_stack_cache *cache, struct pt_regs *regs,
						unsigned long bp, u64 token, struct sr_check *end)
{
	struct sr_stack_cache_slot *slot = sr_stack_cache_slot(cache, regs);

	*end = (struct sr_check) { .address = (unsigned long)end };
	slot->expires = U64_MAX;
	slot->ip = instruction_pointer(regs);
	slot->sp = user_stack_pointer(regs);
	slot->link = sr_link_register(regs);
	slot->bp = bp;
	slot->token = token + cache->generation;
	slot->checks = cache->free;
	slot->count = end - cache->free;
	cache->id_wanted = &slot->id;
	/* Checks that begin a cache line take fewer of them. */
	cache->free = PTR_ALIGN(end + 1, 64);
	cache->latest[(u32)current->pid % SR_STACK_CACHE_THREADS] = slot;
	return slot;
}
