/* SPDX-License-Identifier: GPL-2.0-only */
/* A file to read, which may be standard input or any other pipe. */
#ifndef TRACE_INPUT_FILE_H
#define TRACE_INPUT_FILE_H

#include "tools/util/util.h"

struct input_file {
	const char *path;	/* "-" is standard input */
	FILE *copy;		/* of all that a pipe gave; or NULL */
};

const char *input_file_name(const struct input_file *file);
/* A new descriptor, at the start; or -1. */
int input_file_open(const struct input_file *file);
/* Says whether it can be read only once. */
bool input_file_is_pipe(const struct input_file *file);
/* Lets it be read in any order and more than once, by copying it if it is a pipe. */
void input_file_keep(struct input_file *file);
void input_file_free(struct input_file *file);

/* A file with no name in $TMPDIR or /tmp, which is to hold @name. Dies if it cannot be made. */
FILE *open_scratch_file(const char *name);
void __noreturn scratch_file_failed(const char *name);

#endif
