/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A session's cache of where processes have their code, shared by all CPUs.
 *
 * A mapping stays until its address space's *stamp* changes, and is then looked up
 * again. The cache can still be out of date, since the lock that a look-up needs is only
 * ever tried. A stack's witness is how the reader finds that out.
 */
#ifndef SR_CONTEXT_USER_MAPS_H
#define SR_CONTEXT_USER_MAPS_H

#include <linux/hash.h>
#include <linux/jiffies.h>
#include <linux/mm_types.h>
#include <linux/sched.h>

#include "abi/python.h"
#include "context/user/uaccess.h"

#define SR_MAPS_GENERATIONS	8192
#define SR_MAPS_PROBES		8
/* Mappings expire every 8 to 16 seconds. */
#define SR_MAPS_EXPIRY_SHIFT	order_base_2(8 * HZ)
#define SR_STAMP_SIZE_BITS	20

/* An address in it is at the place address + @bias, or at place 0 if @bias is. */
struct sr_mapping {
	unsigned long start;
	unsigned long size;
	u64 bias;
};

/*
 * Any CPU may write a slot at any time, with no lock. A reader that catches one half
 * written finds that the words do not add up to @seal, as with another owner's.
 */
struct sr_maps_slot {
	u64 start;	/* and, below a page, when it was written; see sr_maps_clock() */
	u64 bias;
	u64 extent;	/* pages << 32 | stamp */
	u64 seal;	/* the sum of those three and the owner's key */
};

struct sr_maps {
	u8 generations[SR_MAPS_GENERATIONS];	/* by process id; anyone may add one */
	u32 mask;
	u32 python_count;			/* see python/interpreter.c */
	struct sr_python pythons[SR_PYTHONS_MAX];
	struct sr_maps_slot slots[] ____cacheline_aligned;
};

/* An address space at one moment. */
struct sr_space {
	u64 key;	/* never used twice */
	u32 stamp;	/* an epoch, above the pages of code */
	pid_t tgid;
};

/*
 * The amount of code tells of nearly every change at once. For a library that takes the
 * place of one as large there is the epoch: sr_maps_forget() moves it on, and so does
 * time, at a different moment for each address space. Any context.
 */
static __always_inline struct sr_space sr_space_of(const struct sr_maps *maps,
						   const struct mm_struct *mm, pid_t tgid)
{
	u64 key = sr_mm_id(mm) * GOLDEN_RATIO_64;
	u32 epoch = READ_ONCE(maps->generations[(u32)tgid % SR_MAPS_GENERATIONS]) +
		    ((jiffies + key) >> SR_MAPS_EXPIRY_SHIFT);

	return (struct sr_space) {
		.key = key,
		.stamp = (epoch << SR_STAMP_SIZE_BITS) + READ_ONCE(mm->exec_vm),
		.tgid = tgid,
	};
}

/*
 * Returns one word that stands for the current task's program, its loaded page @tables, and
 * what sr_maps_forget() has been told. It does not read the mm_struct, which a process's other
 * threads write as they map memory. @maps may be NULL.
 */
static __always_inline u64 sr_token_of(u64 tables, const struct sr_maps *maps)
{
	const struct task_struct *task = current;
	u64 token = tables + task->self_exec_id + ((u64)task->tgid << 42);

	if (likely(maps))
		token += READ_ONCE(maps->generations[(u32)task->tgid % SR_MAPS_GENERATIONS]);
	return token * GOLDEN_RATIO_64;
}

#define sr_space_token(maps) sr_token_of(sr_loaded_page_tables(), maps)

/* Returns how many nanoseconds there are until time changes its stamp. */
static inline u64 sr_space_lifetime(const struct mm_struct *mm)
{
	unsigned long period = BIT(SR_MAPS_EXPIRY_SHIFT);

	return (period - ((jiffies + sr_mm_id(mm) * GOLDEN_RATIO_64) & (period - 1))) * TICK_NSEC;
}

/*
 * The slots that may hold an address's mapping, each shared with fewer addresses than the
 * last. A process's first few mappings need one slot each whatever their size, and
 * any number more find room further on.
 */
static __always_inline struct sr_maps_slot *sr_maps_slot(struct sr_maps *maps, u64 key,
							 unsigned long address, u32 probe)
{
	static const u8 shifts[SR_MAPS_PROBES] = { 32, 32, 26, 24, 21, 16, 12, 12 };
	/* Not an index: UBSAN's check of that is a call, and user memory may be open. */
	const u8 *shift = shifts + probe;
	u64 region = (address >> *shift) * SR_MAPS_PROBES + probe;

	return maps->slots + (hash_64(key + region, 32) & maps->mask);
}

/* Finds the slot of @key that holds @address, and its *@stamp; or NULL. Any context. */
static __always_inline struct sr_maps_slot *sr_maps_find(struct sr_maps *maps, u64 key,
							 unsigned long address,
							 struct sr_mapping *found, u32 *stamp)
{
	for (u32 probe = 0; probe < SR_MAPS_PROBES; probe++) {
		struct sr_maps_slot *slot = sr_maps_slot(maps, key, address, probe);
		u64 start = READ_ONCE(slot->start), extent = READ_ONCE(slot->extent);

		found->start = start & PAGE_MASK;
		found->size = extent >> 32 << PAGE_SHIFT;
		if (address - found->start >= found->size)
			continue;
		found->bias = READ_ONCE(slot->bias);
		*stamp = extent;
		if (READ_ONCE(slot->seal) == key + start + found->bias + extent)
			return slot;
	}
	return NULL;
}

static __always_inline bool sr_mapping_has(const struct sr_mapping *mapping, unsigned long address)
{
	return address - mapping->start < mapping->size;
}

static __always_inline u64 sr_mapping_place(const struct sr_mapping *mapping, unsigned long address)
{
	return mapping->bias ? address + mapping->bias : 0;
}

bool sr_describe_vma(struct vm_area_struct *vma, struct sr_mapping *mapping);
void sr_maps_store(struct sr_maps *maps, u64 key, u32 stamp, unsigned long address,
		   const struct sr_mapping *mapping);
bool sr_maps_refresh(struct sr_maps *maps, struct mm_struct *mm, const struct sr_space *space,
		     unsigned long address, struct sr_mapping *found);
void sr_maps_next_generation(struct sr_maps *maps, pid_t tgid);

#endif
