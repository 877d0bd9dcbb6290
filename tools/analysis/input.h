/* SPDX-License-Identifier: GPL-2.0-only */
/* Trace files or a live run, as one stream of samples; and what that stream lacks. */
#ifndef ANALYSIS_INPUT_H
#define ANALYSIS_INPUT_H

#include "tools/analysis/coverage.h"
#include "tools/analysis/select.h"
#include "tools/trace/fields/fields.h"
#include "tools/trace/merge.h"

struct input {
	/* The owner sets these. */
	struct fields *fields;		/* and through it, the model */
	struct selection *selection;
	/* Sees each sample first, and may change it; and then NULL. */
	void (*prepare)(struct sample *sample, void *argument);
	/* For a live run: says whether events from before @time are lost, in a gap yet to come. */
	bool (*has_lost)(uint64_t time, void *argument);
	void *argument;

	struct merge merge;
	const struct input_file *files;	/* NULL for a live run */
	size_t count;
	const char *notes;		/* of the earliest recording; see trace/notes.h */
	VECTOR(struct coverage) coverage;	/* by recording */
	bool has_totals;		/* in place of events, in any recording */
	bool has_gaps;			/* so far */
	bool knows_gaps;		/* it has been read to its end before */
	char *caveats;			/* as notes; see input_caveats() */
	struct map asked;		/* by format: 1 for no, 2 for yes */

	size_t recording;		/* of the last sample */
	bool follows_gap;		/* events are missing just before that sample, or in it */
	uint64_t duration;		/* for which any recording ran */
	uint64_t first_time, last_time;
	uint64_t read, selected;
	uint64_t events, lost;		/* that have been read */
	bool is_at_end;
};

/* It may be called again after input_close(), for other traces. */
void input_open(struct input *input, const struct input_file *files, size_t count);
/* The next selected event, or gap. */
bool input_next(struct input *input, struct sample *sample);
/* These are the two halves of input_next(), for a caller who must see every sample. */
bool input_read(struct input *input, struct sample *sample);
bool input_selects(struct input *input, const struct sample *sample, const struct sample *end);
/* Goes back to the first sample, and gives no warning twice. No file may be a pipe. */
void input_rewind(struct input *input);
/*
 * A gap is told of only after its events were lost, and so input_missed() is right only on a second
 * reading. This reads the rest of the traces, and rewinds.
 */
void input_find_gaps(struct input *input);
void input_close(struct input *input);

/* A live run opens no files. It gives each sample to input_push(), and then to its analysis. */
void input_open_live(struct input *input, const char *notes, const char *presets);
void input_push(struct input *input, const struct sample *sample);
/* Says when the live run was stopped. */
void input_end_live(struct input *input, uint64_t time);

/* These die if the input has totals that cannot serve. @what is an option or a command. */
void input_needs_events(const struct input *input, const char *what);
void input_needs_sum(const struct input *input, const char *field);
/* Returns whether events of @recording may be missing between these two times. */
bool input_missed(const struct input *input, size_t recording, uint64_t from, uint64_t to);
/* Returns the time up to which @recording is known to have run, once all has been read. */
uint64_t input_end_of(const struct input *input, size_t recording);
/* Returns whether the traces define an event that @pattern matches. */
bool input_has_event(const struct input *input, const char *pattern);
/* Returns whether a trace with presets has events that were asked for beside those. */
bool input_has_asked(const struct input *input);
/* Returns whether @sample would have been recorded without the presets. */
bool input_was_asked(struct input *input, const struct sample *sample);
/* Returns all that an answer from these traces has to be read with, as notes of caveats. */
const char *input_caveats(struct input *input);
/*
 * A zeroed @size bytes of its own for the recording of the last sample. The caller frees those in
 * @states, whose keys are the recordings.
 */
void *input_state(const struct input *input, struct map *states, size_t size);

#endif
