/* SPDX-License-Identifier: GPL-2.0-only */
/* What the event path keeps for each CPU, over all sessions. It is one cache line. */
#ifndef SR_CONTEXT_LOCAL_H
#define SR_CONTEXT_LOCAL_H

#include <linux/atomic.h>
#include <linux/cache.h>
#include <linux/percpu.h>

struct sr_local {
	u32 guard;			/* the state of the innermost event, or 0; see guard.h */
	u32 depth;			/* how many events hold a level */
	u32 scratch_used;		/* see sources/scratch.h */
	atomic_t rules_generation;	/* any CPU adds one, as kernel rules are forgotten */
	bool is_walking;		/* see user/walker.h */
};

DECLARE_PER_CPU_ALIGNED(struct sr_local, sr_local);

#endif
