/* SPDX-License-Identifier: GPL-2.0-only */
/* Looking up a mapping that the cache lacks, from a context that cannot wait for the lock. */
#ifndef SR_CONTEXT_USER_LOOKUP_H
#define SR_CONTEXT_USER_LOOKUP_H

#include <linux/irq_work.h>
#include <linux/workqueue.h>

#include "context/python/interpreter.h"
#include "context/user/maps.h"

/* Each CPU has one. It belongs to the user walk that is under way there, in any context. */
struct sr_lookup {
	struct sr_maps *maps;
	struct sr_space space;		/* the current one, from the start of the walk */
	struct sr_mapping found;	/* by sr_lookup_slowly() */
	bool locked;			/* the walk holds the current mm's lock */
	bool fruitful;			/* its last look-up cached a mapping */
	bool doubtful;			/* the walk has used a mapping with an old stamp */
	u8 doubts;			/* counts those, and wraps */

	/* The irq_works that one address space has caused in a row, within one tick. */
	u64 pacing_key;
	unsigned long tick;
	u32 interrupts;

	struct irq_work release;
	struct mm_struct *to_release;

	/* The walk fills these while @mm is NULL, and the worker owns them until it is again. */
	struct {
		struct mm_struct *mm;
		unsigned long address;	/* SR_NO_PAGE stands for its interpreter */
		pid_t tgid;
		struct irq_work kick;
		struct work_struct work;
	} later;
};

void sr_lookup_init(struct sr_lookup *zeroed, struct sr_maps *maps);
void sr_lookup_destroy(struct sr_lookup *lookup);
bool sr_lookup_slowly(struct sr_lookup *lookup, unsigned long address);
bool sr_lookup_interpreter(struct sr_lookup *lookup, struct sr_interpreter *interpreter);
void sr_lookup_unlock(struct sr_lookup *lookup);

#endif
