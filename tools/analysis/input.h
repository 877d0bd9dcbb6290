/* SPDX-License-Identifier: GPL-2.0-only */
/* Trace files as one stream of the selected samples. */
#ifndef ANALYSIS_INPUT_H
#define ANALYSIS_INPUT_H

#include "tools/analysis/select.h"
#include "tools/trace/fields.h"
#include "tools/trace/merge.h"

/* A time in which events may be missing. */
struct gap {
	uint64_t from, to;
	bool is_of_kprobes;		/* only theirs are */
};

struct input {
	/* The owner sets these. */
	struct fields *fields;		/* and through it, the model */
	struct selection *selection;
	/* Sees each sample first, and may change it; and then NULL. */
	void (*prepare)(struct sample *sample, void *argument);
	void *argument;

	struct merge merge;
	uint64_t duration;		/* for which any recording ran */
	struct map begun;		/* the recordings that have */
	uint64_t recording;		/* of the last sample */
	uint64_t first_time, last_time;
	uint64_t read, selected;
	uint64_t events, lost;		/* that have been read */
	const struct input_file *files;
	size_t count;
	uint64_t damaged;		/* places that have been passed */
	struct gap gap;	/* just before the last sample, or in it; none if it ends at 0 */
};

/* It may be called again after input_close(), for other traces. */
void input_open(struct input *input, const struct input_file *files, size_t count);
/* The next selected event, or gap. */
bool input_next(struct input *input, struct sample *sample);
/* These are the two halves of input_next(), for a caller who must see every sample. */
bool input_read(struct input *input, struct sample *sample);
bool input_selects(struct input *input, const struct sample *sample, const struct sample *end);
/* A live run opens no files. It gives each sample to this, and then to its analysis. */
void input_push(struct input *input, const struct sample *sample);
/* Goes back to the first sample, and gives no warning twice. No file may be a pipe. */
void input_rewind(struct input *input);
/* Returns whether the traces define an event that @pattern matches. */
bool input_has_event(const struct input *input, const char *pattern);
/*
 * A zeroed @size bytes of its own for the recording of the last sample. The caller frees those in
 * @states.
 */
void *input_state(const struct input *input, struct map *states, size_t size);
void input_close(struct input *input);

#endif
