/* SPDX-License-Identifier: GPL-2.0-only */
/* The usual way to a user stack: confirming one that the stack cache has. */
#ifndef SR_CONTEXT_X86_STACK_CACHE_H
#define SR_CONTEXT_X86_STACK_CACHE_H

#include "context/x86/maps.h"
#include "context/x86/uaccess.h"

#define SR_CHECK(index)								\
	"	mov " #index "*16(%[at]), %[word]\n"				\
	"1:	mov (%[word]), %[word]\n"					\
	"	cmp " #index "*16+8(%[at]), %[word]\n"				\
	"	jne 3f\n"							\
	_ASM_EXTABLE(1b, 3f)

/* The addresses are ours, and were masked into user space. A fault is a mismatch. */
static __always_inline bool sr_checks_hold(const struct sr_check *at, const struct sr_check *end)
{
	unsigned long word;

	static_assert(sizeof(*at) == 16 && SR_CHECK_GROUP == 4);
	__uaccess_begin();
	asm volatile("2:\n" SR_CHECK(0) SR_CHECK(1) SR_CHECK(2) SR_CHECK(3)
		     "	add $64, %[at]\n"
		     "	cmp %[at], %[end]\n"
		     "	jne 2b\n"
		     "3:\n"
		     : [at] "+&r" (at), [word] "=&r" (word) : [end] "r" (end) : "cc", "memory");
	__uaccess_end();
	return at == end;
}

/* A walk by rules also depends on the mappings. */
static __always_inline u64 sr_space_token(struct sr_space space)
{
	return space.key + ((u64)space.stamp << 32);
}

/* That of a slot which holds for @mm now. */
static __always_inline u64 sr_stack_cache_token(const struct sr_user_walk *walk, const struct mm_struct *mm)
{
	return walk->cache.era + (walk->maps ? sr_space_token(sr_space_of(walk->maps, mm, current->tgid)) : 0);
}

/*
 * Finds the *@id of the current task's user stack, if it can. A system call, and an
 * interrupt just after it, share an id: they differ in SR_STACK_EXACT alone.
 * Any context, with preemption off.
 */
static __always_inline bool sr_user_stack_cached(struct sr_user_walk *walk, u16 *id)
{
	const struct pt_regs *regs = task_pt_regs(current);
	const struct sr_stack_cache_slot *slot = sr_stack_cache_slot(&walk->cache, regs->ip, regs->sp);
	const struct mm_struct *mm = current->mm;
	bool same;

	if (slot->ip != regs->ip || slot->sp != regs->sp || (slot->bp && slot->bp != regs->bp) ||
	    unlikely(!mm || (u16)regs->cs != __USER_CS) ||
	    slot->token != sr_stack_cache_token(walk, mm) || !sr_walk_begin())
		return false;
	same = sr_checks_hold(slot->checks, slot->end);
	sr_walker_leave();
	if (!same)
		return false;
	walk->cache.hits++;
	*id = slot->id;
	return true;
}

#endif
