/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds pairs up: by stack into a profile, and by preset. */
#ifndef ANALYSIS_PAIRS_LATENCY_H
#define ANALYSIS_PAIRS_LATENCY_H

#include "tools/analysis/analysis.h"
#include "tools/analysis/pairs/pairs.h"

/* An instance is one pair that is shown by itself. */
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

/* The block requests that one task which was not chosen made of one device. */
struct other_requests {
	uint64_t device;
	model_id comm;
	uint64_t count, sectors, ns;
	uint64_t chosen_count, chosen_ns;	/* in a device's sum: those of the chosen tasks */
};

/* The pairs of one preset. */
struct latency_kind {
	struct histogram histogram;
	uint64_t total;			/* of those that no other held */
	uint64_t outcomes[PAIR_OUTCOMES];
	uint64_t too_short;
	struct slowest slowest, open, unbegun;
	struct grouping groupings[PARTS_MAX];
	struct map requests;	/* struct other_requests, by device and name; 0 for the sum */
};

/* A live run shows pairs as they end. */
struct latency_listener {
	/* Gets each pair that was counted, with its site. It may be NULL. */
	void (*take_pair)(struct latency_listener *listener, const struct pair *pair,
			  model_id site);
	/* Gets those that are selected, and whose end was not seen for certain. It may be NULL. */
	void (*take_unended)(struct latency_listener *listener, const struct pair *pair);
	/* Gets each end that had no beginning, selected or not. It may be NULL. */
	void (*take_unbegun)(struct latency_listener *listener, const struct pair *pair);
	/* Gets the gaps, and the events that are no part of a pair or were asked for as well. */
	void (*take_other)(struct latency_listener *listener, const struct sample *sample);
};

struct latency {
	struct analysis analysis;
	VECTOR(struct preset *) presets;	/* if none are asked for, those of the trace */
	uint64_t least;			/* shorter pairs are left out */
	struct latency_listener *listener;	/* or NULL */

	struct latency_kind *kinds;	/* one for each preset */
	struct pairing pairing;
};

extern const struct analysis_ops latency_analysis;

static inline struct latency *latency_of(const struct analysis *analysis)
{
	return container_of(analysis, struct latency, analysis);
}

/*
 * If no presets were asked for, takes those that the trace was recorded with. Failing that, it
 * takes each of @usual whose events the trace has. @usual may be NULL.
 */
void latency_choose(struct latency *latency, const struct input *input, const char *const *usual);
/* Returns a pair's name, such as a system call's or a lock's. The caller frees it. */
char *latency_name(struct latency *latency, struct profile *profile, const struct pair *pair);
/* Returns how many pairs were left out because part of their time was not seen. */
uint64_t latency_uncertain(const struct latency *latency);

#endif
