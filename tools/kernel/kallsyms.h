/* SPDX-License-Identifier: GPL-2.0-only */
/* The running kernel's symbols, by name. */
#ifndef KERNEL_KALLSYMS_H
#define KERNEL_KALLSYMS_H

#include "tools/util/values.h"

struct kallsym {
	uint64_t address;
	char module[64];		/* empty for the kernel itself */
	char *name;			/* only in a struct kallsyms */
	bool is_function;
	bool has_twin;			/* likewise: another there has its name and its module */
};

struct kallsyms {
	VECTOR(struct kallsym) symbols;	/* by name */
};

/* The first of that name. */
bool kallsyms_find(const char *name, struct kallsym *found);
/* The functions that can still run, or else the variables, which match [MODULE:]GLOB. */
struct kallsyms kallsyms_match(const char *pattern, bool functions);
void kallsyms_free(struct kallsyms *found);
/* The MODULE of [MODULE:]GLOB as the kernel spells it, or "". It is a short_text(). */
const char *module_in(const char *pattern);
bool module_is_loaded(const char *module);
/* After modules have come or gone. */
void kallsyms_forget(void);

#endif
