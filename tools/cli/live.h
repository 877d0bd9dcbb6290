/* SPDX-License-Identifier: GPL-2.0-only */
/* A live run whose samples are pushed into an analysis, as a trace's are by a report. */
#ifndef CLI_LIVE_H
#define CLI_LIVE_H

#include "tools/analysis/pairs/latency.h"
#include "tools/cli/run.h"

struct live {
	/* The owner sets these, and leaves the rest zero. */
	struct latency_listener *listener;
	uint64_t least;			/* shorter pairs are left out */
	size_t entries_max;		/* with more in the model, it starts again */

	struct run run;
	struct fields fields;
	struct selection selection;
	struct input input;
	struct grouping by;
	struct analysis *analysis;	/* the one that a plain report would choose; or NULL */
	size_t entries_kept;		/* in the model, as it last started again */
	uint64_t started_at;		/* when it last started again */
	uint64_t uncertain;		/* pairs, from before then */
	uint64_t told;			/* of lost events, by gaps */
	uint64_t dropped, asked_at;	/* events that the kernel had dropped, and by when */
};

/*
 * Starts the run, with standard output as its output. @live is static, as struct run is. Without
 * --latency, the listener's take_other() gets every sample if @counts_events is false.
 */
void live_start(struct live *live, const struct record_opts *opts, uint64_t delay,
		bool counts_events);
/* Forgets all that has been counted. The pairs that are open stay so. */
void live_start_again(struct live *live);
/* Ends the capture, and the analysis with it. */
void live_stop(struct live *live);
/* Returns the status to exit with. */
int live_finish(struct live *live);

#endif
