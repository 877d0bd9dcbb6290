/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The files that processes run code from. Each is opened as soon as it is seen,
 * so that it outlives them, and its symbols are sorted when a stack first needs one.
 */
#ifndef TRACE_BINARY_H
#define TRACE_BINARY_H

#include <sys/stat.h>

#include "tools/trace/model.h"
#include "tools/trace/space.h"
#include "tools/trace/symtab.h"

struct binary {
	struct binary *same_inode;	/* an older one with the same key in struct binaries */
	char *path;
	uint64_t device;
	uint64_t inode;
	int fd;				/* -1 if it could not be had */
	struct stat opened;
	bool loaded;
	bool kept;
	struct symtab symtab;
	struct map frames;		/* offset * 2 + exact, to a model id */
};

struct binaries {
	struct map by_inode;
	size_t opened;			/* since the last sweep */
};

/* @time is when the file was mapped. */
struct binary *binaries_get(struct binaries *binaries, uint32_t pid, const struct mapping *mapping,
			    const char *path, uint64_t device, uint64_t inode, uint64_t time);
/* Frees those that binary_keep() has not been called for since the last sweep. */
void binaries_sweep(struct binaries *binaries);
void binary_keep(struct binary *binary);
void binaries_free(struct binaries *binaries);
model_id binary_frame(struct binary *binary, struct model *model, uint64_t offset, bool exact);

#endif
