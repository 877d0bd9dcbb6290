/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Spares most events their kernel walk. A walk by rules depends only on the return addresses
 * that it loads, and on a frame pointer wherever a frame's size varies. So a stack's *proof*
 * lists where those addresses lie. If they are all there again, so is the stack, and it has its id.
 *
 * Many stacks begin at one tracepoint, but they tend to come in the same order. So the proof
 * that is tried is the one that held the last time that this tracepoint followed the last stack.
 *
 * A cache belongs to one nesting level, and may be used in any context.
 */
#ifndef SR_CONTEXT_KERNEL_CACHE_H
#define SR_CONTEXT_KERNEL_CACHE_H

#include <linux/sched/task_stack.h>

/*
 * A proof is a head, and then runs. A run is its bound, its checks, and an end. Its offsets count
 * from a frame pointer: the probe's for the first, and for the next the one that its end names.
 */
union sr_proof {
	struct { u16 id, frames; } head;
	u64 highest;			/* that its frame pointer may be in the stack, for all that the run reads */
	struct {
		s32 value;		/* a kernel address is negative. An end has 0, which no first check does. */
		u16 offset;
		u16 next;		/* of an end: one more than the offset of the next frame pointer, or 0 */
	} check;
};

struct sr_kernel_cache {
	union sr_proof *proofs;		/* the first is none, and is never used */
	u16 *by_order, *by_id;		/* indexes into those */
	u32 mask;
	u32 last;			/* the id of the last stack that could have a proof */
	u32 era;			/* sr_rules_era when it was last emptied */
	u32 used, room;
};

/* Goes up whenever rules are forgotten. */
extern atomic_t sr_rules_era;

#ifdef CONFIG_UNWINDER_ORC
size_t sr_kernel_cache_size(size_t table_bytes);
void sr_kernel_cache_init(struct sr_kernel_cache *cache, void *zeroed, size_t table_bytes);
void sr_kernel_cache_forget(struct sr_kernel_cache *cache);
#else
static inline size_t sr_kernel_cache_size(size_t table_bytes) { return 0; }
static inline void sr_kernel_cache_init(struct sr_kernel_cache *cache, void *zeroed, size_t table_bytes) { }
static inline void sr_kernel_cache_forget(struct sr_kernel_cache *cache) { }
#endif
/* After a walk by rules alone from @frame, whose stack has the committed @id. */
void sr_kernel_cache_learn(struct sr_kernel_cache *cache, const unsigned long *frame, u32 id, u32 frames);

static __always_inline u16 *sr_kernel_cache_guess(const struct sr_kernel_cache *cache, unsigned long ip)
{
	return &cache->by_order[((u32)ip + cache->last * 0x9e37) & cache->mask];
}

/* Of those after @at. Every run ends in one. */
static __always_inline const union sr_proof *sr_first_failing_check(const union sr_proof *at, unsigned long base)
{
#ifdef CONFIG_X86_64
	unsigned long offset, value;

	asm volatile("1:	add $8, %[at]\n"
		     "	movzwl 4(%[at]), %k[offset]\n"
		     "	movslq (%[at]), %[value]\n"
		     "	cmp %[value], (%[base], %[offset])\n"
		     "	je 1b\n"
		     : [at] "+&r" (at), [offset] "=&r" (offset), [value] "=&r" (value) : [base] "r" (base) : "cc", "memory");
#endif
	return at;
}

/* Does a *@proof hold for the stack from the probe's @frame, which returns to @ip? @cache->last is then its id. */
static __always_inline bool sr_kernel_cache_find(struct sr_kernel_cache *cache, const unsigned long *frame,
						 unsigned long ip, const union sr_proof **proof)
{
	const union sr_proof *head = cache->proofs + *sr_kernel_cache_guess(cache, ip), *at = head + 1;
	unsigned long bottom = (unsigned long)task_stack_page(current), base = (unsigned long)frame;

	if (unlikely(cache->era != atomic_read(&sr_rules_era)))
		return false;
	while (likely(base - bottom <= at->highest)) {
		at = sr_first_failing_check(at, base);
		if (unlikely(at->check.value))
			break;
		if (!at->check.next) {
			cache->last = head->head.id;
			*proof = head;
			return true;
		}
		base = READ_ONCE_NOCHECK(*(unsigned long *)(base + at++->check.next - 1));
	}
	return false;
}

#endif
