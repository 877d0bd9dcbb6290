/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One CPU's memory of where recent processes have their code. It belongs to the
 * user walk that is under way there, in whatever context.
 *
 * It can be out of date, since the address space's lock is only ever tried. A
 * stack's witness is how the reader finds that out.
 */
#ifndef SR_CONTEXT_X86_MAPPINGS_H
#define SR_CONTEXT_X86_MAPPINGS_H

#include <linux/hash.h>
#include <linux/irq_work.h>
#include <linux/jiffies.h>
#include <linux/mm_types.h>

#define SR_SPACES		32
#define SR_SPACE_MAPPINGS	16

/* An address in it is at the place (address + @bias) & @mask. */
struct sr_mapping {
	unsigned long start;
	unsigned long size;
	u64 bias;
	u64 mask;
};

struct sr_space {
	u64 id;			/* of the mm; never used twice */
	u64 stamp;
	u32 added;		/* past SR_SPACE_MAPPINGS, the oldest are replaced */
	struct sr_mapping mappings[SR_SPACE_MAPPINGS];
};

struct sr_mappings {
	bool locked;			/* the walk holds the current mm's lock */
	struct mm_struct *to_release;	/* for @release, while that is busy */
	struct irq_work release;
	unsigned long tick;
	u32 releases;			/* during @tick */
	struct sr_space spaces[SR_SPACES];
};

void sr_mappings_init(struct sr_mappings *zeroed);
void sr_mappings_destroy(struct sr_mappings *mappings);
bool sr_space_renew(struct sr_mappings *mappings, struct sr_space *space, u64 stamp);
const struct sr_mapping *sr_space_add(struct sr_mappings *mappings, struct sr_space *space,
				      unsigned long address);
void sr_mappings_unlock(struct sr_mappings *mappings);

/*
 * Changes when the code in an address space may have. A library that takes the
 * place of one as large leaves exec_vm as it was, and so also every four ticks.
 */
static __always_inline u64 sr_space_stamp(const struct mm_struct *mm)
{
	return (((mm->context.ctx_id * GOLDEN_RATIO_64) ^ (jiffies / 4)) * GOLDEN_RATIO_64 ^
		READ_ONCE(mm->exec_vm)) * GOLDEN_RATIO_64;
}

/* Returns what is known of the current address space, or NULL in the middle of an exec. */
static __always_inline struct sr_space *sr_space_of_current(struct sr_mappings *mappings)
{
	struct sr_space *space = mappings->spaces + current->mm->context.ctx_id % SR_SPACES;
	u64 stamp = sr_space_stamp(current->mm);

	return likely(space->stamp == stamp) || sr_space_renew(mappings, space, stamp) ? space : NULL;
}

static __always_inline bool sr_mapping_has(const struct sr_mapping *mapping, unsigned long address)
{
	return address - mapping->start < mapping->size;
}

static __always_inline u64 sr_mapping_place(const struct sr_mapping *mapping, unsigned long address)
{
	return (address + mapping->bias) & mapping->mask;
}

static __always_inline const struct sr_mapping *sr_space_find(const struct sr_space *space,
							      unsigned long address)
{
	const struct sr_mapping *mapping = space->mappings, *end = mapping + SR_SPACE_MAPPINGS;

	do {
		if (sr_mapping_has(mapping, address))
			return mapping;
	} while (++mapping != end);
	return NULL;
}

#endif
