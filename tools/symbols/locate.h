/* SPDX-License-Identifier: GPL-2.0-only */
/* From a function's name to the code that its callers reach, for a uprobe. */
#ifndef SYMBOLS_LOCATE_H
#define SYMBOLS_LOCATE_H

#include "tools/symbols/symtab.h"

/* Gives the offset in the file, and NULL; or else why not, as a static text. */
const char *locate_function(struct symtab *symtab, const char *name, uint64_t *offset);
/* The address of the one function of that name, as its symbol gives it. */
bool locate_symbol(struct symtab *symtab, const char *name, uint64_t *address);

#endif
