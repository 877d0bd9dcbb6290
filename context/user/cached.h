/* SPDX-License-Identifier: GPL-2.0-only */
/* The usual way to a user stack: confirming one that the stack cache has. */
#ifndef SR_CONTEXT_USER_CACHED_H
#define SR_CONTEXT_USER_CACHED_H

#include "context/user/maps.h"

/*
 * Returns whether @slot was made in this generation, and for this address space. Its page tables
 * are then loaded, as they were for the walk. The task must have an mm.
 */
static __always_inline bool sr_stack_cache_matches(const struct sr_user_walk *walk,
						   const struct sr_stack_cache_slot *slot)
{
	u64 tables = sr_loaded_page_tables();

	/* That may be a call, and whatever was loaded before it would have to be saved. */
	barrier();
	return slot->token == walk->cache.generation + sr_token_of(tables, walk->maps);
}

/*
 * Returns whether @slot can replace a walk at @time, if its ip and its checks hold too. One that
 * may have Python frames is kept with its sp inverted, so that other programs pay for no test.
 */
static __always_inline bool sr_stack_cache_fits(const struct sr_user_walk *walk,
						const struct sr_stack_cache_slot *slot,
						struct pt_regs *regs, u64 time, bool of_python)
{
	return likely((of_python ? ~slot->sp : slot->sp) == user_stack_pointer(regs)) &&
	       likely(slot->bp == frame_pointer(regs) || !slot->bp) &&
	       likely(!SR_HAS_LINK || slot->link == sr_link_register(regs)) &&
	       likely(current->mm) && likely(sr_is_native(regs)) && likely(time < slot->expires) &&
	       likely(sr_stack_cache_matches(walk, slot));
}

/*
 * Finds the *@id of the current task's user stack, if it can. A system call, and an
 * interrupt just after it, share an id: they differ in SR_STACK_EXACT alone.
 * Any context, with preemption off.
 */
static __always_inline bool sr_user_stack_cached(struct sr_user_walk *walk, u64 time,
						 bool of_python, u16 *id)
{
	struct pt_regs *regs = task_pt_regs(current);
	const struct sr_stack_cache_slot *slot = sr_stack_cache_slot(&walk->cache, regs);
	bool same;

	if (unlikely(slot->ip != instruction_pointer(regs)) ||
	    !sr_stack_cache_fits(walk, slot, regs, time, of_python))
		return false;
	/* No fault is served while the preempt count is raised. Some traps leave it alone. */
	if (!IS_ENABLED(CONFIG_PREEMPT_COUNT))
		pagefault_disable();
	else if (unlikely(!preempt_count()))
		return false;
	same = sr_checks_hold(slot->checks, slot->checks + slot->count);
	if (!IS_ENABLED(CONFIG_PREEMPT_COUNT))
		pagefault_enable();
	if (unlikely(!same))
		return false;
	walk->cache.hits++;
	*id = slot->id;
	return true;
}

u16 sr_user_stack_cached_carefully(struct sr_user_walk *walk, u64 time, bool of_python);

#endif
