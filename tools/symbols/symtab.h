/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions of one ELF file, found by file offset. */
#ifndef SYMBOLS_SYMTAB_H
#define SYMBOLS_SYMTAB_H

#include "tools/symbols/debug-file.h"
#include "tools/symbols/go.h"
#include "tools/symbols/plt.h"
#include "tools/symbols/symbol-table.h"

/* All zeroes is a table with no names, which is also what a bad file gives. */
struct symtab {
	struct image image;
	Elf *elf;
	VECTOR(GElf_Phdr) segments;	/* of code */
	uint64_t code_start, code_size;	/* the addresses that they span */
	char build_id[BUILD_ID_TEXT];
	bool is_program;		/* and not a library */
	struct debug_file debug; /* the owner looks for it, if at all, before symtab_finish() */

	bool is_read;
	Elf *debug_elf;			/* of @debug, or of @unpacked */
	struct image unpacked;
	VECTOR(struct symbol_table) tables;
	struct go_table go;
	struct plt plt;
	bool has_plt;			/* it has been looked for */
	VECTOR(char) name;		/* the last one found */
};

/* A function, until the next is looked for. */
struct found_symbol {
	const char *name;
	uint64_t into;
	bool is_label;			/* it has no size, and may have ended before */
	bool has_neighbours;		/* the file's local symbols are there too */
};

/* The build id and the layout, which do not change afterwards. @base is as for image_open(). */
void symtab_open(struct symtab *symtab, int fd, uint64_t base);
void symtab_open_vdso(struct symtab *symtab);
/* Works as symtab_open() does, for an image that the caller has opened. */
void symtab_open_image(struct symtab *symtab);
/* Copies the file's own symbols, so that they outlive its being overwritten. */
void symtab_keep(struct symtab *symtab);
/* For the file at @path below @root, which may be "". */
bool symtab_find_debug_file(struct symtab *symtab, const char *root, const char *path);
/* Adds the debug file's symbols, and makes all of them ready to be found. */
void symtab_finish(struct symtab *symtab);

/*
 * These convert between an offset in the file and the address that symbols and debug information
 * use.
 */
bool symtab_address(const struct symtab *symtab, uint64_t offset, uint64_t *address);
bool symtab_offset(const struct symtab *symtab, uint64_t address, uint64_t *offset);
/* The addresses of the function that has @address, by its size in a table. */
bool symtab_range(const struct symtab *symtab, uint64_t address, uint64_t *start, uint64_t *end);
/* The function at @offset in the file. */
bool symtab_find(struct symtab *symtab, uint64_t offset, struct found_symbol *found);
void symtab_free(struct symtab *symtab);

#endif
