/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The cache spares most events their kernel walk. A walk by rules depends only on the return
 * addresses that it loads, and on a frame pointer wherever a frame's size varies. A *cached walk*
 * lists where those addresses lie. If they are all there again, the stack is the same.
 *
 * Many stacks begin at one tracepoint, but they tend to come in the same order. So the cache tries
 * the walk that matched the last time that this tracepoint followed the previous stack, in the same
 * system call.
 *
 * A cache belongs to one nesting level, and may be used in any context.
 */
#ifndef SR_CONTEXT_KERNEL_CACHE_H
#define SR_CONTEXT_KERNEL_CACHE_H

#include <linux/sched/task_stack.h>
#include <asm/syscall.h>

#include "context/kernel/unwind.h"
#include "context/local.h"

/*
 * A cached walk is a head followed by runs. A run is a bound, some checks and an end. Its offsets
 * count from a frame pointer: the probe's for the first run, and then the one that each end names.
 */
union sr_cached_walk {
	struct { u16 id, frames; } head;
	u64 highest;	/* the run reads within the stack if its frame pointer is below this */
	struct {
		s32 value;	/* such as a kernel address, which is negative; 0 in an end */
		u16 offset;
		u16 next;	/* in an end: the offset of the next frame pointer plus one, or 0 */
	} check;
};

struct sr_kernel_cache {
	union sr_cached_walk *walks;	/* index 0 stands for none, and never matches */
	u16 *by_order;			/* indexes into those; as many follow that go by id */
	u64 hits, frames;		/* the stacks that it has given, and their frames */
	u32 mask;
	u32 generation;			/* sr_rules_generation() when it was last emptied */
	u16 last;			/* the id of the last stack that was found by rules */
	u16 used, room;
};

#define sr_rules_generation() ((u32)raw_cpu_read(sr_local.rules_generation.counter))

#ifdef CONFIG_UNWINDER_ORC
size_t sr_kernel_cache_size(size_t table_bytes);
void sr_kernel_cache_init(struct sr_kernel_cache *cache, void *zeroed, size_t table_bytes);
void sr_kernel_cache_forget(struct sr_kernel_cache *cache);
#else
static inline size_t sr_kernel_cache_size(size_t table_bytes) { return 0; }
static inline void sr_kernel_cache_init(struct sr_kernel_cache *cache, void *zeroed,
					size_t table_bytes) { }
static inline void sr_kernel_cache_forget(struct sr_kernel_cache *cache) { }
#endif
/* Caches a walk from @origin that used rules alone. Its stack has the committed @id. */
void sr_kernel_cache_learn(struct sr_kernel_cache *cache, const struct sr_origin *origin, u32 id,
			   u32 frames);
/* Goes on from a check that has failed, for as long as it was only a return hook that made it. */
const union sr_cached_walk *sr_check_past_hooks(const union sr_cached_walk *at, unsigned long base);

static __always_inline u16 *sr_kernel_cache_guess(const struct sr_kernel_cache *cache,
						  unsigned long ip)
{
	u32 call = syscall_get_nr(current, task_pt_regs(current));

	return &cache->by_order[((u32)ip + cache->last * 0x9e37 + call * 9) & cache->mask];
}

#define SR_CHECK_RUN					\
	"2:	add $8, %[at]\n"			\
	"	movzwl 4(%[at]), %k[offset]\n"		\
	"	movslq (%[at]), %[value]\n"		\
	"	cmp %[value], (%[base], %[offset])\n"	\
	"	je 2b\n"

/* Returns the first check after @at that fails. Each run ends in one that always fails. */
static __always_inline const union sr_cached_walk *
sr_first_failing_check(const union sr_cached_walk *at, unsigned long base)
{
#ifdef CONFIG_X86_64
	unsigned long offset, value;

	asm volatile(SR_CHECK_RUN
		     : [at] "+&r" (at), [offset] "=&r" (offset), [value] "=&r" (value)
		     : [base] "r" (base) : "cc", "memory");
#endif
	return at;
}

/* Says whether all runs from @at on hold. It is assembly so that it stays in one straight line. */
static __always_inline bool sr_runs_hold(const union sr_cached_walk *at, unsigned long base,
					 unsigned long bottom)
{
	bool holds = false;
#ifdef CONFIG_X86_64
	unsigned long offset, value;

	asm volatile("1:	mov %[base], %[value]\n"
		     "	sub %[bottom], %[value]\n"
		     "	cmp (%[at]), %[value]\n"
		     "	ja 3f\n"
		     SR_CHECK_RUN
		     "	test %[value], %[value]\n"
		     "	jnz 3f\n"
		     "	movzwl 6(%[at]), %k[offset]\n"
		     "	test %[offset], %[offset]\n"
		     "	jz 3f\n"
		     "	mov -1(%[base], %[offset]), %[base]\n"
		     "	add $8, %[at]\n"
		     "	jmp 1b\n"
		     "3:\n"
		     : [at] "+&r" (at), [base] "+&r" (base), [offset] "=&r" (offset),
		       [value] "=&r" (value), "=@ccz" (holds)
		     : [bottom] "r" (bottom) : "memory");
#endif
	return holds;
}

/* The same, for a stack on which return hooks have taken some of the addresses. */
static __always_inline bool sr_runs_hold_past_hooks(const union sr_cached_walk *at,
						    unsigned long base, unsigned long bottom)
{
	while (likely(base - bottom <= at->highest)) {
		at = sr_first_failing_check(at, base);
		if (at->check.value)
			at = sr_check_past_hooks(at, base);
		if (at->check.value || !at->check.next)
			return !at->check.value;
		base = READ_ONCE_NOCHECK(*(unsigned long *)(base + at++->check.next - 1));
	}
	return false;
}

/* Finds the *@id of the stack from @origin, if it can. */
static __always_inline bool sr_kernel_cache_find(struct sr_kernel_cache *cache,
						 const struct sr_origin *origin, bool past_hooks,
						 u16 *id)
{
	unsigned long bottom = (unsigned long)task_stack_page(current);
	unsigned long base = (unsigned long)origin->frame;
	const union sr_cached_walk *head;

	if (!IS_ENABLED(CONFIG_UNWINDER_ORC) ||
	    unlikely(cache->generation != sr_rules_generation()))
		return false;
	head = cache->walks + *sr_kernel_cache_guess(cache, origin->ip);
	if (unlikely(past_hooks ? !sr_runs_hold_past_hooks(head + 1, base, bottom) :
		     !sr_runs_hold(head + 1, base, bottom)))
		return false;
	*id = head->head.id;
	cache->last = *id;
	cache->hits++;
	cache->frames += head->head.frames;
	return true;
}

#endif
