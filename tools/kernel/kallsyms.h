/* SPDX-License-Identifier: GPL-2.0-only */
/* The running kernel's symbols, by name. */
#ifndef KERNEL_KALLSYMS_H
#define KERNEL_KALLSYMS_H

#include "tools/util/values.h"

struct kallsym {
	uint64_t address;
	char module[64];		/* empty for the kernel itself */
	char *name;			/* only in a struct kallsym_list */
	bool is_function;
	bool has_twin;			/* another in that list has the same name and module */
};

struct kallsym_list {
	VECTOR(struct kallsym) symbols;	/* sorted by name */
};

/* /proc/kallsyms, which is read when it is first needed. All zeroes to begin with. */
struct kallsyms {
	char *text;
	uint64_t text_end, init_text, init_text_end;
};

/* Finds the first symbol of that name. */
bool kallsyms_find(struct kallsyms *kallsyms, const char *name, struct kallsym *found);
/* Lists all the symbols of that name. */
struct kallsym_list kallsyms_named(struct kallsyms *kallsyms, const char *name);
/*
 * Lists the functions that can still run, or else the variables, which match [MODULE:]GLOB. A
 * function's clones match if it does.
 */
struct kallsym_list kallsyms_match(struct kallsyms *kallsyms, const char *pattern, bool functions);
void kallsym_list_free(struct kallsym_list *found);
/* Frees what was read. Call this too after modules have come or gone. */
void kallsyms_forget(struct kallsyms *kallsyms);

/*
 * The compiler makes *clones* of a function, with such names as NAME.isra.0 and NAME.part.0, and
 * many of its calls may go to those. This returns the length of the function's own name.
 */
static inline size_t function_name_length(const char *symbol)
{
	return strcspn(symbol, ".");
}

/* Returns whether the symbol is a clone that may take other arguments, or return no result. */
bool is_altered_clone(const char *symbol);
/* Returns how much of @symbol a glob has matched: its function's name, or else all of it; or 0. */
size_t matched_length(const char *glob, const char *symbol);

/* The MODULE of [MODULE:]GLOB as the kernel spells it, or "". It is a short_text(). */
const char *module_in(const char *pattern);
bool module_is_loaded(const char *module);

#endif
