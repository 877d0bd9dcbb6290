/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Several trace files as one, in time order. Only those that overlap are open at once. The files of
 * one recording are read one after another, and what two of them both hold is read once.
 */
#ifndef TRACE_MERGE_H
#define TRACE_MERGE_H

#include "tools/trace/file.h"

/* One run of a recorder, which may have written several files; or one history's snapshots. */
struct recording {
	uint64_t id;
	char *notes;			/* see trace/notes.h */
	uint64_t ended;			/* when it was stopped, once that has been read; or 0 */

	/* These describe the last of its files to have been begun. */
	size_t turn;			/* how many have been used up */
	uint64_t part;
	uint64_t last_time;
	bool is_whole;

	size_t files;			/* that have samples */
	uint64_t first_part, last_part;
	bool goes_on;			/* after the last part */
};

struct merge_file {
	const struct input_file *input;
	bool is_open, has_begun;
	size_t recording;		/* its index */
	size_t turn;			/* among the files of that */
	uint64_t part;			/* its number if it was rotated, or 0 */
	struct trace_reader reader;
	struct sample next;		/* of a file that is not open, the time alone */
	bool follows_hole;		/* events are missing before that, and were not counted */
};

struct merge {
	struct model *model;
	VECTOR(struct merge_file) files;	/* by their first samples */
	VECTOR(struct recording) recordings;
	struct map empty_parts;		/* that are whole, by recording and number */
	size_t first;			/* the files before this are used up */
	struct merge_file *last;	/* whose sample the caller has */
	bool has_hole;			/* between that and its recording's sample before it, */
	uint64_t hole_since;		/* which had this time */
	bool incomplete;		/* a file that was used up was cut, damaged or missing */
	char *caveats;			/* of the files that are used up, as notes */

	/* These come from the earliest file. */
	int64_t realtime;	/* what to add to a time for the date's; 0 if it is not known */
	uint32_t hz;			/* of its timer, or 0 */
	char *machine;			/* these are its notes of the same names */
	char *presets, *kernel;
	const char *notes;		/* its recording's */
	uint64_t cpus, page_size, direct_map;

	bool is_quiet;			/* the owner sets this to have no more warnings */
};

/* Dies if any is not a trace. */
void merge_open(struct merge *merge, const struct input_file *files, size_t count,
		struct model *model);
bool merge_next(struct merge *merge, struct sample *sample);
void merge_close(struct merge *merge);

#endif
