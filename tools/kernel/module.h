/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KERNEL_MODULE_H
#define KERNEL_MODULE_H

/* Loads the installed module if none is loaded, or dies saying why that failed. */
void module_load(void);

#endif
