/* SPDX-License-Identifier: GPL-2.0-only */
/* What a module's functions return, from its DWARF. Few modules that are built by hand have BTF. */
#ifndef KERNEL_MODULE_RESULTS_H
#define KERNEL_MODULE_RESULTS_H

#include "tools/kernel/prototypes.h"

/* Set @folders, and leave the rest zero. */
struct module_results {
	const struct list *folders;	/* to look for modules' files in, beside the usual ones */
	struct map modules;		/* by the hash of a build id: 1 once it has been read */
	struct map results;		/* by that and a function's name */
};

/* The module's file is found by @build_id, and read once. */
struct result_type module_result(struct module_results *results, const struct kallsym *function,
				 const char *build_id);
void module_results_free(struct module_results *results);

#endif
