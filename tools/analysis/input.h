/* SPDX-License-Identifier: GPL-2.0-only */
/* Trace files as one stream of the selected samples. */
#ifndef ANALYSIS_INPUT_H
#define ANALYSIS_INPUT_H

#include "tools/analysis/select.h"
#include "tools/trace/fields.h"
#include "tools/trace/merge.h"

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
};

/* May follow input_close(), for other traces. */
void input_open(struct input *input, char *const *paths, size_t count);
/* The next selected event, or gap. */
bool input_next(struct input *input, struct sample *sample);
/* Its two halves, for a caller who must see every sample. */
bool input_read(struct input *input, struct sample *sample);
bool input_selects(struct input *input, const struct sample *sample);
void input_close(struct input *input);

#endif
