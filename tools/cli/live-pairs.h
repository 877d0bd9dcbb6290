/* SPDX-License-Identifier: GPL-2.0-only */
/* The pairs of --latency as they end, for the commands that show events live. */
#ifndef CLI_LIVE_PAIRS_H
#define CLI_LIVE_PAIRS_H

#include "tools/analysis/pairs/latency.h"
#include "tools/cli/run.h"

/* Set @deliver and perhaps @latency.least, and leave the rest zero. */
struct live_pairs {
	void (*deliver)(const struct pair *pair);
	struct latency latency;
	struct pairer pairer;
	struct capture *capture;
	uint64_t uncertain;
	uint64_t told, dropped;		/* events that gaps have told of, and that the kernel had dropped */
	uint64_t asked_at;		/* by then */
};

void live_pairs_begin(struct live_pairs *pairs, const struct record_opts *opts, struct capture *capture, struct fields *fields);
/* Returns whether @sample is an event that only pairs need. */
bool live_pairs_feed(struct live_pairs *pairs, const struct sample *sample);
/* Before the model is reset. The pairs that are open are then not timed. */
void live_pairs_forget(struct live_pairs *pairs);
void live_pairs_end(struct live_pairs *pairs);

#endif
