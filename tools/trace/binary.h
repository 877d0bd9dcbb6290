/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The files that processes run code from. Each is opened as soon as it is seen,
 * so that it outlives them, and its symbols are sorted when a stack first needs one.
 */
#ifndef TRACE_BINARY_H
#define TRACE_BINARY_H

#include <sys/stat.h>

#include "tools/lib/stackring.h"
#include "tools/trace/cfi.h"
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

	uint64_t size;
	uint64_t place;			/* see binary_place() */
	bool placed;
	struct cfi cfi;			/* see binary_cfi() */
	bool cfi_opened;
	bool has_cfi;			/* what @cfi says is true of the code, even if that is nothing */

	/* The tutor's. */
	struct map taught;
	uint64_t taught_up_to;
	bool in_demand;
};

struct binaries {
	struct map by_inode;
	size_t opened;			/* since the last sweep */
};

#define binaries_for_each(binary, binaries)		\
	map_for_each(__entry, &(binaries)->by_inode)	\
		for (struct binary *binary = (void *)__entry->value; binary; binary = binary->same_inode)

/* @time is when the file was mapped. */
struct binary *binaries_get(struct binaries *binaries, uint32_t pid, const struct mapping *mapping,
			    const char *path, uint64_t device, uint64_t inode, uint64_t time);
/* Frees those that binary_keep() has not been called for since the last sweep. */
void binaries_sweep(struct binaries *binaries);
void binary_keep(struct binary *binary);
void binaries_free(struct binaries *binaries);
model_id binary_frame(struct binary *binary, struct model *model, uint64_t offset, bool exact);
/* The kernel's place for the file's first byte, or 0 if that cannot be had. */
uint64_t binary_place(struct binary *binary, struct stackring *session);
struct cfi *binary_cfi(struct binary *binary);

#endif
