/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions of one ELF file, found by file offset. */
#ifndef TRACE_SYMTAB_H
#define TRACE_SYMTAB_H

#include "tools/trace/debug-file.h"

struct symbol {
	uint64_t start;
	uint64_t end;
	const char *name;
	int rank;		/* among aliases; the lowest wins */
};

/* All zeroes is a table with no names, which is also what a bad file gives. */
struct symtab {
	Elf *elf;
	bool is_read;
	struct debug_file debug;
	VECTOR(GElf_Phdr) segments;
	VECTOR(struct symbol) symbols;
	char build_id[BUILD_ID_TEXT];
};

/* The steps, from the cheapest: the build id and the layout; the file's own symbols; the rest. */
void symtab_open(struct symtab *symtab, int fd);
void symtab_open_vdso(struct symtab *symtab);
void symtab_read(struct symtab *symtab);
void symtab_finish(struct symtab *symtab, const char *path);

/* From an offset in the file to the address that symbols and debug information use. */
bool symtab_address(const struct symtab *symtab, uint64_t offset, uint64_t *address);
/* Returns the function at @offset in the file, and how far @into it that is; or NULL. */
const char *symtab_find(const struct symtab *symtab, uint64_t offset, uint64_t *into);
/* Finds the file offset of the function @name, by any of its aliases. */
bool symtab_locate(int fd, const char *name, uint64_t *offset);
void symtab_free(struct symtab *symtab);

#endif
