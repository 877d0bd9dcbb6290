/* SPDX-License-Identifier: GPL-2.0-only */
/* One step from a frame to its caller's, by a row of .eh_frame or by a rule. */
#ifndef UNWIND_CFI_EVAL_H
#define UNWIND_CFI_EVAL_H

#include "tools/unwind/cfi.h"

struct registers {
	uint64_t values[SR_REGS];
	uint32_t known;			/* bit N is set if @values[N] is known */
	uint32_t ignored;		/* registers that are not worth restoring */
	bool chained;			/* bp came from a chain of frame pointers */
	bool (*load)(const struct registers *regs, uint64_t address, uint64_t *word);
	const void *memory;		/* for @load */
};

enum step { STEPPED, STEP_ENDED, STEP_FAILED, STEP_UNKNOWN /* there is no rule */ };

static inline bool registers_know(const struct registers *regs, uint64_t number)
{
	return number < SR_REGS && regs->known >> number & 1;
}

/* @row has a frame. */
enum step step_by_row(struct registers *regs, const struct cfi_row *row);
/*
 * Steps with only the registers that the kernel keeps track of. @rule is none of CHAIN, GAP and
 * OPAQUE.
 */
enum step step_by_rule(struct registers *regs, struct sr_user_rule rule);
/*
 * arm64: a frame record tells nothing of its caller's sp. This finds it from the caller's own
 * record, and @rule.
 */
bool registers_find_sp(struct registers *regs, struct sr_user_rule rule);

#endif
