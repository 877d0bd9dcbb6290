/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gives a trace one total for each key and second. The kernel sends more: a key's first event, then
 * the rest, and each event whose stack had to be copied.
 */
#ifndef RECORD_TOTALS_H
#define RECORD_TOTALS_H

#include "tools/trace/file.h"

struct total {
	struct sample sample;
	size_t fields_at;		/* in the bytes of its struct totals */
	size_t same_hash;		/* the index of an older one, plus one; or 0 */
};

/* All zeroes holds none. */
struct totals {
	VECTOR(struct total) held;
	VECTOR(uint8_t) bytes;
	struct map by_hash;		/* to an index, plus one */
	uint64_t due;			/* by the samples' time */
	uint64_t last_time;
};

/* Takes any sample, and holds it back if it is a total. */
void totals_add(struct totals *totals, struct trace_writer *writer, const struct sample *sample);
/* Writes those that are held, if they are due by @time. */
void totals_write(struct totals *totals, struct trace_writer *writer, uint64_t time);

#endif
