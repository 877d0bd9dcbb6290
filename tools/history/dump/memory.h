/* SPDX-License-Identifier: GPL-2.0-only */
/* A machine's physical memory, from any form of dump. Nothing in the file is trusted. */
#ifndef HISTORY_DUMP_MEMORY_H
#define HISTORY_DUMP_MEMORY_H

#include "tools/util/util.h"

/* This range starts at @offset in an ELF file. Its bytes past @stored are zeroes. */
struct memory_range {
	uint64_t start, size;
	uint64_t offset, stored;
};

struct memory {
	const char *path;
	int fd;
	struct compressed *compressed;		/* or NULL */
	VECTOR(struct memory_range) ranges;	/* in order, and apart */
	uint64_t size;				/* of them all */
	bool is_cut;
};

/* Dies unless @path is a dump. */
void memory_open(struct memory *memory, const char *path);
/* Within one page. Returns false if the dump lacks it. */
bool memory_read(struct memory *memory, uint64_t address, void *to, size_t size);
void memory_close(struct memory *memory);

#endif
