/* SPDX-License-Identifier: GPL-2.0-only */
/* From .eh_frame to the kernel's rules, in one pass over the FDEs of a window. */
#ifndef UNWIND_CFI_COMPILE_H
#define UNWIND_CFI_COMPILE_H

#include "tools/unwind/cfi.h"

/*
 * For @size bytes from @offset in the file, which lie in one window and have as many rules at most.
 */
uint32_t cfi_compile(struct cfi *cfi, uint64_t offset, uint32_t size, struct sr_user_rule *rules);

#endif
