/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A ring's one reader. A pass is sr_reader_begin(), sr_reader_next() until it
 * returns false, and sr_reader_end(). It never waits for a writer, and it
 * delivers everything published before it began: every pass is a flush.
 */
#ifndef SR_RINGBUF_READER_H
#define SR_RINGBUF_READER_H

#include "ringbuf/ring.h"

struct sr_reader {
	struct sr_ring *ring;
	u32 position;		/* the next to read */
	u32 published;		/* the read position that writers see */
	u32 end;		/* of this pass */
	u64 chunks;
	u64 skipped;
	u64 malformed;
	u64 passes;
};

void sr_reader_init(struct sr_reader *reader, struct sr_ring *ring);
void sr_reader_begin(struct sr_reader *reader);
bool sr_reader_next(struct sr_reader *reader, struct sr_chunk *copy);
void sr_reader_end(struct sr_reader *reader);

/*
 * A writer's losses so far. Read this before a pass, and the pass delivers all
 * that came before them: the load pairs with the store in sr_writer_drop().
 */
static inline u64 sr_reader_lost(const struct sr_reader *reader, u32 writer)
{
	return sr_load(&reader->ring->header->lost[writer]);
}

#endif
