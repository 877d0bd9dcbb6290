/* SPDX-License-Identifier: GPL-2.0-only */
/* Moves one CPU's chunks into a history's store. */
#ifndef SR_SESSION_HISTORY_DRAIN_H
#define SR_SESSION_HISTORY_DRAIN_H

#include <linux/hrtimer.h>

#include "context/context.h"
#include "ringbuf/reader.h"
#include "session/history/history.h"

/* What has become of one writer's chunks. */
struct sr_trail {
	u64 lost;			/* of its counter, as far as we have seen it */
	u64 untold;			/* losses that no entry has told of yet */
	bool broken;			/* a push failed, so the rest of @epoch may lack its stacks */
	u32 epoch;
};

/* One ring's reader. */
struct sr_drain {
	struct hrtimer rest;
	u32 run;			/* written by its CPU: batches since a rest, or since a task asked */
	u64 run_ns;

	raw_spinlock_t lock;		/* for all below */
	struct sr_reader reader;
	struct sr_trail trails[SR_LEVELS + 1];
	struct sr_entry *entry;		/* with room for a chunk */
	u64 ns;
};

void sr_drain_init(struct sr_cpu *cpu, unsigned int index, struct sr_entry *entry);
void sr_drain_run(struct sr_cpu *cpu);
void sr_drain_flush(struct sr_cpu *cpu);

#endif
