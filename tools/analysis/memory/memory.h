/* SPDX-License-Identifier: GPL-2.0-only */
/* What the events of --leaks say of one recording's memory, whichever allocator they are from. */
#ifndef ANALYSIS_MEMORY_MEMORY_H
#define ANALYSIS_MEMORY_MEMORY_H

#include "tools/analysis/input.h"

/* A page's address is its number. The last two hand out addresses alone, and no memory. */
enum allocator { SLAB, PAGES, VMALLOC, PERCPU, VMAP, IOREMAP, ALLOCATORS };

extern const char *const allocator_names[ALLOCATORS];

/* All but the first hold memory with no driver's help, and give it back by themselves. */
enum memory_owner { OWNER_KERNEL, OWNER_CACHE, OWNER_ANONYMOUS, OWNER_TMPFS, OWNERS };

extern const char *const owner_names[OWNERS];

struct memory_change {
	const struct sample *sample;	/* that has its stacks */
	enum allocator allocator;
	bool is_free;
	bool is_deferred;		/* by RCU */
	bool is_inner;			/* another allocator's, which counts it; or ours */
	bool is_doubtful;		/* its stack is too short to tell whether it is that */
	enum memory_owner owner;
	uint64_t address;
	uint64_t bytes, requested;	/* not of a free, but for pages */
};

/* All zeroes to begin with. */
struct memory {
	struct map rules;		/* by format */
	struct map stacks;		/* what each says of its allocation */
	struct map asked;	/* by thread: the calls of vmalloc that have yet to return */
	struct asked *returned;
	uint64_t unfollowed;		/* allocations in bulk whose addresses are not known */
};

/* One event frees the addresses of both VMAP and IOREMAP. */
static inline enum allocator address_space_of(enum allocator allocator)
{
	return allocator == IOREMAP ? VMAP : allocator;
}

/* Dies if the traces have no allocations, or warns if they may lack frees. */
void memory_check(const struct input *input, const char *option);
/* Returns whether @sample is a @change, which is valid until the next call. */
bool memory_feed(struct memory *memory, struct input *input, const struct sample *sample,
		 struct memory_change *change);
void memory_free(struct memory *memory);

#endif
