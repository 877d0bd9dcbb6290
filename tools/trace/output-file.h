/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one way in which commands write files. Bytes go to a draft beside the target, which takes
 * the target's place only when it is published. If the program ends first, nothing has changed.
 * Pipes, devices and inherited descriptors are written directly.
 *
 * Traces and exports show kernel addresses, so every file is private to the user who ran us.
 */
#ifndef TRACE_OUTPUT_FILE_H
#define TRACE_OUTPUT_FILE_H

#include "tools/util/util.h"

/* The drafts and new folders that are to go if the program ends now. All zeroes has none. */
struct drafts {
	struct draft *_Atomic newest;
};

/* A signal handler may call this. */
void drafts_remove(const struct drafts *drafts);

struct output {
	const char *name;	/* for messages */
	int fd;
	bool is_stdout;
	struct draft *draft;	/* NULL if it is written directly, or has been published */
	struct drafts *drafts;
};

/* "-" is standard output. These die if @path cannot be written. */
void output_open_trace(struct output *output, struct drafts *drafts, const char *path);
/* Returns whether publishing the draft would displace a file that is not empty. */
bool output_would_replace(const struct output *output);
/* The draft then outlives the program even if it is never published. Returns its path. */
const char *output_keep_draft(struct output *output);
/* Keeps the file that it replaces as FILE.old. Writing may go on afterwards. */
void output_publish_trace(struct output *output);

/* Also dies if @path is a trace. */
FILE *output_open_export(struct output *output, struct drafts *drafts, const char *path);
/* Dies if anything that was written to @out is lost. */
void output_close_export(struct output *output, FILE *out);
void output_publish_export(struct output *output);

/*
 * Returns false if the folder exists. A new one is removed if the program ends while it is empty.
 */
bool output_make_folder(struct drafts *drafts, const char *path);
/* For a folder that holds nothing but an export. */
void output_make_folder_private(const char *path);

/* Flushes @out, and dies if anything that was written to it is lost. */
void finish_output(FILE *out, const char *name);

#endif
