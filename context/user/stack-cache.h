/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Spares most events their user walk. A walk depends only on a few registers and
 * on the words that it loads, so it notes those down. If a later event finds all
 * of them the same, it has the same stack, and can take that one's id.
 *
 * A stack cache belongs to one nesting level, and may be used in any context.
 */
#ifndef SR_CONTEXT_USER_STACK_CACHE_H
#define SR_CONTEXT_USER_STACK_CACHE_H

#include <linux/hash.h>
#include <linux/ptrace.h>
#include <linux/sched.h>

/* Where a leaf has its return address in a register, a walk depends on that too. */
#ifdef CONFIG_ARM64
#define SR_HAS_LINK		true
#define sr_link_register(regs)	((regs)->regs[30])
#else
#define SR_HAS_LINK		false
#define sr_link_register(regs)	((void)(regs), 0)
#endif

#define SR_STACK_CACHE_THREADS 32

struct sr_check {
	unsigned long address;
	unsigned long value;
};

struct sr_stack_cache_slot {
	unsigned long ip, sp;
	unsigned long bp;		/* 0 if the walk had no use for it */
	u64 token;			/* the generation, plus sr_space_token() */
	const struct sr_check *checks;
	unsigned long link;
	u64 expires;			/* on the events' clock */
	u32 count; /* of the checks. After them comes one that fails, and has a kernel address. */
	u32 id;
} __aligned(64);

struct sr_stack_cache {
	struct sr_stack_cache_slot *slots;
	u32 mask;
	u64 generation;
	u64 hits;
	u32 *id_wanted;			/* of the slot just filled, or else @unwanted */
	u32 unwanted;
	struct sr_check *checks, *free;
	struct sr_check *last_start;	/* a walk that starts later might not fit */
	/* These are the slots that each thread filled last, by its id. */
	const struct sr_stack_cache_slot *latest[SR_STACK_CACHE_THREADS];
};

size_t sr_stack_cache_size(u32 depth, size_t table_bytes);
void sr_stack_cache_init(struct sr_stack_cache *cache, void *zeroed, u32 depth, size_t table_bytes);
struct sr_stack_cache_slot *sr_stack_cache_keep(struct sr_stack_cache *cache, struct pt_regs *regs,
						unsigned long bp, u64 token, struct sr_check *end);

/* For when ids go stale. */
static inline void sr_stack_cache_forget(struct sr_stack_cache *cache)
{
	cache->generation++;
	cache->free = cache->checks;
}

/*
 * Forked processes share their addresses. Their ids are mostly in a row, and so then are their
 * slots.
 */
static __always_inline struct sr_stack_cache_slot *
sr_stack_cache_slot(const struct sr_stack_cache *cache, struct pt_regs *regs)
{
	u32 key = instruction_pointer(regs) + user_stack_pointer(regs) + sr_link_register(regs);

	return cache->slots + ((hash_32(key, 16) + current->tgid) & cache->mask);
}

/* Where a walk may note up to three checks for each frame, before sr_stack_cache_keep(). */
static __always_inline struct sr_check *sr_stack_cache_open(struct sr_stack_cache *cache)
{
	if (unlikely(cache->free > cache->last_start))
		sr_stack_cache_forget(cache);
	return cache->free;
}

/* After the walk's stack has been interned. */
static __always_inline void sr_stack_cache_set_id(struct sr_stack_cache *cache, u32 id)
{
	*cache->id_wanted = id;
	cache->id_wanted = &cache->unwanted;
}

#endif
