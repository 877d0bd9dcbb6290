/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions of one ELF file, found by file offset. */
#ifndef SYMBOLS_SYMTAB_H
#define SYMBOLS_SYMTAB_H

#include "tools/symbols/debug-file.h"
#include "tools/symbols/image.h"

/* One section of symbols. It is read where it lies, and never sorted. */
struct symbol_table {
	Elf *elf;
	struct image *image;		/* NULL once the next two are copies of our own */
	const uint8_t *symbols;
	const char *strings;
	uint32_t count;
	uint64_t strings_size;
	bool is_64_bit;

	/* A chain for each stretch of 1 << @shift addresses. Links are symbols' numbers, and 0 ends one. */
	uint32_t *heads;
	uint32_t *links;
	uint32_t shift;
};

/* All zeroes is a table with no names, which is also what a bad file gives. */
struct symtab {
	struct image image;
	Elf *elf;
	VECTOR(GElf_Phdr) segments;	/* of code */
	uint64_t code_start, code_size;	/* the addresses that they span */
	char build_id[BUILD_ID_TEXT];

	bool is_read;
	struct debug_file debug;
	struct image debug_image;
	VECTOR(struct symbol_table) tables;
	VECTOR(char) name;		/* the last one found */
};

/* The build id and the layout, which do not change afterwards. */
void symtab_open(struct symtab *symtab, int fd);
void symtab_open_vdso(struct symtab *symtab);
/* Copies the file's own symbols, so that they outlive its being overwritten. */
void symtab_keep(struct symtab *symtab);
/* Adds those of a debug file, and makes all of them ready to be found. */
void symtab_finish(struct symtab *symtab, const char *path);

/* From an offset in the file to the address that symbols and debug information use. */
bool symtab_address(const struct symtab *symtab, uint64_t offset, uint64_t *address);
/* Returns the function at @offset in the file, until the next call, and how far @into it that is; or NULL. */
const char *symtab_find(struct symtab *symtab, uint64_t offset, uint64_t *into);
/* Finds the file offset of the function @name, by any of its aliases. */
bool symtab_locate(int fd, const char *name, uint64_t *offset);
void symtab_free(struct symtab *symtab);

#endif
