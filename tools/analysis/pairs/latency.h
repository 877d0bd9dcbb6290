/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds pairs up: by stack into a profile, and by preset. */
#ifndef ANALYSIS_PAIRS_LATENCY_H
#define ANALYSIS_PAIRS_LATENCY_H

#include "tools/analysis/input.h"
#include "tools/analysis/pairs/pairs.h"
#include "tools/analysis/profile.h"

/* One pair, to be shown by itself. */
struct instance {
	uint64_t time, ns;
	uint32_t cpu;
	model_id task;
	model_id site;
};

#define SLOWEST_MAX 10

/* The longest first. */
struct slowest {
	size_t count;
	struct instance at[SLOWEST_MAX];
};

/* The pairs of one preset. */
struct latency_kind {
	struct histogram histogram;
	uint64_t total;			/* of those that no other held */
	uint64_t outcomes[PAIR_OUTCOMES];
	uint64_t too_short;
	struct slowest slowest, open;
	struct grouping groupings[PARTS_MAX];
};

/* Set the first three if need be, and leave the rest zero. */
struct latency {
	VECTOR(struct preset *) presets;	/* if there are none: those of the trace */
	uint64_t least;			/* shorter pairs are left out */
	bool is_exclusive;		/* a pair weighs less what those inside it took, as in a flame graph */
	struct latency_kind *kinds;	/* one for each preset */
};

/* Reads the rest of @input. */
void latency_read(struct latency *latency, struct profile *profile, struct input *input);
/* Unless its owner has set presets: those that the trace was recorded with, or else any of @usual, or NULL, that it serves. */
void latency_choose(struct latency *latency, const struct input *input, const char *const *usual);
/* Such as a system call's, or a lock's. The caller frees it. */
char *latency_name(struct latency *latency, struct profile *profile, const struct pair *pair);
/* For a live run. After the presets have been set. */
void latency_begin(struct latency *latency);
/* A pair's labels and stacks. */
struct profile_row *latency_row(struct latency *latency, struct profile *profile, const struct pair *pair);
/* Forgets all but what its owner has set. */
void latency_clear(struct latency *latency);
void latency_free(struct latency *latency);

#endif
