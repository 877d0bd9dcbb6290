/* SPDX-License-Identifier: GPL-2.0-only */
/* From any row of .eh_frame to the kernel's rule, by way of libdw. */
#ifndef UNWIND_CFI_PROBE_H
#define UNWIND_CFI_PROBE_H

#include "tools/unwind/cfi.h"

/* The rule at @offset in the file. It holds for *@length bytes, and at least one. */
struct sr_user_rule rule_at(struct cfi *cfi, uint64_t offset, uint64_t *length);

static inline bool rules_are_same(struct sr_user_rule a, struct sr_user_rule b)
{
	return a.kind == b.kind && a.saved == b.saved && a.offset == b.offset;
}

#endif
