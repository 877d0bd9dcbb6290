// SPDX-License-Identifier: GPL-2.0-only
#include <linux/log2.h>

#include "context/kernel/cache.h"
#include "context/kernel/x86/rules.h"

/* Where a run's first check is: the return address that follows its frame pointer. */
#define SR_RETURN_OFFSET 8
/* The size of the walk at index 0. It never matches, since a stack begins with a magic number. */
#define SR_NO_WALK 3

static u32 sr_cache_slots(size_t table_bytes)
{
	return roundup_pow_of_two(table_bytes / 512 ?: 1);
}

static u32 sr_cache_room(size_t table_bytes)
{
	return clamp_t(size_t, table_bytes / 16 / sizeof(union sr_cached_walk), SR_NO_WALK,
		       U16_MAX);
}

/* It keeps in proportion to the level's intern table. */
size_t sr_kernel_cache_size(size_t table_bytes)
{
	return L1_CACHE_ALIGN(sr_cache_room(table_bytes) * sizeof(union sr_cached_walk) +
			      2 * sr_cache_slots(table_bytes) * sizeof(u16));
}

void sr_kernel_cache_init(struct sr_kernel_cache *cache, void *zeroed, size_t table_bytes)
{
	*cache = (struct sr_kernel_cache) {
		.walks = zeroed,
		.mask = sr_cache_slots(table_bytes) - 1,
		.used = SR_NO_WALK,
		.room = sr_cache_room(table_bytes),
	};
	cache->by_order = (u16 *)(cache->walks + cache->room);
	cache->walks[2].check.value = 1;
}

/* For when ids or rules go stale. */
void sr_kernel_cache_forget(struct sr_kernel_cache *cache)
{
	if (cache->used > SR_NO_WALK)
		memset(cache->by_order, 0, 2 * (cache->mask + 1) * sizeof(u16));
	cache->used = SR_NO_WALK;
	cache->generation = sr_rules_generation();
}

static void sr_note_check(union sr_cached_walk *check, union sr_cached_walk *run,
			  unsigned long offset, long value)
{
	*check = (union sr_cached_walk) { .check = { value, offset } };
	run->highest = THREAD_SIZE - sizeof(long) - offset;
}

/* Walks once more, and writes the runs of a cached walk from @at on. Returns their end, or NULL. */
static union sr_cached_walk *sr_note_walk(union sr_cached_walk *at,
					  const union sr_cached_walk *limit,
					  const struct sr_origin *origin)
{
	unsigned long top = (unsigned long)task_stack_page(current) + THREAD_SIZE;
	unsigned long base = (unsigned long)origin->frame, ip_from = base + SR_RETURN_OFFSET;
	struct sr_frame frame = {
		.ip = sr_stack_word(ip_from),
		.sp = sr_origin_sp(origin),
		.bp = sr_stack_word(base),
	}, caller;
	unsigned long bp_from = base, cs;
	union sr_cached_walk *run = at++;
	u64 rule;

	/* The way from a function to its hook depends on who else has hooked it. */
	if (origin->is_made)
		sr_note_check(at++, run, offsetof(struct sr_made_frame, size), frame.sp - base);
	for (;; frame = caller, ip_from = frame.sp - 8) {
		/*
		 * This check, and either an end and the next run's bound, or a last check and an
		 * end.
		 */
		if (at + 3 > limit || !(sr_rule_find(sr_rules, frame.ip, &rule) ||
					sr_rule_find_hooked(sr_rules, &frame, &rule)))
			return NULL;
		sr_note_check(at++, run, ip_from - base, frame.ip);
		if (sr_rule_kind(rule) >= SR_RULE_REALIGNED)
			break;
		if (!sr_rule_apply(rule, &frame, top, &caller))
			return NULL;
		if (sr_rule_kind(rule) == SR_RULE_FRAME) {
			*at++ = (union sr_cached_walk) { .check = {
				0, SR_RETURN_OFFSET, bp_from - base + 1
			} };
			run = at++;
			base = frame.bp;
			bp_from = base;
		} else if (sr_rule_bp_slot(rule)) {
			bp_from = caller.sp + sr_rule_bp_slot(rule) * 8;
		}
	}
	if (sr_rule_kind(rule) == SR_RULE_ENTRY) {
		cs = frame.sp + sr_rule_offset(rule) + offsetof(struct pt_regs, cs);
		if (cs + sizeof(long) > top || !(sr_stack_word(cs) & SEGMENT_RPL_MASK) ||
		    sr_stack_word(cs) > S32_MAX)
			return NULL;
		sr_note_check(at++, run, cs - base, sr_stack_word(cs));
	} else if (sr_rule_kind(rule) != SR_RULE_END) {
		return NULL;
	}
	*at++ = (union sr_cached_walk) { .check = { 0, SR_RETURN_OFFSET } };
	return at;
}

void sr_kernel_cache_learn(struct sr_kernel_cache *cache, const struct sr_origin *origin, u32 id,
			   u32 frames)
{
	u16 *guess = sr_kernel_cache_guess(cache, READ_ONCE_NOCHECK(origin->frame[1]));
	u16 *known = &cache->by_order[cache->mask + 1 + (id & cache->mask)];
	/* A head, and for each frame and the dispatcher at most a run of its own. */
	u32 most = 3 * (frames + 3) + 1;
	union sr_cached_walk *end;

	BUILD_BUG_ON(THREAD_SIZE > U16_MAX + 1);
	if (most + SR_NO_WALK > cache->room)
		return;
	if (cache->generation != sr_rules_generation())
		sr_kernel_cache_forget(cache);
	/* If the stack's own cached walk has just failed, the way to the probe has changed. */
	if (cache->walks[*known].head.id != id || *known == *guess) {
		if (cache->used + most > cache->room)
			sr_kernel_cache_forget(cache);
		end = sr_note_walk(cache->walks + cache->used + 1,
				   cache->walks + cache->used + most, origin);
		if (!end)
			return;
		cache->walks[cache->used] = (union sr_cached_walk) { .head = { id, frames } };
		*known = cache->used;
		cache->used = end - cache->walks;
	}
	*guess = *known;
}

const union sr_cached_walk *sr_check_past_hooks(const union sr_cached_walk *at, unsigned long base)
{
	const struct llist_node *hooks = sr_trusted_return_hooks();

	while (at->check.value &&
	       sr_hooked_return_from(&hooks, base + at->check.offset) == at->check.value)
		at = sr_first_failing_check(at, base);
	return at;
}
