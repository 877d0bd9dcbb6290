/* SPDX-License-Identifier: GPL-2.0-only */
/* One table of ELF symbols. It is read where it lies, and never sorted. */
#ifndef SYMBOLS_SYMBOL_TABLE_H
#define SYMBOLS_SYMBOL_TABLE_H

#include "tools/symbols/image.h"

#define SYMBOLS_MAX	(1U << 31)
#define CODE_TYPES	(1U << STT_FUNC | 1U << STT_GNU_IFUNC | 1U << STT_NOTYPE)

struct symbol_table {
	Elf *elf;
	struct image *image;		/* NULL once the next two are copies of our own */
	const uint8_t *symbols;
	const char *strings;
	uint32_t count;
	uint64_t strings_size;
	bool is_64_bit;
	bool is_dynamic;		/* it has only what the file exports and imports */

	/*
	 * A chain for each stretch of 1 << @shift addresses. Links are symbols' numbers, and 0 ends
	 * one.
	 */
	uint32_t *heads;
	uint32_t *links;
	uint32_t shift;
};

struct symbol {
	const struct symbol_table *table;	/* NULL for none */
	GElf_Sym entry;
};

/* A file need not have aligned them. */
typedef Elf32_Sym __attribute__((aligned(1))) narrow_entry;
typedef Elf64_Sym __attribute__((aligned(1))) wide_entry;

#define SYMBOL_FIELD(table, number, name) \
	((table)->is_64_bit ? ((const wide_entry *)(table)->symbols)[number].name : \
			      ((const narrow_entry *)(table)->symbols)[number].name)

static __always_inline GElf_Sym read_entry(const struct symbol_table *table, size_t number)
{
	return (GElf_Sym) {
		SYMBOL_FIELD(table, number, st_name), SYMBOL_FIELD(table, number, st_info), 0,
		SYMBOL_FIELD(table, number, st_shndx), SYMBOL_FIELD(table, number, st_value),
		SYMBOL_FIELD(table, number, st_size)
	};
}

static inline bool is_code(const GElf_Sym *entry)
{
	return entry->st_shndx != SHN_UNDEF && CODE_TYPES >> GELF_ST_TYPE(entry->st_info) & 1;
}

/* Its name need not end in a NUL: it is *@length long. */
static inline const char *name_of(const struct symbol *symbol, size_t *length)
{
	const struct symbol_table *table = symbol->table;
	uint64_t at = symbol->entry.st_name < table->strings_size ? symbol->entry.st_name :
		      table->strings_size;

	*length = strnlen(table->strings + at, table->strings_size - at);
	return table->strings + at;
}

#endif
