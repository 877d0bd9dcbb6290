/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An ELF file that holds code, with the parts of it that are read only when they are first needed.
 * The thread that names frames and the thread that loads rules may use one at the same time.
 */
#ifndef SYMBOLIZE_BINARY_H
#define SYMBOLIZE_BINARY_H

#include "tools/symbols/symtab.h"
#include "tools/unwind/unwind-data.h"

struct binary {
	char *path;
	int fd;				/* -1 if the file could not be opened */
	struct symtab symtab;		/* only the naming thread may use its symbols */
	bool has_symbols;		/* they have been indexed */

	pthread_mutex_t lock;		/* held while one of the following is set, once */
	bool debug_file_sought;
	_Atomic bool unwind_data_opened;
	bool has_unwind_data;		/* it is true of the code, even if it says nothing */
	struct unwind_data unwind_data;
};

/* Takes over @fd. The caller then opens @binary->symtab. */
void binary_init(struct binary *binary, const char *path, int fd);
/* Finds the function that holds @offset. Only the naming thread may call this. */
bool binary_find_symbol(struct binary *binary, uint64_t offset, struct found_symbol *found);
/* Returns NULL if nothing can be known of the file. */
const struct unwind_data *binary_unwind_data(struct binary *binary);
/* Returns whether the unwind data that has been read so far can be trusted. */
bool binary_is_intact(struct binary *binary);
void binary_free(struct binary *binary);

#endif
