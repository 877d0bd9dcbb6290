/* SPDX-License-Identifier: GPL-2.0-only */
/* The traces that a command reads, with its progress shown and source lines added. */
#ifndef CLI_READING_H
#define CLI_READING_H

#include "tools/analysis/input.h"
#include "tools/cli/read-opts.h"
#include "tools/symbolize/srcline.h"

struct reading {
	struct model model;
	struct fields fields;
	struct input input;
	VECTOR(struct input_file) files;

	struct read_opts *opts;
	struct debug_search search;
	struct later later;
	struct srclines srclines;
	bool rereads;	/* the command sets this if it reads a trace more than once */
	bool may_find_none;		/* and this if no sample at all is a fair answer */
	bool shows_caveats;		/* and this if its output has them */
	bool quiet;
	uint64_t shown_at;
};

void reading_init(struct reading *reading, struct read_opts *opts);
/* With no paths, this opens the default trace. It may be called again after reading_close(). */
void reading_open(struct reading *reading, const char *const *paths, size_t count);
/* Says where each sample goes, as it is read. */
void reading_prints_to(struct reading *reading, int fd);
/* Closes the files. The model stays. */
void reading_close(struct reading *reading);
void reading_free(struct reading *reading);

#endif
