/* SPDX-License-Identifier: GPL-2.0-only */
/* What the recorder reads of the running kernel: its build ids, its constants and its enums. Any may be missing. */
#ifndef KERNEL_KERNEL_IMAGE_H
#define KERNEL_KERNEL_IMAGE_H

#include "tools/symbols/debug-file.h"
#include "tools/util/values.h"

/* That of a loaded module, or of the kernel for "". */
void kernel_build_id(const char *module, char text[BUILD_ID_TEXT]);
/* What to add to a physical address for the kernel's own, or 0. */
uint64_t kernel_direct_map(void);
/* Through /proc/kcore. Returns how many bytes it got. */
size_t kernel_read(uint64_t address, void *to, size_t size);
/* @layout, which this frees, with values for the enums and variables that its print format still names. */
char *kernel_resolve_names(char *layout);

#endif
