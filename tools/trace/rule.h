/* SPDX-License-Identifier: GPL-2.0-only */
/* From rows of .eh_frame to the kernel's rules. */
#ifndef TRACE_RULE_H
#define TRACE_RULE_H

#include "tools/trace/cfi.h"

/* For the window that begins at @offset in the file. Returns how many there are. */
uint32_t rules_of_window(const struct cfi *cfi, uint64_t offset, struct sr_user_rule rules[SR_WINDOW]);

#endif
