/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An analysis answers one kind of question. Samples are pushed into it, from traces or from a live
 * run, and it adds them up. Most leave their answer as the rows of a profile.
 */
#ifndef ANALYSIS_ANALYSIS_H
#define ANALYSIS_ANALYSIS_H

#include "tools/analysis/input.h"
#include "tools/analysis/profile.h"
#include "tools/util/option.h"

/* Each analysis has a structure of its own, which begins with this one. */
struct analysis {
	const struct analysis_ops *ops;
	struct input *input;
	struct profile profile;
};

struct analysis_ops {
	/* The first asks for this analysis, and any others adjust it. It is their target. */
	const struct option_spec *options;
	size_t size;			/* of its structure, which begins as all zeroes */
	bool rereads;	/* finish() may rewind the input, so a pipe has to be kept */
	bool joins_events;	/* it asks input_missed(), so a trace with gaps is read twice */
	bool derives_rows;	/* it counts something other than events, and may find none */

	/* Only feed() is required. After finish(), begin() may be called again for a new input. */
	void (*begin)(struct analysis *analysis);
	/* Gets every event and gap in time order, whether it is selected or not. */
	void (*feed)(struct analysis *analysis, const struct sample *sample);
	void (*finish)(struct analysis *analysis);
	void (*free)(struct analysis *analysis);
	/* In a live run: empties its answer, and moves what is under way out of the @old model. */
	void (*renew)(struct analysis *analysis, struct fields *old);
	/*
	 * Takes the options of @other, which was asked for too. Fails if they make no sense here.
	 */
	bool (*combine)(struct analysis *analysis, struct analysis *other);
};

/* Counts events, or adds up the field that the profile is weighed by. Only this takes totals. */
extern const struct analysis_ops events_analysis;

struct analysis *analysis_create(const struct analysis_ops *ops);
/* Empties the profile, but for what its owner has set. */
void analysis_begin(struct analysis *analysis, struct input *input);
/*
 * For a live run, which has to forget what it has counted so as to stay small. The input's model
 * has been retired, and @old are the fields on that.
 */
void analysis_renew(struct analysis *analysis, struct fields *old);
/* Ends the analysis, and sorts its profile. */
void analysis_finish(struct analysis *analysis);
/* Begins, feeds and finishes the analysis. */
void analysis_run(struct analysis *analysis, struct input *input);
void analysis_destroy(struct analysis *analysis);

#endif
