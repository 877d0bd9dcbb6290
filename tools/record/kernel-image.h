/* SPDX-License-Identifier: GPL-2.0-only */
/* What the recorder reads of the running kernel: its symbols, its constants and its types. Any may be missing. */
#ifndef RECORD_KERNEL_IMAGE_H
#define RECORD_KERNEL_IMAGE_H

#include "tools/util/values.h"

struct kallsym {
	uint64_t address;
	char module[64];		/* empty for the kernel itself */
};

bool kallsyms_find(const char *name, struct kallsym *found);
/* Adds [MODULE:]NAME for each function that matches. @module may be NULL, for any and the kernel itself. */
void kallsyms_functions(struct list *found, const char *module, const char *glob);
/* What to add to a physical address for the kernel's own, or 0. */
uint64_t kernel_direct_map(void);
/* Through /proc/kcore. Returns how many bytes it got. */
size_t kernel_read(uint64_t address, void *to, size_t size);
/* @layout, which this frees, with values for the enums and variables that its print format still names. */
char *kernel_resolve_names(char *layout);

#endif
