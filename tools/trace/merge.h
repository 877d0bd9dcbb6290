/* SPDX-License-Identifier: GPL-2.0-only */
/* Several trace files as one, in time order. Only those that overlap are open at once. */
#ifndef TRACE_MERGE_H
#define TRACE_MERGE_H

#include "tools/trace/file.h"

struct merge_file {
	const struct input_file *input;
	bool is_open;
	uint64_t recording;		/* the same for the files of one */
	struct trace_reader reader;
	struct sample next;		/* of a file that is not open, the time alone */
};

struct merge {
	struct model *model;
	VECTOR(struct merge_file) files;	/* by their first samples */
	size_t first;			/* those before are used up */
	struct merge_file *last;	/* whose sample the caller has */
	bool incomplete;		/* a file that was used up was cut or damaged */

	/* These come from the earliest file. */
	int64_t realtime;	/* what to add to a time for the date's; 0 if it is not known */
	uint32_t hz;			/* of its timer, or 0 */
	char *machine;			/* these are its notes of the same names */
	char *presets, *kernel;
	uint64_t cpus, page_size, direct_map;

	bool is_quiet;			/* the owner sets this to have no more warnings */
	uint64_t damaged;		/* places so far, in all files */
};

/* Dies if any is not a trace. */
void merge_open(struct merge *merge, const struct input_file *files, size_t count,
		struct model *model);
bool merge_next(struct merge *merge, struct sample *sample);
void merge_close(struct merge *merge);

#endif
