// SPDX-License-Identifier: GPL-2.0-only
#include <linux/align.h>
#include <linux/cache.h>
#include <linux/log2.h>
#include <linux/sizes.h>

#include "context/stack-cache.h"

static u32 sr_memo_slots(size_t table_bytes)
{
	return roundup_pow_of_two(table_bytes / SZ_1K ?: 1);
}

static u32 sr_checks_per_walk(u32 depth)
{
	return 3 * (depth + 1) + SR_CHECK_GROUP;
}

/* It keeps in proportion to the level's intern table. */
size_t sr_memo_size(u32 depth, size_t table_bytes)
{
	return L1_CACHE_ALIGN(sr_memo_slots(table_bytes) * sizeof(struct sr_memo_slot) + table_bytes / 8 +
			      sr_checks_per_walk(depth) * sizeof(struct sr_check));
}

void sr_memo_init(struct sr_memo *memo, void *zeroed, u32 depth, size_t table_bytes)
{
	*memo = (struct sr_memo) {
		.slots = zeroed,
		.mask = sr_memo_slots(table_bytes) - 1,
		.id_wanted = &memo->unwanted,
	};
	memo->checks = (struct sr_check *)(memo->slots + memo->mask + 1);
	memo->last_start = memo->checks + table_bytes / 8 / sizeof(struct sr_check);
	sr_memo_forget(memo);
}

/* The walk began with these registers, and noted at least one check, up to @end. */
void sr_memo_keep(struct sr_memo *memo, unsigned long ip, unsigned long sp, unsigned long bp,
		  u64 token, struct sr_check *end)
{
	struct sr_memo_slot *slot = sr_memo_slot(memo, ip, sp);

	for (; (end - memo->free) % SR_CHECK_GROUP; end++)
		*end = end[-1];
	slot->ip = ip;
	slot->sp = sp;
	slot->bp = bp;
	slot->token = token + memo->era;
	slot->checks = memo->free;
	slot->end = end;
	memo->id_wanted = &slot->id;
	memo->free = end;
	memo->latest[(u32)current->pid % SR_MEMO_THREADS] = slot;
}
