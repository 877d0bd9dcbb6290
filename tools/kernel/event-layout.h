/* SPDX-License-Identifier: GPL-2.0-only */
/* An event's layout, with all that the running kernel can tell of its fields' types. */
#ifndef KERNEL_EVENT_LAYOUT_H
#define KERNEL_EVENT_LAYOUT_H

#include "tools/kernel/kernel-image.h"

/*
 * Returns its format as tracefs has it, but with values for the constants that the print format
 * names, and with the names of a kprobe's enums; or NULL. The caller frees it.
 */
char *event_layout(struct kernel *kernel, const char *system, const char *name, const char *label);

#endif
