/* SPDX-License-Identifier: GPL-2.0-only */
/* What the dynamic linker reads of a file, which needs no section headers. */
#ifndef SYMBOLS_DYNAMIC_H
#define SYMBOLS_DYNAMIC_H

#include "tools/symbols/symbol-table.h"

/* The value of @tag in the dynamic segment, or 0. */
uint64_t dynamic_value(struct Elf *elf, int64_t tag);
/* Fills in @table, which has its file already. */
bool dynamic_symbols(struct symbol_table *table);
/* Finds a symbol that the file exports, as the dynamic linker does. */
bool dynamic_find(struct image *image, Elf *elf, const char *name, GElf_Sym *found);
/* Returns whether that dynamic symbol is a version that is kept only for old programs. */
bool dynamic_is_old_version(const struct image *image, Elf *elf, uint32_t number);
/* The relocation that fills the slot at @address. Of 64-bit files only. */
bool dynamic_relocation(const struct image *image, Elf *elf, uint64_t address, Elf64_Rela *found);

#endif
