/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the pairs among one recording's samples, by the parts of presets. Its size follows the
 * pairs that are open.
 */
#ifndef ANALYSIS_PAIRS_PAIRS_H
#define ANALYSIS_PAIRS_PAIRS_H

#include "tools/trace/fields.h"
#include "tools/trace/preset.h"

enum pair_outcome {
	PAIR_ENDED,
	PAIR_OPEN,			/* at the recording's end */
	PAIR_UNCERTAIN,			/* events were lost while it was open */
	PAIR_ABANDONED,			/* its task exited, or it began again */
	PAIR_UNBEGUN,			/* an end alone */
	PAIR_OUTCOMES
};

struct pair {
	struct sample begin;
	const struct sample *end;	/* or NULL */
	uint64_t ns;
	uint64_t inner_ns;		/* of the pairs that it held */
	uint32_t kind;			/* the index of its preset */
	const struct part *part;	/* that began it */

	struct pair *outer;		/* the next older one with its key */
	uint32_t depth;
	uint32_t family;
	uint64_t first, count, left;	/* a block request's sectors */
	bool is_write;
	uint8_t fields[];
};

/* Set the first five, and leave the rest zero. */
struct pairer {
	struct fields *fields;
	struct preset *const *presets;
	size_t count;
	/* @pair lasts until it returns. One that is PAIR_UNBEGUN has its end as its begin. */
	void (*deliver)(const struct pair *pair, enum pair_outcome outcome, void *argument);
	void *argument;

	struct map roles;		/* by format */
	struct map open;		/* by key: the latest */
	struct map switched_out;	/* by thread: for STYLE_RUN_QUEUE */
	uint64_t last_time;
};

/* Returns whether the event is part of any preset. */
bool pairer_feed(struct pairer *pairer, const struct sample *event);
/* Delivers all that are open, with @outcome. */
void pairer_flush(struct pairer *pairer, enum pair_outcome outcome);
/* Call this after pairer_flush(). The pairer can then be used again, as after model_reset(). */
void pairer_free(struct pairer *pairer);

/*
 * pairs-block.c. *@chain has a device's open bios, the oldest first. Each returns those that it
 * took off, linked likewise.
 */
struct pair *block_begin(struct pair **chain, struct pair *bio);
/* If @is_whole, @completion is of one bio, which may have been worked through up to its end. */
struct pair *block_end(struct pair **chain, struct pair *completion, bool is_whole);

#endif
