/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The times in which events may be missing. A gap is told of after its events were lost, and what
 * went on elsewhere meanwhile may be wrong. So it takes a reading of its own to find them.
 */
#ifndef ANALYSIS_GAPS_H
#define ANALYSIS_GAPS_H

#include "tools/analysis/input.h"

/* All zeroes has none. */
struct gaps {
	VECTOR(struct gap) list;
};

/*
 * Returns whether the last sample of @input has one, and adds that unless @gaps is NULL. A call
 * that a kprobe missed is none.
 */
bool gaps_note(struct gaps *gaps, const struct input *input);
/* Sorts and merges the gaps. Call this after the last one has been noted. */
void gaps_join(struct gaps *gaps);
/* Both of those, for all the rest of @input, which is then rewound. */
void gaps_read(struct gaps *gaps, struct input *input);
bool gaps_overlap(const struct gaps *gaps, uint64_t from, uint64_t to);

#endif
