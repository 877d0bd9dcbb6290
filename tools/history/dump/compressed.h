/* SPDX-License-Identifier: GPL-2.0-only */
/* kdump's compressed form of a dump, by libkdumpfile. */
#ifndef HISTORY_DUMP_COMPRESSED_H
#define HISTORY_DUMP_COMPRESSED_H

#include "tools/util/util.h"

struct compressed;

/* Dies if it cannot. */
struct compressed *compressed_open(int fd, const char *path);
/*
 * The next run of pages that the dump has, which may be empty. Returns false at the end. Only these
 * may be read.
 */
bool compressed_next_run(struct compressed *dump, uint64_t *start, uint64_t *size,
			 bool *is_damaged);
bool compressed_read(struct compressed *dump, uint64_t address, void *to, size_t size);
void compressed_close(struct compressed *dump);

#endif
