/* SPDX-License-Identifier: GPL-2.0-only */
/* The totals that one writer had added up and not yet sent, when its machine stopped. */
#ifndef HISTORY_DUMP_TOTALS_H
#define HISTORY_DUMP_TOTALS_H

#include "tools/history/dump/dump.h"

/* All zeroes has none. */
struct dead_totals {
	uint8_t *bytes;			/* for free() */
	size_t size, done;
	uint8_t *leaving;		/* one that was being sent */
	uint64_t time;
	uint32_t generation, epoch;
};

void dead_totals_read(struct dead_totals *totals, struct dump *dump, uint64_t cpu, uint32_t writer);
/* Forgets a total that was being sent, if it has reached @chunk. */
void dead_totals_skip_sent(struct dead_totals *totals, const struct sr_chunk *chunk);
/* Makes the next total into a chunk of writer 0. Fails at the end, or at damage. */
bool dead_totals_next(struct dead_totals *totals, struct sr_chunk *chunk, size_t chunk_size);

#endif
