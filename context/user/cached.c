// SPDX-License-Identifier: GPL-2.0-only
/* Confirming a cached stack that has hidden pages; see hidden.h. */
#include "context/user/unwind.h"

/*
 * For when sr_user_stack_cached() has failed. That would fault on a hidden page at every event, so
 * a slot that has one is left with its ip inverted, and only this function finds it. Returns the
 * id, or 0.
 */
u16 sr_user_stack_cached_carefully(struct sr_user_walk *walk, u64 time, bool of_python)
{
	struct pt_regs *regs = task_pt_regs(current);
	struct sr_stack_cache_slot *slot = sr_stack_cache_slot(&walk->cache, regs);
	unsigned long ip = instruction_pointer(regs);
	const struct sr_check *at, *end;

	if ((slot->ip != ip && slot->ip != ~ip) ||
	    !sr_stack_cache_fits(walk, slot, regs, time, of_python) || !sr_walk_begin())
		return 0;
	at = slot->checks;
	end = at + slot->count;
	sr_user_open();
	while (at != end && sr_peek(at->address, SR_ACCESS(true)) == at->value)
		at++;
	sr_user_shut();
	slot->ip = sr_has_met_hidden_page() ? ~ip : ip;
	sr_walker_leave();
	if (at != end)
		return 0;
	walk->cache.hits++;
	return slot->id;
}
