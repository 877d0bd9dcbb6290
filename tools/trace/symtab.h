/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions of one ELF file, found by file offset. */
#ifndef TRACE_SYMTAB_H
#define TRACE_SYMTAB_H

#include <gelf.h>

#include "tools/trace/util.h"

struct symbol {
	uint64_t start;
	uint64_t end;
	const char *name;
	int rank;		/* among aliases; the lowest wins */
};

/* All zeroes is a table with no names, which is also what a bad file gives. */
struct symtab {
	Elf *elf;
	VECTOR(GElf_Phdr) segments;
	VECTOR(struct symbol) symbols;
	char build_id[129];
};

void symtab_load(struct symtab *symtab, int fd);
void symtab_load_vdso(struct symtab *symtab);
/* Returns the function at @offset in the file, and how far @into it that is; or NULL. */
const char *symtab_find(const struct symtab *symtab, uint64_t offset, uint64_t *into);
/* Finds the file offset of the function @name, by any of its aliases. */
bool symtab_locate(int fd, const char *name, uint64_t *offset);
void symtab_free(struct symtab *symtab);

#endif
