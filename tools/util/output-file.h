/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A file to write, opened in two steps: a bad path is found before any work is
 * done, and what was in the file survives until there is something to put there.
 */
#ifndef UTIL_OUTPUT_FILE_H
#define UTIL_OUTPUT_FILE_H

#include <sys/types.h>

#include "tools/util/util.h"

struct output {
	const char *name;	/* for messages */
	int fd;
	bool is_stdout;
};

/* "-" is standard output, and so is any other name for it. If we die before output_begin(), a file made here is removed. */
void output_open(struct output *output, const char *path, mode_t mode);
void output_open_trace(struct output *output, const char *path);
/* Another process has begun it. */
void output_keep(void);
/* What is written goes to a file beside it, until output_publish(). If we end before that, nothing has changed. */
void output_draft(struct output *output);
void output_publish(void);
/* A trace shows kernel addresses and what every process did, whatever its file held before. */
void output_make_private(const struct output *output);
/* Empties the file. */
void output_begin(struct output *output);
/* Is this the input file @path? */
bool output_is(const struct output *output, const char *path);
/* Flushes @out, and dies if anything written to it was lost. */
void finish_output(FILE *out, const char *name);

#endif
